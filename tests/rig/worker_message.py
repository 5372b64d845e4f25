"""Encodes a job as Runner.Worker 2.324.0 receives it from GitHub."""

import json
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from rig.repository import NAME
from rig.trigger import TOKEN, Trigger

Json = dict[str, Any]


def job_message(
    steps: Sequence[Json], trigger: Trigger, sha: str, matrix: Json, url: str, api_url: str
) -> Json:
    variables = {
        "system.github.token": TOKEN,
        "system.github.job": "job",
        "system.github.launch_endpoint": url,
        "system.github.results_endpoint": f"{url}/",
        "DistributedTask.NewActionMetadata": "true",
        "DistributedTask.UploadStepSummary": "true",
        "DistributedTask.DeprecateStepOutputCommands": "true",
    }
    github = {
        "repository": NAME,
        "repository_owner": NAME.split("/")[0],
        "workflow": "workflow",
        "event_name": trigger.event,
        "event": trigger.full_payload,
        "ref": trigger.ref,
        "ref_name": trigger.ref.split("/", 2)[2],
        "ref_type": "tag" if trigger.ref.startswith("refs/tags/") else "branch",
        "sha": sha,
        "run_id": str(trigger.run_id),
        "run_attempt": str(trigger.attempt),
        "server_url": url,
        "api_url": api_url,
    }
    if pull_request := trigger.payload.get("pull_request"):
        github |= {f"{side}_ref": pull_request[side]["ref"] for side in ("base", "head")}
    contexts = {"github": github, "matrix": matrix or None}
    contexts |= {name: {} for name in ("inputs", "vars", "needs", "strategy")}
    endpoint = {
        "name": "SystemVssConnection",
        "url": f"{url}/",
        "data": {"ResultsServiceUrl": f"{url}/"},
        "authorization": {"scheme": "OAuth", "parameters": {"AccessToken": "dummy-runtime"}},
    }
    return {
        "messageType": "RunnerJobRequest",
        "plan": {"scopeIdentifier": _id(), "planId": _id(), "planType": "actions", "version": 12},
        "timeline": {"id": _id()},
        "jobId": _id(),
        "jobName": "job",
        "jobDisplayName": "job",
        "requestId": 1,
        "mask": [],
        "fileTable": [],
        "workspace": {},
        "steps": [_step(number, step) for number, step in enumerate(steps)],
        "resources": {"endpoints": [endpoint]},
        "variables": {name: {"value": value} for name, value in variables.items()},
        "contextData": {name: _context(value) for name, value in contexts.items()},
    }


def _id() -> str:
    return str(uuid.uuid4())


def _context(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {"t": 2, "d": [{"k": key, "v": _context(item)} for key, item in value.items()]}
    if isinstance(value, list):
        return {"t": 1, "a": [_context(item) for item in value]}
    return value


def _token(value: Any) -> Json:
    """A literal, or one whole `${{ ... }}` expression."""
    text = value if isinstance(value, str) else json.dumps(value)
    return {"type": 3, "expr": text[3:-2]} if text.startswith("${{") else {"type": 0, "lit": text}


def _mapping(items: Json) -> Json:
    pairs = [{"Key": _token(key), "Value": _token(value)} for key, value in items.items()]
    return {"type": 2, "map": pairs}


def _step(number: int, step: Json) -> Json:
    if "uses" in step:
        location, ref = step["uses"].split("@")
        owner, repository, *path = location.split("/")
        inputs = step.get("with", {})
        reference = {
            "type": "repository",
            "repositoryType": "GitHub",
            "name": f"{owner}/{repository}",
            "path": "/".join(path),
            "ref": ref,
        }
    else:
        inputs, reference = {"script": step["run"]}, {"type": "script"}
    name = step.get("id", str(number))
    return {
        "type": "action",
        "id": _id(),
        **dict.fromkeys(("name", "contextName", "displayName"), name),
        "condition": step.get("if", "success()"),
        "reference": reference,
        "inputs": _mapping(inputs),
        "environment": _mapping(step.get("env", {})),
    }
