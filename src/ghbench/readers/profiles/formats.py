"""Recognises a profile by its content, and reads it."""

import io

from ghbench.errors import BadInput
from ghbench.model.profile import Profile
from ghbench.readers.profiles import cprofile, folded, ncu, nsys, py_spy, pytorch, rocprof

_HEAD_BYTES = 1 << 20  # a program's own output may come before the profiler's table
_MOST = 1e40  # sums and shares of such times are still numbers
_KNOWN = (
    "a trace of PyTorch or py-spy, the CSV of nsys stats, ncu or rocprof, folded stacks, "
    "or a file of cProfile"
)
_EXPORTS = {
    b"SQLite format 3": "it is a profiler's database. Export it with `nsys stats --report "
    "cuda_gpu_kern_sum --format csv`, or give rocprofv3 `--output-format csv`",
    b"NVIDIA Tegra Profiler": "it is a report of nsys. Export it with `nsys stats --report "
    "cuda_gpu_kern_sum --format csv`",
    b"NVR\0": "it is a report of ncu. Export it with `ncu --import FILE --csv`",
}


def read_profile(name: str, file: io.BufferedIOBase) -> Profile:
    """The parts in a file, which must be able to seek."""
    try:
        profile = _read(name, file)
        times = [*profile.seconds.values(), *profile.under.values(), profile.outside or 0]
        if not all(seconds == 0 or 1 / _MOST < seconds < _MOST for seconds in times):
            raise BadInput("it holds a time that is negative or no number. Capture it again")
        if not any(profile.seconds.values()):
            raise BadInput(f"it times no {profile.kind}. Check that the work ran in the profiler")
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
    return profile


def _read(name: str, file: io.BufferedIOBase) -> Profile:
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if not head.strip():
        raise BadInput("it is empty. Check that the profiler ran to its end")
    if cprofile.recognises(head):
        return cprofile.read(file.read())
    for start, advice in _EXPORTS.items():
        if head.startswith(start):
            raise BadInput(advice)
    text = head.decode("utf-8-sig", errors="replace")
    with io.TextIOWrapper(file, "utf-8-sig", errors="replace") as lines:  # type: ignore[type-var]
        if py_spy.recognises(text):
            return py_spy.read(lines)
        if pytorch.recognises(text):
            return pytorch.read(lines)
        if rocprof.recognises(text):
            return rocprof.read(lines, name)
        for module in (nsys, ncu, folded):
            if module.recognises(text):
                profile: Profile = module.read(lines)
                return profile
    raise BadInput(f"it is no profile that ghbench knows. Give {_KNOWN}")
