"""Jobs that hand their results to github-action-benchmark."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ghbench.errors import BadInput
from ghbench.loading import read_text
from ghbench.scaffold.draft import Draft
from ghbench.suite.document import parse_document

Keys = dict[str, Any]

_ACTION = re.compile(r"(benchmark-action|rhysd)/github-action-benchmark@")
_DIRECTIONS = {"customBiggerIsBetter": "higher", "customSmallerIsBetter": "lower"}
_READABLE_TOOLS = {"pytest", "go", "cargo", "googlecpp", "catch2", "jmh", "julia", *_DIRECTIONS}
_READABLE_TOOLS |= {"benchmarkdotnet", "benchmarkjs"}
_INSTALL = re.compile(r"\s*(?:python3? -m |uv )?pip3? install\s+([^;&|<>$`\\]+)")
# These prepare the job, and not a tree, so they stay in the workflow.
_OF_THE_JOB = re.compile(r"\bsudo\b|\bapt(-get)?\b|\bGITHUB_(ENV|PATH)\b")
_STEP_KEYS = ("name", "uses", "with", "run", "shell", "working-directory", "env")


def find(root: Path, draft: Draft) -> None:
    for path in sorted(root.glob(".github/workflows/*.y*ml")):
        if not _ACTION.search(text := read_text(path)):
            continue
        name = path.relative_to(root).as_posix()
        workflow = parse_document(name, text).data
        try:
            for job, before, inputs in _uses(workflow):
                _take(draft, workflow, job, before, inputs)
                data = inputs.get("benchmark-data-dir-path", "dev/bench")
                draft.notes.append(
                    f"Found github-action-benchmark in {name}. Move what only builds from `run` "
                    f"to `setup`. To keep its history, give {data}/data.js to `ghbench import`."
                )
        except BadInput as error:
            draft.notes.append(f"Left out github-action-benchmark in {name}: {error}.")
        except (AttributeError, KeyError, TypeError):
            raise BadInput(f"{name} is not a valid workflow. Mend it, or give --run") from None


def _uses(workflow: Keys) -> Iterator[tuple[Keys, list[Keys], Keys]]:
    """Each use of the action, with its job, the steps since the last use, and its inputs."""
    for job in workflow["jobs"].values():
        before: list[Keys] = []
        for step in job.get("steps", []):
            if _ACTION.match(step.get("uses", "")):
                yield job, before, step["with"]
                before = []
            else:
                before.append(step)


def _take(draft: Draft, workflow: Keys, job: Keys, steps: list[Keys], inputs: Keys) -> None:
    if (tool := inputs["tool"]) not in _READABLE_TOOLS:
        raise BadInput(f"ghbench has no reader for {tool}. Read its output with a `pattern`")
    commands, installs, kept = [], [], []
    variables: Keys = {}
    for step in steps:
        if "run" not in step or _OF_THE_JOB.search(step["run"]):
            kept.append({key: step[key] for key in _STEP_KEYS if key in step})
            continue
        folder = _folder(workflow, job, step)
        lines = step["run"].strip().splitlines()
        while lines and not folder and (install := _INSTALL.fullmatch(lines[0])):
            installs.append(re.sub(r"--(user|system) ", "", install[1].strip()))
            del lines[0]
        if lines:
            commands.append("\n".join([f"cd {shlex.quote(folder)}"] * bool(folder) + lines))
            variables |= workflow.get("env", {}) | job.get("env", {}) | step.get("env", {})
    if not commands:
        raise BadInput("no step of its job runs the benchmarks. Give --run")
    results = {"path": inputs["output-file-path"], "better": _DIRECTIONS.get(tool)}
    keys = {
        "run": "\n".join(f"(\n{each}\n)" for each in commands) if commands[1:] else commands[0],
        "results": results if results["better"] else results["path"],
        **({"env": variables} if variables else {}),
    }
    if "${{" in str([keys, installs]):
        raise BadInput("its commands use ${{ }}, which a suite has no values for. Give --run")
    name = " ".join(re.sub(r"\$\{\{.*?\}\}", "", inputs.get("name") or "").split())
    draft.add(name or ("custom" if tool in _DIRECTIONS else tool), keys)
    draft.install += installs
    draft.steps += [step for step in kept if _can_move(step) and step not in draft.steps]
    draft.runs_on = draft.runs_on or _without_expressions(job.get("runs-on"))
    draft.container = draft.container or _without_expressions(job.get("container"))


def _folder(workflow: Keys, job: Keys, step: Keys) -> str:
    defaults = (each.get("defaults", {}).get("run", {}) for each in (job, workflow))
    return next(filter(None, (each.get("working-directory") for each in (step, *defaults))), "")


def _can_move(step: Keys) -> bool:
    is_replaced = re.match("actions/(checkout|cache|upload-artifact)", step.get("uses", ""))
    return not is_replaced and not re.search(
        r"\$\{\{[^}]*\b(matrix|steps|needs|inputs)\.", str(step)
    )


def _without_expressions(value: Any) -> Any:
    return None if "${{" in str(value) else value
