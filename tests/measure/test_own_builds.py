"""Each side runs its own build, and a shared one fails the gate."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from rig.tools import runner_env, tools
from sides import suite
from suites import shard_in, values

pytestmark = pytest.mark.slow

MAIN = '#include <stdio.h>\nint cost(void);\nint main() { printf("%d\\n", cost()); }'
COSTS = [{"k.c": f"int cost(void) {{ return {n}; }}", "k.py": f"COST = {n}"} for n in (1, 3)]
JIT = """
import ctypes, hashlib, os, subprocess
digest = hashlib.sha256(open("k.c", "rb").read() * {by_content}).hexdigest()[:12] * {by_content}
folder = os.environ.get("{variable}") or os.path.expanduser("~/.cache/jit")
if not os.path.exists(library := f"{{folder}}/{{digest}}/k.so"):
    os.makedirs(os.path.dirname(library), exist_ok=True)
    subprocess.check_call(["cc", "-shared", "-o", library, "k.c"])
print(ctypes.CDLL(library).cost())
"""


def sides(keys, top=(), **files):
    return suite(top, b=keys) | {"main.c": MAIN} | files | COSTS[0], COSTS[1]


def jit(by_content=0, variable="NONE", top=()):
    code = JIT.format(by_content=by_content, variable=variable)
    return sides({"run": f"{sys.executable} jit.py"}, top, **{"jit.py": code})


@pytest.mark.parametrize(
    ("setup", "run", "file"),
    [
        ("cc main.c k.c -o ~/k", "~/k", "k"),
        ("cc -static main.c k.c -o ~/k", "cd ~; ./k", "k"),
        ("cc main.c k.c -o ~/k", "PATH=$HOME:$PATH k", "k"),
        ("cc -static slow.c k.c -o ~/k", "bash hidden.sh", "k"),
        (
            "cc -shared k.c -o ~/libk.so; cc main.c -L$HOME -lk",
            "LD_LIBRARY_PATH=~ ./a.out",
            "libk.so",
        ),
        ("cp -p k.py ~/lib.py", "PYTHONPATH=~ python3 -c 'import lib; print(lib.COST)'", "lib.py"),
        ("echo echo $(cut -c8 k.py) > ~/k.sh", "sh ~/k.sh", "k.sh"),
    ],
)
def test_a_setup_that_builds_outside_the_tree_is_not_comparable(change, setup, run, file):
    slow = "#include <unistd.h>\n" + MAIN.replace("{ ", "{ usleep(1000000); ")
    files = {"slow.c": slow, "hidden.sh": "cd; ./k"}
    assert change(*sides({"setup": setup, "run": run}, **files), passes=False) == {
        "b": "shared-build"
    }
    assert f"head ran {change.env['HOME']}/{file}, which base wrote" in change.report


def test_a_servers_build_is_checked_too(change):
    serve = "import http.server as h; h.test(h.SimpleHTTPRequestHandler, port=%s, bind='127.0.0.1')"
    server = f'PYTHONPATH=~ python3 -c "import lib; {serve % "{{ port }}"}"'
    keys = {"setup": "cp k.py ~/lib.py", "server": server, "run": "echo 1"}
    assert change(*sides(keys), passes=False) == {"b": "shared-build"}


def test_sides_that_take_turns_are_checked_too(change):
    code = "import ghbench, lib\nfor _ in range(20):\n    with ghbench.timed('b'): sum(range(9999))"
    keys = {"setup": "cp k.py ~/lib.py", "run": "PYTHONPATH=~ python3 b.py"}
    keys |= {"turns": True, "results": None}
    assert change(*sides(keys, **{"b.py": code}), passes=False) == {"b": "shared-build"}


def test_pip_install_in_a_setup_is_not_comparable(change):
    subprocess.run([sys.executable, "-m", "venv", change.checkout.with_name("env")], check=True)
    change.env = {"PATH": f"{change.folder}/env/bin:{os.environ['PATH']}"}
    project = '[project]\nname = "k"\nversion = "1"\n[tool.setuptools]\npy-modules = ["k"]'
    keys = {"setup": "pip install -q .", "run": "cd /; python -c 'import k; print(k.COST)'"}
    change.commit(*sides(keys, **{"pyproject.toml": project}))
    refusal = change.ghbench("run", "--baseline=auto", expect=2).stderr
    assert "k is installed from" in refusal and "`python` key" in refusal


def test_a_kernel_that_is_cached_by_name_fails_again_when_the_job_is_run_again(change):
    assert change(*jit(), passes=False) == {"b": "shared-build"}
    assert change.gate(passes=False) == {"b": "stale-build"}


def test_a_kernel_that_trunks_run_left_behind_is_found(change):
    change.commit(*jit())
    assert "earlier job" not in change.ghbench("run").stdout
    assert change.gate(passes=False) == {"b": "stale-build"}
    assert "which a launch of an earlier job built" in change.ghbench("run").stdout


def test_a_kernel_that_each_side_overwrites_when_it_looks_old_is_found(change):
    keys = {"run": "[ ~/k -nt k.c ] || cc main.c k.c -o ~/k; ~/k"}
    change.commit(*sides(keys))
    subprocess.run(["cc", "main.c", "k.c", "-o", change.env["HOME"] / "k"], cwd=change.checkout)
    assert change.gate(passes=False) == {"b": "shared-build"}


def test_what_an_earlier_step_built_in_heads_tree_is_not_the_bases(change):
    change.commit(*sides({"run": "k"}))
    subprocess.run(["cc", "main.c", "k.c", "-o", "k"], cwd=change.checkout, check=True)
    change.env["PATH"] = f"{change.checkout}:{os.environ['PATH']}"
    assert change.gate(passes=False) == {"b": "foreign-file"}


@pytest.mark.parametrize(
    "keys",
    [
        {"setup": "[ -e ~/model.bin ] || echo > ~/model.bin", "run": "cat ~/model.bin; echo 1"},
        {"setup": "[ -e ~/data ] || echo > ~/data", "run": "cat ~/data; echo 1"},
        {"run": "cc main.c k.c -o ~/k; ~/k"},
        {"run": "PYTHONPATH=~ python3 -c 'import old; print(1)'"},  # the first launch compiles it
        {"setup": "ln ~/old.py linked.py", "run": "python3 -c 'import linked; print(1)'"},
        {"run": "ln ~/old.py $RANDOM; PYTHONPATH=~ python3 -B -c 'import old; print(1)'"},
        {"run": "bash -c 'exec 3> {{ out }}/n; echo 1 >&3'; cat {{ out }}/n"},
    ],
)
def test_what_may_be_shared_raises_no_alarm(change, keys):
    (change.env["HOME"] / "old.py").touch()
    os.utime(change.env["HOME"] / "old.py", (0, 0))
    assert change(sides(keys)[0], {}, passes=True) == {"b": "unchanged"}
    assert "builds: none seen to be shared" in change.report


def test_a_cache_that_goes_by_content_raises_no_alarm_now_or_later(change):
    assert change(jit(by_content=1)[0], {}, passes=True) == {"b": "unchanged"}
    assert change.gate(passes=True) == {"b": "unchanged"}


def test_an_environment_in_the_checkout_raises_no_alarm(change):
    change.commit(sides({"run": "python -c 'import dependency; print(1)'"})[0], {})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", change.checkout / ".venv"])
    (next(change.checkout.glob(".venv/lib/*/site-packages")) / "dependency.py").touch()
    change.env["PATH"] = f"{change.checkout}/.venv/bin:{os.environ['PATH']}"
    assert change.gate(passes=True) == {"b": "unchanged"}


def test_the_harness_names_what_is_meant_to_be_shared(change):
    assert change(jit(top={"harness": "~/.cache/jit"})[0], {}, passes=True) == {"b": "unchanged"}


def test_the_pythons_own_sitecustomize_still_runs(change):
    (change.env["HOME"] / "sitecustomize.py").write_text("COST = 1")
    code = "import sys; print(sys.modules['sitecustomize'].COST)"
    change.env["PYTHONPATH"] = f"{change.env['HOME']}:{Path(__file__).parents[2]}/src"
    assert change(*sides({"run": f'python3 -c "{code}"'}), passes=True) == {"b": "unchanged"}


def test_a_known_cache_is_each_sides_and_each_jobs_own(change):
    change.env["VLLM_CACHE_ROOT"] = change.folder / "vllm"
    assert change(*jit(variable="VLLM_CACHE_ROOT"), passes=False) == {"b": "regressed"}
    for cost, files in zip((1, 3), COSTS, strict=True):
        (change.checkout / "k.c").write_text(files["k.c"])
        change.ghbench("run")
        assert values(shard_in(change.checkout)) == {"b time": [cost]}


def test_caches_that_go_by_content_and_downloads_stay_shared(change):
    change.env |= dict.fromkeys(("TRITON_CACHE_DIR", "HF_HOME", "DG_JIT_CACHE_DIR"), "/shared")
    (cubins := change.env["HOME"] / ".cache/flashinfer/cubins").mkdir(parents=True)
    (cubins / "n").write_text("1")
    run = "test $TRITON_CACHE_DIR$HF_HOME$DG_JIT_CACHE_DIR$CARGO_TARGET_DIR = /shared/shared/shared"
    run += "; cat $FLASHINFER_WORKSPACE_BASE/.cache/flashinfer/cubins/n"
    change.env["CARGO_TARGET_DIR"] = ""
    assert change(*sides({"run": run}), passes=True) == {"b": "unchanged"}


def cargo(change, keys):
    change.env = {"CARGO_TARGET_DIR": change.folder / "target"}
    manifest = {"Cargo.toml": '[package]\nname = "k"\nversion = "0.1.0"\nedition = "2021"'}
    base, head = ({"src/main.rs": f'fn main() {{ println!("{n}"); }}'} for n in (1, 3))
    change.commit(suite(b={"setup": "cargo build -q --offline"} | keys) | manifest | base, head)


def test_cargo_builds_each_side_apart_from_the_runners_target_folder(change):
    cargo(change, {"run": "$CARGO_TARGET_DIR/debug/k"})
    assert change.gate(passes=False) == {"b": "regressed"}


def test_a_target_folder_that_the_suite_sets_for_both_sides_is_not_comparable(change):
    shared = {"CARGO_TARGET_DIR": str(change.folder / "target")}
    cargo(change, {"run": "cargo run -q --offline", "env": shared})
    assert change.gate(passes=False) == {"b": "shared-build"}


def test_a_script_that_spells_out_the_runners_target_folder_fails(change):
    cargo(change, {"run": "sh run.sh"})
    (change.checkout / "run.sh").write_text(f"{change.folder}/target/debug/k")
    subprocess.run(["cargo", "build", "-q"], cwd=change.checkout, env=os.environ | change.env)
    assert "write $CARGO_TARGET_DIR" in change.ghbench("run", expect=1).stderr


def test_a_lone_run_keeps_what_an_earlier_step_built_with_cargo(change):
    cargo(change, {"setup": None, "run": "$CARGO_TARGET_DIR/debug/k"})
    subprocess.run(["cargo", "build", "-q"], cwd=change.checkout, env=os.environ | change.env)
    change.ghbench("run")
    assert values(shard_in(change.checkout)) == {"b time": [3]}


def test_a_real_pytorch_extension_is_built_once_for_each_side(change):
    code = """
import ctypes, os
from torch.utils.cpp_extension import load
library = load("k", ["k.cpp"], is_python_module=False)
print(ctypes.CDLL(library).cost())
print(library, os.stat(library).st_mtime_ns, file=open(os.environ["LOG"], "a"))
"""
    base, head = ({"k.cpp": f'extern "C" {each["k.c"]}'} for each in COSTS)
    change.env["PATH"] = f"{tools()}/frameworks/bin:{runner_env()['PATH']}"
    change.env["LOG"] = log = change.folder / "log"
    change.commit(suite(b={"run": "python b.py"}) | {"b.py": code} | base, head)
    assert change.gate("--max-rounds=1", passes=False) == {"b": "out-of-launches"}
    assert (change.shard.results[0].base_values, change.shard.results[0].values) == ([1, 1], [3, 3])
    assert len(set(log.read_text().splitlines())) == 2


def test_a_bisection_of_a_shared_build_names_no_culprit(change):
    keys = {"setup": "cc main.c k.c -o ~/k", "run": "~/k"}
    change.commit(*sides(keys))
    change.ghbench("bisect", "main", "HEAD", "--json", file := change.folder / "b.json", expect=1)
    assert "which base wrote" in json.loads(file.read_text())["reason"]
