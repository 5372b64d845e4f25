"""A log's lines as the tool printed them, without what terminals, runners and launchers add."""

import re

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z])")
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[-+]\d\d:?\d\d)?"
_TIME = rf"(?:(?:\d{{4}}[-/])?\d\d[-/]\d\d[T ]|[A-Z][a-z]{{2}} +\d+ )?{_CLOCK}"
_LEVEL = r"(?:INFO|DEBUG|WARNING|ERROR)"
_PREFIX = "|".join(
    [
        rf"(?:{_LEVEL}:? )?{_TIME}(?: +(?:[-|] +)?{_LEVEL}:?)?(?: [-|])?(?: |$)",
        rf"\[{_TIME}[^\]\n]{{0,40}}\]:? ?",
        rf"\[(?:{_LEVEL}|[\w/]+\.py:\d+| *\d+\.\d{{3,}})\]:? ?",
        r"\[(?:[A-Za-z_]{1,12} ?\d+|\d+(?:,\d+)?)\](?:<std(?:out|err)>)?(?:: ?| )",  # ranks
        r"\([\w.:-]+ pid=\d+[^)\n]{0,40}\) ?",  # Ray, vLLM
        r" {0,3}\d{1,4}: ",  # srun --label
    ]
)
_PREFIXES = re.compile(rf"^(?:{_PREFIX})+", re.MULTILINE)


def clean(text: str) -> str:
    """The log as the tool printed it. The lines keep their numbers, so a message can name one."""
    text = _ESCAPES.sub("", text) if "\x1b" in text else text
    if "\r" in text:
        text = re.sub(r"\r+\n", "\n", text)
        text = text.replace("\r", "\n") if "\n" not in text else _without_redraws(text)
    return _PREFIXES.sub("", text)


def _without_redraws(text: str) -> str:
    """The text without what a progress bar overwrote."""
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))


def line_number(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
