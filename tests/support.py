"""The real command, and small runs and packages to give it."""

import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from ghbench.model.result import Result
from ghbench.model.run import Run, Shard

ROOT = Path(__file__).resolve().parents[1]


def start(*arguments, cwd, env=None):
    variables = {**os.environ, "PYTHONPATH": ROOT / "src", "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.Popen(
        [sys.executable, "-m", "ghbench", *map(str, arguments)],
        cwd=cwd,
        env={name: str(value) for name, value in (variables | (env or {})).items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    )


def finish(process, expect=0):
    """`expect` is the exit status, or None for any."""
    try:
        stdout, stderr = process.communicate(timeout=300)
    finally:
        process.kill()
    output = stdout + stderr
    assert "Traceback (most recent call last)" not in output, output
    assert "internal error" not in output, output
    assert expect in (None, process.returncode), f"exit status {process.returncode}\n{output}"
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def ghbench(*arguments, cwd, env=None, expect=0):
    return finish(start(*arguments, cwd=cwd, env=env), expect)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def result(benchmark="train", values=(1.0,), **fields):
    usual = {"metric": "time", "unit": "s", "better": "lower"}
    return Result(benchmark=benchmark, values=list(values), **usual | fields)


def run(*results, shard=None, attempt=1, split=None, **fields):
    """A run of one shard, which is named by its content unless `shard` names it."""
    shards = [Shard(name=shard, attempt=attempt, split=split)] if shard else []
    return Run(results=list(results), **{"shards": shards} | fields)


def save(run, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(run.to_json(), encoding="utf-8")
    return path


def wheel(folder, name, code, version="1.0"):
    """A package of one module."""
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}.py": code,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for member, text in files.items():
            archive.writestr(member, text)
    return path
