"""Runs a whole workflow under act, on the host and with act's servers on loopback."""

import json
import re
import socket
import subprocess
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rig.job import Job, Step
from rig.loopback import not_found, serving
from rig.repository import NAME, Repository
from rig.tools import runner_env, tools
from rig.trigger import TOKEN, Trigger

_LABELS = ("self-hosted", "ubuntu-latest")  # act skips a job with another label, and exits 0
_USES = re.compile(r"^[ -]*uses: ([\w.-]+/[\w.-]+)\S*@(\S+)", re.MULTILINE)
_TIMEOUT = 600  # the first job on a machine builds ghbench's environment


class Act:
    """Artifacts are kept from call to call, so a second attempt finds those of the first."""

    def __init__(self, folder: Path, repository: Repository, actions: Mapping[str, Path]):
        self._folder, self._repository, self._actions = folder, repository, actions

    def run(
        self,
        workflow: str = "workflow.yml",
        trigger: Trigger | None = None,
        only: Mapping[str, str] | None = None,
        checkout: Path | None = None,
    ) -> dict[str, Job]:
        """The jobs that ran, as in `merge` and `measure (1/3)`.

        `only` picks legs of a matrix, as a re-run does. `checkout` is one that was made earlier.
        """
        trigger = trigger or Trigger()
        checkout = checkout or self._repository.check_out(self._folder / "checkout", trigger.ref)
        path = checkout / ".github/workflows" / workflow
        payload = self._folder / "event.json"
        self._folder.mkdir(parents=True, exist_ok=True)
        payload.write_text(json.dumps(trigger.full_payload))
        with serving(not_found) as no_api:
            command = [
                *(tools() / "bin/act", trigger.event, "--json"),
                *(f"--workflows={path}", f"--eventpath={payload}"),
                *(f"--matrix={name}:{value}" for name, value in (only or {}).items()),
                *(f"--env={name}={value}" for name, value in _env(trigger, no_api).items()),
                *(f"--env={name}={value}" for name, value in self._remote_env().items()),
                *self._local_actions(path),
                *self._host_options(),
            ]
            private = {
                f"XDG_{kind}_HOME": str(self._folder / kind.lower()) for kind in ("CACHE", "CONFIG")
            }
            finished = subprocess.run(
                command,
                cwd=checkout,
                env=runner_env() | private | {"ACT_DISABLE_VERSION_CHECK": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=_TIMEOUT,
            )
        jobs = _jobs(finished.stdout)
        for name, job in jobs.items():  # pytest shows it if the test fails
            if "Job failed" in job.log and "Run Main" not in job.log:
                job.conclusion = "failure"  # it could not even start
            print(f"== {name}: {job.conclusion}\n{job.log}")
        assert jobs, f"act ran no job:\n{finished.stderr}"
        return jobs

    def artifacts(self, run_id: int = Trigger.run_id) -> dict[str, dict[str, bytes]]:
        """The files of each artifact, by name."""
        found = {}
        for path in (self._folder / "artifacts" / str(run_id)).glob("*/*.zip"):
            with zipfile.ZipFile(path) as archive:
                found[path.parent.name] = {name: archive.read(name) for name in archive.namelist()}
        return found

    def _remote_env(self) -> dict[str, str]:
        """A job with no checkout turns to the repository's address, which must lead here."""
        remote = self._repository.remote.as_uri()
        redirect = {"KEY_0": f"url.{remote}.insteadOf", "VALUE_0": f"https://github.com/{NAME}"}
        return {"RIG_REMOTE": remote} | {
            f"GIT_CONFIG_{k}": v for k, v in (redirect | {"COUNT": "1"}).items()
        }

    def _local_actions(self, workflow: Path) -> Iterator[str]:
        """An action with no local copy is a KeyError here, where act would go and clone it."""
        manifests = (
            path for folder in self._actions.values() for path in folder.rglob("action.yml")
        )
        used = {use for path in (workflow, *manifests) for use in _USES.findall(path.read_text())}
        for name, ref in used:
            yield f"--local-repository={name}@{ref}={self._actions[name]}"

    def _host_options(self) -> list[str]:
        return [
            *(f"--platform={label}=-self-hosted" for label in _LABELS),
            "--container-daemon-socket=-",
            "--action-offline-mode",
            f"--action-cache-path={self._folder / 'actions'}",
            "--no-cache-server",
            "--cache-server-addr=127.0.0.1",
            "--artifact-server-addr=127.0.0.1",
            f"--artifact-server-port={_free_port()}",
            f"--artifact-server-path={self._folder / 'artifacts'}",
            f"--secret=GITHUB_TOKEN={TOKEN}",
        ]


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _env(trigger: Trigger, no_api: str) -> dict[str, str]:
    client = tools() / "node/node_modules/@actions/artifact/lib/artifact.js"
    return {
        "GITHUB_API_URL": trigger.api_url or no_api,
        "GITHUB_REF": trigger.ref,
        "GITHUB_REPOSITORY": NAME,
        "GITHUB_REPOSITORY_OWNER": NAME.partition("/")[0],
        "GITHUB_RUN_ATTEMPT": str(trigger.attempt),
        "GITHUB_RUN_ID": str(trigger.run_id),
        "RIG_ARTIFACT_CLIENT": str(client),
        **trigger.env,
    }


def _jobs(output: str) -> dict[str, Job]:
    jobs: dict[str, Job] = {}
    for record in (json.loads(line) for line in output.split("\n") if line.startswith("{")):
        if "jobID" in record:
            leg = ", ".join(map(str, (record.get("matrix") or {}).values()))
            name = f"{record['jobID']} ({leg})" if leg else record["jobID"]
            _note(jobs.setdefault(name, Job("success", {}, "", [], "")), record)
    return jobs


def _note(job: Job, record: Mapping[str, Any]) -> None:
    job.log += record["msg"].rstrip("\n") + "\n"
    command = record.get("command")
    if command == "summary":
        job.summary += record["content"]
    elif command in ("error", "warning", "notice"):
        job.annotations.append((command, record["arg"]))
    # act's own verdict is no use: it fails every leg of a matrix once one has failed.
    if len(step_ids := record.get("stepID") or record.get("stepid") or ()) == 1:
        step = job.steps.setdefault(step_ids[0], Step())
        step.outcome = record.get("stepResult", step.outcome)
        if step.outcome == "failure":
            job.conclusion = "failure"
    if command == "set-output":
        job.steps.setdefault(step_ids[0], Step()).outputs[record["name"]] = record["arg"]
