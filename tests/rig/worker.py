"""Runs one job's steps under GitHub's own Runner.Worker."""

import json
import os
import re
import shutil
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

from rig.job import Job, Step
from rig.loopback import not_found, serving
from rig.repository import NAME, Repository
from rig.tools import RIG, runner_env, tools
from rig.trigger import Trigger
from rig.worker_message import Json, job_message
from rig.worker_service import WorkerService

_NEW_JOB, _CANCEL_JOB = 1, 2
_CONCLUSIONS = {100: "success", 102: "failure", 103: "cancelled"}  # by the worker's exit status
_TIMEOUT = 600  # the first job on a machine builds ghbench's environment
_SAVE_STEPS = {
    "if": "always()",
    "run": 'printenv STEPS > "$RIG_STEPS_FILE"',
    "env": {"STEPS": "${{ toJSON(steps) }}"},
}


class Worker:
    """A self-hosted runner. Each job starts with a fresh checkout in `workspace`.

    Uploads land in `artifacts`, a folder for each name, where a later job can download them.
    """

    def __init__(self, folder: Path, repository: Repository, actions: Mapping[str, Path]):
        self.workspace = folder / "work" / NAME.split("/")[1] / NAME.split("/")[1]
        self.artifacts, self._run_id = folder / "artifacts", Trigger.run_id
        self._folder, self._repository, self._actions = folder, repository, actions

    def run(
        self,
        *steps: Json,
        trigger: Trigger | None = None,
        matrix: Json | None = None,
        cancel_when: Callable[[], object] = lambda: False,
    ) -> Job:
        """Steps are as in a workflow, where a value is a literal or one whole expression."""
        trigger = trigger or Trigger()
        if trigger.run_id != self._run_id:  # artifacts belong to one workflow run
            shutil.rmtree(self.artifacts, ignore_errors=True)
        self._run_id = trigger.run_id
        self._repository.check_out(self.workspace, trigger.ref)
        sha = self._repository.head(trigger.ref)
        service = WorkerService(self._actions)
        with (
            service.running(),
            serving(not_found) as no_api,
            tempfile.TemporaryDirectory() as temporary,
        ):
            home, api_url = Path(temporary), trigger.api_url or no_api
            self._install(home, service.url)
            steps = (*steps, _SAVE_STEPS)
            message = job_message(steps, trigger, sha, matrix or {}, service.url, api_url)
            status = _converse(home, message, self._env(home) | trigger.env, cancel_when)
            log = _as_the_user_sees(service.uploaded("JobLogs"))
            assert (home / "steps.json").exists(), f"the job did not start:\n{log}"
            reached = json.loads((home / "steps.json").read_bytes())
        print(log)  # pytest shows it if the test fails
        return Job(
            conclusion=_CONCLUSIONS[status],
            steps={name: Step(step["outcome"], step["outputs"]) for name, step in reached.items()},
            summary=service.uploaded("StepSummary"),
            annotations=re.findall(r"^##\[(error|warning|notice)\](.*)", log, re.MULTILINE),
            log=log,
        )

    def _install(self, home: Path, url: str) -> None:
        """The worker finds its settings beside its real path, so a link will not do."""
        shutil.copytree(tools() / "conda/lib/actions-runner/bin", home / "bin", symlinks=True)
        node = home / "externals/node20/bin/node"
        node.parent.mkdir(parents=True)
        node.symlink_to(str(shutil.which("node", path=runner_env()["PATH"])))
        settings = {
            "agentId": 1,
            "agentName": "rig",
            "poolId": 1,
            "poolName": "Default",
            "serverUrl": url,
            "gitHubUrl": f"{url}/{NAME}",
            "workFolder": str(self._folder / "work"),
        }
        (home / ".runner").write_text(json.dumps(settings))

    def _env(self, home: Path) -> dict[str, str]:
        return runner_env() | {
            "DOTNET_ROOT": str(tools() / "conda/lib/dotnet"),
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "RIG_ARTIFACT_CLIENT": str(RIG / "artifacts/folder-client.mjs"),
            "RIG_ARTIFACTS": str(self.artifacts),
            "RIG_STEPS_FILE": str(home / "steps.json"),
        }


def _as_the_user_sees(log: str) -> str:
    """Without the timestamps, and without the rig's own last step."""
    lines = re.sub(r"^\d{4}-\S+Z ", "", log, flags=re.MULTILINE)
    return lines.partition(f"##[group]Run {_SAVE_STEPS['run']}")[0]


def _converse(
    home: Path, message: Json, env: Mapping[str, str], cancel_when: Callable[[], object]
) -> int:
    """Plays the listener's part on the worker's pipes. Returns the worker's exit status."""
    (worker_reads, we_write), (we_read, worker_writes) = os.pipe(), os.pipe()
    command = [home / "bin/Runner.Worker", "spawnclient", str(worker_reads), str(worker_writes)]
    worker = subprocess.Popen(command, pass_fds=(worker_reads, worker_writes), env=env)
    os.close(worker_reads)
    os.close(worker_writes)
    deadline = time.monotonic() + _TIMEOUT
    with worker, os.fdopen(we_write, "wb", buffering=0) as pipe, os.fdopen(we_read, "rb"):
        try:
            _send(pipe, _NEW_JOB, json.dumps(message))
            while worker.poll() is None and time.monotonic() < deadline:
                if cancel_when():
                    _send(pipe, _CANCEL_JOB)
                    break
                time.sleep(0.05)
            return worker.wait(deadline - time.monotonic())
        finally:
            worker.kill()


def _send(pipe: BinaryIO, kind: int, text: str = "") -> None:
    body = text.encode("utf-16-le")
    pipe.write(struct.pack("<ii", kind, len(body)) + body)
