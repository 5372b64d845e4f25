/* A stand-in for libcuda.so.1 with three devices. It keeps count of contexts and of queued work. */
#include <stdint.h>

int contexts[3], queued[3], depth, is_initialised;
static intptr_t current;

int cuDeviceGetCount(int *count) { *count = 3; return is_initialised ? 0 : 3; }
int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active) {
    *is_active = contexts[device] > 0;
    return 0;
}
int cuDevicePrimaryCtxRetain(intptr_t *context, int device) {
    contexts[device]++;
    *context = ((intptr_t)1 << 40) + device;
    return 0;
}
int cuDevicePrimaryCtxRelease_v2(int device) { contexts[device]--; return 0; }
int cuCtxPushCurrent_v2(intptr_t context) { current = context - ((intptr_t)1 << 40); depth++; return 0; }
int cuCtxPopCurrent_v2(intptr_t *context) { depth--; return 0; }
int cuCtxSynchronize(void) { queued[current] = 0; return 0; }
