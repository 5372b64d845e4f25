"""The log of TensorRT's trtexec. A query is one execution, so a whole batch."""

import re
from pathlib import PureWindowsPath

from ghbench.model.result import testbed_name
from ghbench.model.run import CaseStatus, Run
from ghbench.readers.declared import BY_ORDER, number_blocks
from ghbench.readers.findings import Findings, number
from ghbench.readers.identity import without_dates
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source

_MARKS = ("TensorRT.trtexec", "[I] === Performance summary ===", "[I] Host Latency")
# The headings of the older layout, then the labels of the newer one.
_TIMES = {
    **{"Host Latency": "latency", "GPU Compute": "gpu_time", "Enqueue Time": "enqueue_time"},
    **{"Latency": "latency", "GPU Compute Time": "gpu_time"},
    **{"H2D Latency": "h2d_time", "D2H Latency": "d2h_time"},
}
_GATED = ("latency", "gpu_time")
_HEADING = re.compile(rf"\[I\] ({'|'.join(_TIMES)})(: min.*|(?:[ \t]*\n.*\[I\] [mp]\w+: .*)+)")
_STATISTIC = re.compile(r"\b(min|max|mean|median)(?: =|:) (\S+) ms")
_PERCENTILE = re.compile(r"percentile\(([\d.]+)%\) = (\S+) ms|percentile: (\S+) ms at ([\d.]+)%")
_SUMMARY_END = re.compile(r"\[I\] (?:Total GPU Compute Time|total compute time): \S+ s")
_PROGRESS = re.compile(r"&&&& (\w+)\s")
# Each is a param where it leaves the usual value.
_OPTIONS = {
    "precision": ("Precision", ""),
    "batch": ("Batch", "Explicit"),
    "streams": ("(?:Inference )?Streams", "1"),
    "cuda_graph": ("CUDA Graph", "Disabled"),
    "data_transfers": ("Data transfers", "Enabled"),
    "sparsity": ("Sparsity", "Disabled"),
    "dla_core": ("DLACore", ""),
}


def read(source: Source) -> Run:
    findings = Findings(source.options)
    logs = _logs(source.clean_text.replace("\u00a0", " "))  # as pasted from a web page
    params = [{"model": findings.name(_model(log) or source.stem), **_params(log)} for log in logs]
    source.guesses += [BY_ORDER] * number_blocks(params, range(len(logs)))
    for log, own in zip(logs, params, strict=True):
        name = str(own.pop("model"))
        testbed = testbed_name(gpu) if (gpu := _option(log, "Selected Device")) else None
        if status := _status(log):
            findings.status(name, own, *status, testbed)
            continue
        # The older layout prints a throughput of 0 for an explicit batch.
        if rate := number(_option(log, "[Tt]hroughput").partition(" ")[0]):
            findings.add(name, own, "throughput", rate, "qps", testbed=testbed)
        for label, text in _HEADING.findall(log):
            metric, given = _TIMES[label], dict(_STATISTIC.findall(text))
            lacks_mean = source.options.reduce == "mean" and "mean" not in given
            if number(given["max"]) and not lacks_mean:  # a copy that is switched off takes 0 ms
                findings.add(
                    *(name, own, metric, given["median"], "ms"),
                    statistics=given,
                    gate=metric in _GATED,
                    testbed=testbed,
                )
            for found in _PERCENTILE.finditer(text if metric == "latency" else ""):
                tail = f"p{found[1] or found[4]}_latency".replace(".", "_")
                findings.add(name, own, tail, found[2] or found[3], "ms", testbed=testbed)
    return findings.run()


def _logs(text: str) -> list[str]:
    """The log of each run, from the first of these lines that the text has."""
    starts = ("&&&& RUNNING", "=== Model Options ===", "=== Performance summary ===")
    start = next((each for each in starts if each in text), starts[0])
    head, *logs = re.split(f"(?={start})", text)
    if logs and not (_SUMMARY_END.search(head) or "&&&& " in head):
        return [head + logs[0], *logs[1:]]
    return [head, *logs]


def _option(log: str, label: str) -> str:
    return found[1].strip() if (found := re.search(rf"\[I\] {label}:(.*)", log)) else ""


def _model(log: str) -> str:
    given = re.search(r"--(?:onnx|loadEngine)=(\S+)", log)
    path = _option(log, "Model") or _option(log, "Load engine") or (given[1] if given else "")
    return without_dates(PureWindowsPath(path).stem)  # which takes either kind of slash


def _params(log: str) -> dict[str, object]:
    params: dict[str, object] = {
        name: value
        for name, (label, usual) in _OPTIONS.items()
        if (value := _option(log, label)) not in ("", usual)
    }
    if not _option(log, "Model"):
        params.pop("precision", None)  # a loaded engine has its own, whatever is printed
    shapes = sorted(set(re.findall(r"\[I\] Input inference shape ?: (\S+)", log)))
    return params | {"shapes": ",".join(shapes) or None}


def _status(log: str) -> tuple[CaseStatus, str] | None:
    words, end = _PROGRESS.findall(log), _SUMMARY_END.search(log)
    verdict = "FAILED" if "FAILED" in words else words[-1] if words else None
    inference = log[: end.start()].partition("Starting inference")[2] if end else ""
    if verdict not in (None, "RUNNING", "PASSED", "WAIVED") or "[E] " in inference:
        error = re.search(r"\[E\] (.*)", inference if "[E] " in inference else log)
        return "failed", error[1].strip() if error else f"trtexec says {verdict}"
    if verdict == "WAIVED":
        return "skipped", "trtexec says WAIVED"
    if verdict == "RUNNING" or not (verdict or end):
        return "failed", "its log is cut off, so trtexec did not run to its end"
    return None if end else ("skipped", "it printed no performance summary")


READER = Reader("text", lambda source: any(m in source.text for m in _MARKS), read, "median")
