"""sglang's nightly partition files and their consolidated file."""

from ghbench.model.run import Run
from ghbench.readers.findings import Findings, number
from ghbench.readers.headings import of_key, snake_case
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

_TEXT_METRICS = {
    "latency_ms": ("latency", "ms"),
    "ttft_ms": ("ttft", "ms"),
    "input_throughput": ("input_throughput", "tok/s"),
    "output_throughput": ("output_throughput", "tok/s"),
    "overall_throughput": ("total_token_throughput", "tok/s"),
}
_DIFFUSION_TIMES = ("e2e_ms", "avg_denoise_ms", "median_denoise_ms", "avg_frame_time_ms")


def recognises(source: Source) -> bool:
    return source.has("results", "gpu_config") or (
        source.has("results")
        and any("gpu_config" in entry for entry in source.records[0]["results"][:1])
    )


def read(source: Source) -> Run:
    findings = Findings(source.options)
    for document in source.records:
        for entry in document["results"]:
            testbed = entry.get("gpu_config") or document.get("gpu_config")
            (_read_diffusion if "tests" in entry else _read_text_model)(findings, entry, testbed)
    top = source.records[0]
    run = findings.run(
        run_id=top.get("run_id"),
        run_date=top.get("run_date") or top.get("timestamp"),
        commit_sha=top.get("commit_sha"),
        branch=top.get("branch"),
    )
    if run.results and "partition" in top and top.get("test_type") != "diffusion":
        return run.renamed(f"{top['gpu_config']}-partition-{top['partition']}")
    return run


def _read_text_model(findings: Findings, entry: Record, testbed: str | None) -> None:
    server = {
        "variant": entry.get("variant"),
        "server_args": " ".join(map(str, entry.get("server_args") or ())) or None,
    }
    # `benchmarks_by_io_len` repeats these rows.
    for row in entry["benchmarks"]:
        params = server | {key: row.get(key) for key in ("batch_size", "input_len", "output_len")}
        for key, (metric, unit) in _TEXT_METRICS.items():
            if key in row:
                findings.add(entry["model"], params, metric, row[key], unit, testbed=testbed)
        accepted = number(row.get("acc_length"))
        if accepted not in (None, -1):  # -1: no speculative decoding
            findings.add(
                entry["model"], params, "accept_length", accepted, better="higher", testbed=testbed
            )


def _read_diffusion(findings: Findings, entry: Record, testbed: str | None) -> None:
    for test in entry["tests"]:
        name = test["test_name"]
        params = {"test_suite": entry.get("test_suite"), "modality": test.get("modality")}
        times = {of_key(key).name: test.get(key) for key in _DIFFUSION_TIMES}
        for prefix, key in (("stage", "stage_metrics"), ("step", "sampled_steps")):
            times |= {f"{prefix}_{snake_case(k)}": v for k, v in (test.get(key) or {}).items()}
        for metric, value in times.items():
            if value is not None or metric == "e2e":
                findings.add(name, params, metric, value, "ms", testbed=testbed)
        if (rate := test.get("frames_per_second")) is not None:
            findings.add(name, params, "frame_rate", rate, "fps", testbed=testbed)


READER = Reader("json", recognises, read)
