/* A stand-in for libnvidia-ml.so.1, under the real nvidia-ml-py binding.
 *
 * Every call reads its answer from a file, so that a test can change a GPU while it is in use:
 * $RIG_GPUS/DEVICE/NAME. A missing file means "not supported". Devices below 100 are boards, and
 * 100 + N is the N-th MIG instance of board 0.
 */
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define ID(device) ((int)(intptr_t)(device) - 1)
#define HANDLE(id) ((nvmlDevice_t)(intptr_t)((id) + 1))
#define NUMBER(name, out) \
    unsigned long long value; \
    if (!number(ID(device), name, &value)) return NVML_ERROR_NOT_SUPPORTED; \
    out = value; \
    return NVML_SUCCESS

#define entry(id, name) open_entry(id, name, "r")

static FILE *open_entry(int id, const char *name, const char *mode) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d/%s", getenv("RIG_GPUS"), id, name);
    return fopen(path, mode);
}

static int number(int id, const char *name, unsigned long long *value) {
    FILE *file = entry(id, name);
    if (!file) return 0;
    int found = fscanf(file, "%llu", value) == 1;
    fclose(file);
    return found;
}

static nvmlReturn_t text(int id, const char *name, char *out, unsigned size) {
    FILE *file = entry(id, name);
    if (!file) return NVML_ERROR_NOT_SUPPORTED;
    out[fread(out, 1, size - 1, file)] = 0;
    fclose(file);
    return NVML_SUCCESS;
}

static int exists(int id) {
    char name[96];
    return text(id, "name", name, sizeof name) == NVML_SUCCESS;
}

nvmlReturn_t nvmlInitWithFlags(unsigned flags) {
    unsigned long long error;
    return number(0, "init_error", &error) ? error : NVML_SUCCESS;
}
const char *nvmlErrorString(nvmlReturn_t code) { return "stand-in error"; }
nvmlReturn_t nvmlSystemGetDriverVersion(char *out, unsigned size) {
    return text(0, "driver", out, size);
}
nvmlReturn_t nvmlSystemGetCudaDriverVersion(int *out) { *out = 12080; return NVML_SUCCESS; }
nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count) {
    for (*count = 0; exists(*count); ++*count) {}
    return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device) {
    unsigned long long error;
    *device = HANDLE(index);
    return number(index, "handle_error", &error) ? error : NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *now, unsigned *pending) {
    *now = *pending = ID(device) == 0 && exists(100);
    return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned *count) {
    *count = 7;
    return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned slot,
                                                 nvmlDevice_t *instance) {
    *instance = HANDLE(100 + slot);
    return exists(100 + slot) ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}
nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *out, unsigned size) {
    return text(ID(device), "name", out, size);
}
nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *out, unsigned size) {
    return text(ID(device), "uuid", out, size);
}
nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
    if (!number(ID(device), "total", &memory->total) || !number(ID(device), "used", &memory->used))
        return NVML_ERROR_NOT_SUPPORTED;
    memory->free = memory->total - memory->used;
    return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory) {
    nvmlMemory_t old;
    if (nvmlDeviceGetMemoryInfo(device, &old) || !number(ID(device), "reserved", &memory->reserved))
        return NVML_ERROR_NOT_SUPPORTED;
    memory->total = old.total, memory->free = old.free, memory->used = old.used - memory->reserved;
    return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetNumaNodeId(nvmlDevice_t device, unsigned *out) { NUMBER("numa", *out); }
nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *out) {
    NUMBER("utilization", out->gpu);
}
nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *out) {
    NUMBER("clock", *out);
}
nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned *out) {
    NUMBER("temperature", *out);
}
nvmlReturn_t nvmlDeviceGetComputeMode(nvmlDevice_t device, nvmlComputeMode_t *out) {
    NUMBER("compute-mode", *out);
}
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *out) {
    NUMBER("milliwatts", *out);
}
nvmlReturn_t nvmlDeviceGetPersistenceMode(nvmlDevice_t device, nvmlEnableState_t *out) {
    NUMBER("persistence", *out);
}
nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *out) {
    NUMBER("millijoules", *out);
}
nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long *out) {
    NUMBER("reasons", *out);
}
nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long *out) {
    NUMBER("old_reasons", *out);
}
/* A line for each process: its PID and its memory. Each call adds a byte to `reads`. */
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned *count,
                                                     nvmlProcessInfo_t *out) {
    FILE *file = entry(ID(device), "processes");
    if (!file) return NVML_ERROR_NOT_SUPPORTED;
    unsigned room = *count;
    nvmlProcessInfo_t process = {0};
    for (*count = 0; fscanf(file, "%u %llu", &process.pid, &process.usedGpuMemory) == 2; ++*count)
        if (*count < room) out[*count] = process;
    fclose(file);
    if ((file = open_entry(ID(device), "reads", "a"))) fputc('.', file), fclose(file);
    return *count > room ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}
