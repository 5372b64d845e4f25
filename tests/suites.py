"""Suite files, expanded in this process or measured by the real command."""

import textwrap

import psutil
import support

from ghbench import load
from ghbench.suite.cases import expand_suite
from ghbench.suite.document import parse_document


def cases(text, **variables):
    document = parse_document("ghbench.yml", textwrap.dedent(text).lstrip("\n"))
    return expand_suite(document, variables, {}).cases


def names(found):
    return [case.name for case in found]


def write_suite(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ghbench.yml").write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")


def shard_in(folder):
    return load(folder / "ghbench-out" / "run.json")


def measure(folder, text, *arguments, **settings):
    """The shard, and the finished command."""
    write_suite(folder, text)
    done = support.ghbench("run", *arguments, cwd=folder, **settings)
    return shard_in(folder), done


def values(shard):
    return {result.label: result.values for result in shard.results if result.gate}


def statuses(shard):
    return {case.name: case.status for case in shard.cases}


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
