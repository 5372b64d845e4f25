"""Short ways to write a job's steps and a suite."""

from typing import Any

import yaml


def action(path: str = "", /, *, id: str | None = None, **inputs: Any) -> dict[str, Any]:
    """A step that uses one of our actions, or with no path the root one, whose id is `ci`."""
    return {
        "id": id or path or "ci",
        "uses": f"ghbench/ghbench/actions/{path}@v1" if path else "ghbench/ghbench@v1",
        "with": {name.replace("_", "-"): value for name, value in inputs.items()},
    }


def suite(benchmarks: dict[str, Any], **keys: Any) -> dict[str, str]:
    """The suite file, for `Repository.commit`."""
    content = {**keys, "benchmarks": benchmarks}
    return {"ghbench.yml": yaml.safe_dump(content, allow_unicode=True, sort_keys=False)}


def reporting(seconds: float) -> dict[str, Any]:
    """A benchmark whose result is known beforehand."""
    return {"run": f"echo {seconds}", "results": {"metric": "latency", "unit": "s"}}
