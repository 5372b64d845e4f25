"""What git's complaints about a remote mean, and what to do about them."""

import re

from ghbench.errors import MachineError, asking_for
from ghbench.git.remote import without_credentials

_FIXES = {
    r"GH006|GH013|protected branch|hook declined|rule violations": (
        "A rule of the repository protects the branch. Give the step a token that may bypass it:\n"
        "    with:\n      token: ${{ secrets.BENCHMARKS_TOKEN }}\n"
        "Or name a branch that it does not cover, in docs-branch, deploy-branch or history-branch."
    ),
    r"error: 40[13]|Authentication failed|could not read (Username|Password)|Permission .*denied": (
        f"{asking_for('contents: write')}`read` is enough to compare. A pull request from a fork "
        "cannot write, and another repository needs `history-token`."
    ),
    r"(?i)repository.* not found|does not appear to be a git repository": (
        f"Check the address, and that the token may see it. {asking_for('contents: write')}"
        "`read` is enough to compare."
    ),
}


def fix_for(complaint: str) -> str | None:
    """The fix for a refusal. None where trying again may help."""
    return next((fix for pattern, fix in _FIXES.items() if re.search(pattern, complaint)), None)


def failure(action: str, complaint: str) -> MachineError:
    lines = (line.strip() for line in without_credentials(complaint).splitlines())
    said = "\n".join(f"  {line}" for line in lines if line and not line.startswith("hint:"))
    return MachineError(
        f"Could not {action}. git said:\n{said}\n{fix_for(complaint) or ''}".strip()
    )
