"""AMD and Iluvatar, against programs that print the shapes of their tools' recorded output."""

import json
import os

import pytest

from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.gpus.occupancy import Tolerance
from ghbench.machine.gpus.vendor import THERMAL, Reading
from ghbench.machine.host import detect_testbed

MIB = 2**20


@pytest.fixture
def tool(tmp_path, monkeypatch):
    """Installs a program that answers by a glob for its arguments, and finds the GPUs."""

    def install(name, answers):
        cases = ""
        for number, (glob, answer) in enumerate(answers.items()):
            (tmp_path / str(number)).write_text(
                answer if isinstance(answer, str) else json.dumps(answer)
            )
            cases += f"{glob}) cat '{tmp_path}/{number}';;\n"
        (tmp_path / name).write_text(f'#!/bin/sh\ncase "$*" in\n{cases}*) echo no; exit 2;; esac\n')
        (tmp_path / name).chmod(0o755)
        return find_gpus.__wrapped__()

    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr("ghbench.machine.gpus.nvidia.Nvidia.find", lambda _: [])
    for name in ("CUDA", "HIP", "ROCR"):
        monkeypatch.delenv(f"{name}_VISIBLE_DEVICES", raising=False)
    return install


def amount(value, unit):
    return {"value": value, "unit": unit}


STATIC = [
    {
        "gpu": index,
        "asic": {"market_name": "AMD Instinct MI300X", "asic_serial": serial},
        "bus": {"bdf": f"0000:0{index}:00.0"},
        "driver": {"version": "6.12.12"},
        "vram": {"size": amount(196608, "MB")},
    }
    for index, serial in enumerate(["0x1A2B3C4D5E6F708", "N/A"])
]
METRIC = [
    {
        "gpu": 0,
        "usage": {"gfx_activity": amount(12, "%"), "umc_activity": "N/A"},
        "power": {"socket_power": amount(140, "W")},
        "clock": {"gfx_0": {"clk": amount(2100, "MHz")}},
        "temperature": {"edge": "N/A", "hotspot": amount(48, "C")},
        "energy": {"total_energy_consumption": amount(1234.5, "J")},
        "throttle": {"socket_thermal_violation_status": "ACTIVE"},
        "mem_usage": {"total_vram": amount(1000, "MB"), "used_vram": amount(300, "MB")},
    },
    {"gpu": 1, "usage": "N/A", "power": "N/A", "mem_usage": "N/A"},
]
USER = {"pid": 77, "memory_usage": {"vram_mem": amount(5, "MB")}}
PROCESS = [
    {"gpu": 0, "process_list": [{"process_info": USER}]},
    {"gpu": 1, "process_list": [{"process_info": "No running processes detected"}]},
]


@pytest.mark.parametrize(
    "printed",
    [json.dumps, lambda cards: "WARNING: old\n" + 2 * json.dumps({"gpu_data": cards}, indent=1)],
)
def test_amd_smi(tool, printed):
    answers = {"static*": STATIC, "metric*": METRIC, "process*": PROCESS}
    found = tool("amd-smi", {glob: printed(cards) for glob, cards in answers.items()})
    assert (detect_testbed(found), found.vendor.driver) == ("amd-instinct-mi300x", "6.12.12")
    assert [gpu.memory for gpu in found.gpus] == [192 * 2**30] * 2
    assert found.vendor.read(found.gpus) == [
        Reading(300 * MIB, 700 * MIB, 12, 2100, 48, 140, 1234.5, {THERMAL}, {77: 5 * MIB}),
        Reading(processes={}),
    ]
    pinned = found.vendor.pinned({"HIP_VISIBLE_DEVICES": "1,0", "A": "b"}, found.gpus, "uuid")
    assert pinned == {"ROCR_VISIBLE_DEVICES": "GPU-01a2b3c4d5e6f708,1", "A": "b"}


def test_amd_is_pinned_as_ray_wants_it_in_the_kernel_drivers_order(tool, tmp_path, monkeypatch):
    nodes = ["simd_count 0", "simd_count 4\nlocation_id 256\nunique_id 255123", "simd_count 4"]
    for number, properties in enumerate(nodes):
        (tmp_path / f"nodes/{number}").mkdir(parents=True)
        (tmp_path / f"nodes/{number}/properties").write_text(properties)
    monkeypatch.setattr("ghbench.machine.gpus.amd.KFD_NODES", tmp_path / "nodes")
    monkeypatch.setenv("ROCR_VISIBLE_DEVICES", "0")
    found = tool("amd-smi", {"static*": STATIC})

    assert [gpu.index for gpu in found.gpus] == [1]
    assert [
        found.vendor.pinned({"ROCR_VISIBLE_DEVICES": "0"}, found.gpus, by)
        for by in ("auto", "uuid")
    ] == [{"HIP_VISIBLE_DEVICES": "0"}, {"ROCR_VISIBLE_DEVICES": "GPU-000000000003e493"}]
    assert "HIP_VISIBLE_DEVICES=0" in found.vendor.container_options("docker", found.gpus, "auto")


