"""The lines that sglang's bench_serving and bench_offline_throughput append to their file."""

from ghbench.model.run import Run
from ghbench.readers.declared import number_blocks
from ghbench.readers.findings import Findings, number
from ghbench.readers.identity import model_name, settings_in, tell_apart
from ghbench.readers.reader import Reader
from ghbench.readers.serving import add_serving, load_params
from ghbench.readers.source import Record, Source

# `server_info` has some 300 keys, an API key among them. Only these are ever read.
_SERVER_SETTINGS = ("tp_size", "dp_size", "ep_size", "pp_size", "quantization", "attention_backend")


def read(source: Source) -> Run:
    findings, records = Findings(source.options), source.records
    params = [_params(record) for record in records]
    tell_apart(params, [_extras(record) for record in records])
    # A line does not say how many requests were sent, so fewer may be a setting or a failure.
    if number_blocks(params, [_completed(record) for record in records]):
        source.guesses.append(
            "lines with the same settings completed different numbers of requests, so they are "
            "told apart by their order, as `block`. To name them, give each a `--tag`. Series that "
            "were stored with `num_prompts` go on after "
            "`ghbench history rename NAME --where num_prompts=N --to num_prompts= --to block=2`"
        )
    sent = number(source.options.params.get("num_prompts")) or 0
    for record, own in zip(records, params, strict=True):
        name, completed = findings.name(_model(record) or "serving"), _completed(record)
        failed = max(sum(map(bool, record.get("errors") or ())), sent - (completed or sent))
        add_serving(findings, name, own, record, completed, failed)
    return findings.run()


def _params(record: Record) -> dict[str, object]:
    dataset = record.get("dataset_name")
    lengths = {
        "input_len": record.get("random_input_len"),
        "output_len": record.get("random_output_len"),
        "range_ratio": record.get("random_range_ratio"),
    }
    return {
        "backend": record["backend"],
        "dataset": dataset,
        **load_params(record.get("max_concurrency"), record.get("request_rate")),
        # The lengths are written for every dataset, and apply to the random ones.
        **(
            lengths
            if "random" in str(dataset)
            else {"output_len": record.get("sharegpt_output_len")}
        ),
        **settings_in({"tag": record.get("tag")}),
    }


def _extras(record: Record) -> dict[str, object]:
    server = _server(record)
    return {
        "model": _model(record),
        **settings_in({key: server.get(key) for key in _SERVER_SETTINGS}),
    }


def _server(record: Record) -> Record:
    return info if isinstance(info := record.get("server_info"), dict) else {}


def _model(record: Record) -> str:
    return model_name(_server(record).get("model_path") or "")


def _completed(record: Record) -> float | None:
    return number(record.get("completed", record.get("successful_requests")))


READER = Reader("json", lambda source: source.has("backend", "output_throughput"), read)
