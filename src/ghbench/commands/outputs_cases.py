"""The options that say which cases are recorded."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import option
from ghbench.errors import BadInput
from ghbench.github.environment import environment_for_benchmarks
from ghbench.loading import decode, read_text
from ghbench.model.params import Params
from ghbench.suite.cases import expand_suite
from ghbench.suite.document import parse_document


@dataclass(frozen=True, kw_only=True)
class CaseOptions:
    cases: Path | None = option("A text file with a case on each line.", metavar="FILE")
    cases_from: str | None = option("A command that prints such lines.", metavar="COMMAND")
    suite: Path | None = option("A suite file, whose matrices give the cases.", metavar="FILE")

    def all_cases(self) -> dict[str, Params]:
        if sum(map(bool, (self.cases, self.cases_from, self.suite))) != 1:
            raise BadInput("give one of --cases, --cases-from and --suite")
        if self.suite:
            document = parse_document(str(self.suite), read_text(self.suite))
            expanded = expand_suite(document, {}, {"run": "true"})  # its commands are not used
            return {case.name: case.params for case in expanded.cases}
        text = read_text(self.cases) if self.cases else self._printed()
        lines = (line.strip() for line in text.splitlines())
        if found := {line: Params() for line in lines if line and not line.startswith("#")}:
            return found
        raise BadInput(f"{self.cases or self.cases_from} gives no case. Write one on each line")

    def _printed(self) -> str:
        command = ["bash", "-e", "-o", "pipefail", "-c", self.cases_from or ""]
        done = subprocess.run(command, env=environment_for_benchmarks(), stdout=subprocess.PIPE)
        if done.returncode:
            raise BadInput(f"--cases-from: the command exited with status {done.returncode}")
        return decode(done.stdout, "--cases-from")