@pytest.mark.parametrize(
    ("variables", "indices"),
    [
        ({"ROCR": "1,0", "HIP": "0"}, [1]),
        ({"ROCR": "1", "CUDA": "1"}, [1]),
        ({"CUDA": "1"}, [1]),
        ({"ROCR": "GPU-01a2b3c4d5e6f708"}, [0]),
    ],
)
def test_hip_indexes_what_rocr_leaves(tool, monkeypatch, variables, indices):
    for name, value in variables.items():
        monkeypatch.setenv(f"{name}_VISIBLE_DEVICES", value)
    assert [gpu.index for gpu in tool("amd-smi", {"static*": STATIC}).gpus] == indices


@pytest.mark.parametrize(
    ("card", "testbed"),
    [
        (
            {
                **{"Card series": "0x1002", "GPU ID": "0x73df", "Unique ID": "N/A"},
                **{"GPU use (%)": "3", "VIS_VRAM Total Memory (B)": "1"},
                **{"VRAM Total Memory (B)": str(64 * MIB), "VRAM Total Used Memory (B)": str(MIB)},
            },
            "amd-0x73df",
        ),
        (
            {
                **{"Card Series": "DCU K100", "Device ID": "0x6210", "DCU use (%)": "3", "": ""},
                **{"vram Total Memory (MiB)": "64", "vram Total Used Memory (MiB)": "1"},
            },
            "amd-dcu-k100",
        ),
    ],
)
def test_rocm_smi_whose_keys_drift(tool, card, testbed):
    card |= {"Temperature (Sensor edge) (C)": "41.0", "Temperature (Sensor junction) (C)": "47.0"}
    card |= {"sclk clock speed:": "(300Mhz)", "Average Graphics Package Power (W)": "N/A"}
    found = tool("rocm-smi", {"*": {"card0": card, "system": {"Driver version": "6.3.6"}}})
    assert (detect_testbed(found), found.vendor.driver) == (testbed, "6.3.6")
    assert found.vendor.read(found.gpus) == [Reading(MIB, 63 * MIB, 3, 300, 47)]


def test_ixsmi(tool):
    found = tool(
        "ixsmi",
        {
            "''": "|  IX-ML: 4.1.0       Driver Version: 4.1.0       CUDA Version: 10.2   |",
            "*=index,uuid*": "0, GPU-aa, 32768, BI-V150\n1, GPU-bb, 32768, BI-V150",
            "*=index,gpu.power.draw*": "0, 50\n1, N/A",
            "*=index,memory.used*": "0, 120, 0, 35, 50\n1, 768, 99, 36, N/A",
            "--query-compute-apps*": "GPU-bb, 4242",
        },
    )
    assert detect_testbed(found) == "iluvatar-bi-v150"
    assert (found.vendor.driver, found.vendor.toolkit) == ("4.1.0", "10.2")
    assert found.vendor.read(found.gpus) == [
        Reading(120 * MIB, 32648 * MIB, 0, None, 35, 50, processes={}),
        Reading(768 * MIB, 32000 * MIB, 99, None, 36, None, processes={4242: None}),
    ]
    assert "IX_VISIBLE_DEVICES=1" in found.vendor.container_options(
        "docker", found.gpus[1:], "auto"
    )


@pytest.mark.parametrize("name", ["amd-smi", "rocm-smi", "ixsmi"])
@pytest.mark.parametrize("answers", [{}, {"*": "WARNING: the driver is not initialized"}])
def test_a_tool_that_fails_or_talks_means_a_broken_driver(tool, name, answers):
    found = tool(name, answers)
    assert found.is_broken
    assert found.absence.startswith(f"{name} does not work")


def test_a_tool_that_stops_answering_leaves_the_gpu_unknown_and_not_idle(tool):
    found = tool("amd-smi", {"static*": STATIC})
    assert found.vendor.read(found.gpus) == [Reading(), Reading()]
    assert "does not report" in Tolerance().why_busy(found.gpus[0], Reading())
