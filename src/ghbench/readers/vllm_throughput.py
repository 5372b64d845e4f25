"""`vllm bench throughput --output-json`, which has no identity."""

from ghbench.model.run import Run
from ghbench.readers.findings import Findings, number
from ghbench.readers.identity import tell_apart
from ghbench.readers.reader import Reader
from ghbench.readers.serving import add_serving
from ghbench.readers.source import Source


def read(source: Source) -> Run:
    findings, records = Findings(source.options), source.records
    params: list[dict[str, object]] = [{} for _ in records]
    work = [
        {"num_prompts": r["num_requests"], "tokens": r.get("total_num_tokens")} for r in records
    ]
    tell_apart(params, work)
    for record, own in zip(records, params, strict=True):
        measured = {
            "request_throughput": record["requests_per_second"],
            "total_token_throughput": record["tokens_per_second"],  # prompt and output together
            "total_num_tokens": record.get("total_num_tokens"),
        }
        completed = number(record["num_requests"])
        add_serving(findings, findings.name(source.stem), own, measured, completed, None)
    return findings.run()


READER = Reader("json", lambda source: source.has("num_requests", "tokens_per_second"), read)
