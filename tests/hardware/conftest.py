"""The report that `bin/test-gpu` writes. It names no host, user or path."""

import platform
from pathlib import Path

import ghbench
from ghbench.machine.gpus.detect import find_gpus


def pytest_addoption(parser):
    parser.addoption("--gpu-report", type=Path, help="where to write a short report")


def pytest_terminal_summary(terminalreporter, config):
    if not (file := config.getoption("--gpu-report", None)):
        return
    found = find_gpus()
    lines = [f"ghbench {ghbench.__version__}, Python {platform.python_version()}"]
    lines += [f"{len(found.gpus)} GPUs: {', '.join(found.models) or found.absence}"]
    lines += [f"driver {found.vendor.driver}, {found.vendor.toolkit}"] if found.vendor else []
    for outcome in ("failed", "error", "passed", "skipped"):
        for report in terminalreporter.stats.get(outcome, ()):
            figures = ", ".join(f"{name} {value}" for name, value in report.user_properties)
            lines.append(f"{outcome}: {report.head_line}" + f" ({figures})" * bool(figures))
    file.write_text("\n".join(lines) + "\n")
    terminalreporter.write_line("\n".join([*lines, f"Please send us {file}."]))
