"""The "Serving Benchmark Result" blocks that vLLM's, sglang's and TensorRT-LLM's clients print."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.findings import Findings, number
from ghbench.readers.headings import snake_case
from ghbench.readers.identity import alike, are_unlike, tell_apart
from ghbench.readers.logs import clean, line_number
from ghbench.readers.reader import Reader
from ghbench.readers.serving import add_serving, load_params, mean_length, unrounded
from ghbench.readers.source import Source

_BANNER = "Serving Benchmark Result"
_RULE = "=" * 30
_CONFIG = "Server-Config:"
_LONGEST_BLOCK = 200_000


@dataclass
class _Block:
    fields: dict[str, str]
    params: dict[str, object]

    def count(self, key: str) -> float | None:
        return number(self.fields.get(key))

    @property
    def completed(self) -> float | None:
        return self.count("successful_requests")

    @property
    def failed(self) -> float:
        missing = (self.count("total_requests") or 0) - (self.completed or 0)
        return max(self.count("failed_requests") or 0, missing)

    def repeats(self, other: "_Block") -> bool:
        names_its_load = bool(self.params.keys() & {"concurrency", "request_rate", "client"})
        tokens = (each.count("total_generated_tokens") or 0 for each in (self, other))
        return self.fields == other.fields or (
            names_its_load and math.isclose(*tokens, rel_tol=0.2)
        )

    @property
    def input_len(self) -> int | None:
        return mean_length(self.fields.get("total_input_tokens"), self.completed)


def read(source: Source) -> Run:
    blocks, findings = list(_blocks(source.text)), Findings(source.options)
    # A block names few of its settings, so where those collide, its counts must do.
    params = [block.params for block in blocks]
    tell_apart(params, [{"num_prompts": (block.completed or 0) + block.failed} for block in blocks])
    if are_unlike(params, [block.input_len for block in blocks]):
        tell_apart(params, [{"input_len": block.input_len} for block in blocks])
    _number_unlike_repeats(blocks)
    if any("num_prompts" in b.params and "failed_requests" not in b.fields for b in blocks):
        source.guesses.append(
            "its blocks list no failures, so their successful requests are taken for all that were "
            "sent, as `num_prompts`. The client's JSON file has both counts"
        )
    for block in blocks:
        measured: dict[str, object] = dict(block.fields)
        if (rate := block.count("request_throughput")) is not None:
            seconds = block.count("benchmark_duration_s")
            measured["request_throughput"] = unrounded(rate, block.completed, seconds)
        name = findings.name("serving")
        add_serving(findings, name, block.params, measured, block.completed, block.failed)
    return findings.run()


def _blocks(text: str) -> Iterator[_Block]:
    """The result blocks. Only they are cleaned and parsed, since the log around may be huge."""
    end = 0
    while (start := text.find(_BANNER, end)) >= 0:
        config_at = text.rfind(_CONFIG, end, start)
        body = text.find("\n", start) + 1
        end = text.find(_RULE, body, body + _LONGEST_BLOCK) if body else -1
        if end < 0 or _BANNER in text[body:end]:
            raise BadInput(
                f"the result block at line {line_number(text, start)} is cut off. "
                "Check that the client ran to its end"
            )
        lines = (line.rpartition(":") for line in clean(text[body:end]).splitlines())
        fields = {_key(label): value.strip() for label, colon, value in lines if colon}
        params = load_params(
            fields.get("maximum_request_concurrency") or fields.get("max_request_concurrency"),
            fields.get("request_rate_configured") or fields.get("traffic_request_rate"),
        )
        if config_at >= 0:
            params |= _config(text[config_at + len(_CONFIG) : text.find("\n", config_at)])
        yield _Block(fields, params | {"backend": fields.get("backend")})


def _key(label: str) -> str:
    """A label as a key, with only a time's unit, and without a prefix unknown to `clean`."""
    own = re.split(r"[\]|>] |: ", label)[-1]
    return snake_case(re.sub(r"\((?![num]?s\))[^()]*\)\s*$", "", own))


def _config(line: str) -> dict[str, object]:
    """The params in TensorRT-LLM's `SERVER-CLIENT` line."""
    server, _, client = clean(line).strip().rpartition("-")
    return {"server": server, "client": client} if server else {"server": client}


def _number_unlike_repeats(blocks: list[_Block]) -> None:
    """Gives a `block` param to each repeat, unless the log shows that it had the same work."""
    for first, *others in alike(blocks, lambda block: block.params):
        for position, block in enumerate(others, 2):
            if not block.repeats(first):
                block.params["block"] = position


READER = Reader("text", lambda source: _BANNER in source.text, read)
