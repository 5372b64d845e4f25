"""Does this device compute the same tensors as that one?"""

from ghbench.app.outputs_compare import compare_outputs
from ghbench.app.outputs_record import record_outputs
from ghbench.cli.declaration import REQUIRED, Command, Option
from ghbench.cli.groups import (
    LEASES,
)
from ghbench.cli.values import (
    at_least,
    function_name,
    matrix_values,
    shard_of,
    tolerance,
)
from ghbench.model.run import DEFAULT_OUTPUT
from ghbench.model.units import parse_duration, parse_size

_REPORT = "ghbench-out/outputs-report"

COMMANDS = {
    "record": Command(
        "Run a function on each case, and record its tensors, or that it failed.",
        record_outputs,
        dict(
            **LEASES,
            cases=Option("A text file with a case on each line.", metavar="FILE"),
            cases_from=Option("A command that prints such lines.", metavar="COMMAND"),
            suite=Option("A suite file, whose matrices give the cases.", metavar="FILE"),
            function=Option(
                "From a case to its outputs, as in `ops.py:run` or `package.module:run`.",
                REQUIRED,
                metavar="FUNCTION",
                positional=True,
                parse=function_name,
            ),
            output=Option("The recording's folder.", DEFAULT_OUTPUT / "outputs", metavar="DIR"),
            seed=Option("With the case, it decides the inputs.", 0, metavar="N", parse=at_least(0)),
            shard=Option("Takes the I-th of N parts of the cases.", metavar="I/N", parse=shard_of),
            python=Option("The Python that has the framework.", "python3", metavar="PATH"),
            workers=Option(
                "Workers for each leased GPU, if each has `gpu-memory`. With no lease, in all.",
                1,
                metavar="N",
                parse=at_least(1),
            ),
            timeout=Option(
                "The limit of one case.", "10m", metavar="DURATION", parse=parse_duration
            ),
            max_size=Option(
                "Fails if the recording is larger, before it is uploaded.",
                metavar="SIZE",
                parse=parse_size,
                action_default="2GB",
            ),
            job_matrix=Option(
                "The job's matrix values as JSON, which set its report apart.",
                metavar="JSON",
                parse=matrix_values,
                action_default="${{ toJSON(matrix) }}",
            ),
        ),
    ),
    "compare": Command(
        "Compare a candidate's tensors with a reference's, and give every case a status.",
        compare_outputs,
        dict(
            reference_dir=Option(
                "A recording, or a folder of NAME.safetensors, NAME.npz or NAME.npy files.",
                REQUIRED,
                metavar="REFERENCE_DIR",
                positional=True,
                in_action=False,
            ),
            candidate_dir=Option(
                "The same, from the other device.",
                REQUIRED,
                metavar="CANDIDATE_DIR",
                positional=True,
                in_action=False,
            ),
            atol=Option(
                "For every float dtype, instead of its default.", metavar="X", parse=tolerance
            ),
            rtol=Option(
                "For every float dtype, instead of its default.", metavar="X", parse=tolerance
            ),
            bitwise=Option("Every bit must agree.", False),
            tolerances=Option(
                "A YAML list of tolerances by case, output and dtype.", metavar="FILE"
            ),
            known_failures=Option(
                "A text file of cases that may fail, each as `CASE  # reason`.", metavar="FILE"
            ),
            shard=Option("Takes the I-th of N parts of the cases.", metavar="I/N", parse=shard_of),
            json=Option(
                "Writes the comparison there as JSON.",
                metavar="FILE",
                action_default=f"{_REPORT}/outputs.json",
            ),
            junit=Option(
                "Writes it there as JUnit XML.",
                metavar="FILE",
                action_default=f"{_REPORT}/junit.xml",
            ),
            figure=Option(
                "Draws error against tolerance there, as .png or .svg.",
                metavar="FILE",
                action_default=f"{_REPORT}/errors.png",
            ),
        ),
    ),
}
