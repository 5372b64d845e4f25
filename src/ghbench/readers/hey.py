"""The summary that hey prints. It exits with 0 however many requests fail."""

import re

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.declared import BY_ORDER
from ghbench.readers.findings import Findings, number
from ghbench.readers.reader import Reader
from ghbench.readers.serving import add_serving
from ghbench.readers.source import Source

_START = re.compile(r"Summary:\s+Total:\s+([\d.]+) secs\s+Slowest:")
# It gives a percentile only if it has enough responses: 100 for the 99th.
_FIELDS = {
    "request_throughput": re.compile(r"Requests/sec:\s+(\S+)"),
    "mean_e2el_s": re.compile(r"Average:\s+(\S+) secs"),
    "median_e2el_s": re.compile(r"\b50%+ in (\S+) secs"),
    "p99_e2el_s": re.compile(r"\b99%+ in (\S+) secs"),
}
_RESPONSES = re.compile(r"\[(\d{3})\]\s+(\d+) responses")
_ERRORS = re.compile(r"Error distribution:[ \t]*((?:\n[ \t]*\[\d+\].*)+)")
_CSV_HEADER = "response-time,DNS+dialup,"
_MOST_LISTED = 1_000_000


def read(source: Source) -> Run:
    if source.text.startswith(_CSV_HEADER):
        raise BadInput(
            "hey's CSV leaves out the requests that got no response. Run hey without `-o csv`"
        )
    findings, parts = Findings(source.options), _START.split(source.clean_text)[1:]
    name = findings.name("serving")
    for position, (seconds, text) in enumerate(zip(parts[::2], parts[1::2], strict=True), 1):
        params = {"block": position} if position > 1 else {}
        measured = {key: hit[1] for key, field in _FIELDS.items() if (hit := field.search(text))}
        answers = [(f"status {code}", int(count)) for code, count in _RESPONSES.findall(text)]
        if errors := _ERRORS.search(text):
            counts = re.findall(r"\n\s*\[(\d+)\]", errors[1])
            answers.append(("no response", sum(map(int, counts))))
        total = sum(count for _, count in answers)
        if failures := [each for each in answers if not each[0].startswith("status 2")]:
            causes = ", ".join(f"{count} had {cause}" for cause, count in failures)
            message = f"{sum(count for _, count in failures)} of {total} requests failed: {causes}"
            findings.status(name, params, "failed", message)
            continue
        # Failures are listed last, so every request that the rate stands for must be there.
        sent = (number(measured.get("request_throughput")) or 0) * (float(seconds) - 1e-4)
        if not total or total < min(sent * 0.999 - 0.5, _MOST_LISTED):
            raise BadInput(
                f"hey's summary {position} is cut off before the end of its status codes. "
                "Keep all that hey prints"
            )
        if sent > _MOST_LISTED:  # hey divides the time of all requests by those that it lists
            measured["mean_e2el_s"] = float(measured["mean_e2el_s"]) * _MOST_LISTED / sent
        # The summary does not show whether -z set a time, in which a faster server answers more.
        add_serving(findings, name, params, measured, total, None, is_timed=True)
    source.guesses += [BY_ORDER] * (len(parts) > 2)
    return findings.run()


def _recognises(source: Source) -> bool:
    has_summary = "Slowest:" in source.text and bool(_START.search(source.clean_text))
    return has_summary or source.text.startswith(_CSV_HEADER)


READER = Reader("text", _recognises, read)
