"""`vllm bench throughput --output-json`, which has no identity."""

from ghbench.readers.declared import ServingFormat
from ghbench.readers.reader import Reader

_FORMAT = ServingFormat(
    extras={"num_prompts": "num_requests", "tokens": "total_num_tokens"},
    measured={
        "request_throughput": "requests_per_second",
        "total_token_throughput": "tokens_per_second",  # prompt and output together
        "total_num_tokens": "total_num_tokens",
    },
    completed="num_requests",
)

READER = Reader(
    "json",
    lambda source: source.has("num_requests", "tokens_per_second"),
    lambda source: _FORMAT.read(source, source.records, source.stem),
)
