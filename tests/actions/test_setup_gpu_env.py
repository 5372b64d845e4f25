import zipfile

import pytest
from rig.steps import action, suite

pytestmark = pytest.mark.slow


@pytest.fixture
def wheel(tmp_path):
    path = tmp_path / "kernels-1.0-py3-none-any.whl"
    files = {
        "kernels.py": "SECONDS = 0.25",
        "kernels-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: kernels\nVersion: 1.0",
        "kernels-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true",
        "kernels-1.0.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def test_later_steps_and_benchmarks_get_the_python_environment(worker, repository, wheel):
    command = "python -c 'import kernels; print(kernels.SECONDS, \"s\")'"
    files = {"requirements.txt": f"--no-index\n--find-links {wheel.parent}\nkernels\n"}
    repository.commit(files | suite({"kernel": {"run": command, "results": "stdout"}}))

    job = worker.run(
        action("setup-gpu-env", install="-r requirements.txt"),
        {"run": 'echo "python is $(command -v python)"'},
        action("run-bench"),
    )

    assert job.conclusion == "success"
    outputs = job.steps["setup-gpu-env"].outputs
    assert f"python is {outputs['python-path']}\n" in job.log
    assert f"Testbed {outputs['testbed']}" in job.summary.replace("&#95;", "_")
    assert "| kernel | value | 250" in job.summary


def test_too_few_gpus_end_the_job_before_anything_is_measured(worker):
    job = worker.run(action("setup-gpu-env", require_gpus=1000), action("run-bench", run="true"))

    assert job.conclusion == "failure"
    assert "needs 1,000 GPUs" in job.messages("error")
    assert int(job.steps["setup-gpu-env"].outputs["gpu-count"]) < 1000
    assert job.steps["run-bench"].outcome == "skipped"
