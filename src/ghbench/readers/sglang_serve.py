"""The lines that sglang's bench_serving and bench_offline_throughput append to their file."""

from ghbench.model.run import Run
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
    for record, own in zip(records, params, strict=True):
        name = findings.name(_model(record) or "serving")
        failed = sum(map(bool, record.get("errors") or ()))
        add_serving(findings, name, own, record, _completed(record), failed)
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
        "num_prompts": _completed(record),
    }


def _server(record: Record) -> Record:
    return info if isinstance(info := record.get("server_info"), dict) else {}


def _model(record: Record) -> str:
    return model_name(_server(record).get("model_path") or "")


def _completed(record: Record) -> float | None:
    return number(record.get("completed", record.get("successful_requests")))


READER = Reader("json", lambda source: source.has("backend", "output_throughput"), read)
