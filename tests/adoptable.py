"""Repositories that have benchmarks, and no ghbench yet."""

PYTEST = {
    "pyproject.toml": '[project]\nname = "tiny"\nversion = "1"\n',
    "src/tiny.py": "def work():\n    return sum(range(1000))\n",
    "my tests/test_speed.py": """\
import tiny

def test_work(
    tmp_path, benchmark
):
    benchmark.pedantic(tiny.work, rounds=5)
""",
    "my tests/test_other.py": "def test_benchmark_names():\n    assert False\n",
}

OLD_ACTION = {
    "perf/bench.py": """\
import json, os
print(json.dumps([{"name": "score", "unit": "points", "value": int(os.environ["SCORE"])}]))
""",
    ".github/workflows/bench.yml": """\
on: push
env: {SCORE: 42}
jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: echo GREETING=hi >> "$GITHUB_ENV"
      - run: mkdir -p out
      - run: python3 bench.py | tee ../out/result.json
        working-directory: perf
      - uses: benchmark-action/github-action-benchmark@v1
        with:
          name: ${{ matrix.python }}
          tool: customBiggerIsBetter
          output-file-path: out/result.json
""",
}


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
