"""Idle time, stalls, waits and kernel sources, on a device whose clock is days off and drifts."""

import platform

import pytest
from harness import (PROGRAMS, PYTHON, TRACER, build, clprof_report, line_of, need_module, report,
                     run, total)

MS = 10**6
SETTINGS = {"SIM_CLOCK_OFFSET_NS": 3 * 86400 * 10**9, "SIM_CLOCK_DRIFT_PPM": 200,
            "SIM_BUILD_NS": 40 * MS, "SIM_STALL_NS": "slow=1e8"}


@pytest.fixture(scope="module", params=["usual clock", "portable clock"])
def traced(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("blame")
    if request.param == "usual clock":
        return run(folder, "blame.c", **SETTINGS)
    other_clock = build("other_clock.c", shared=True, opencl=False)
    done = run(folder, "blame.c", LD_PRELOAD=f"{other_clock}:{TRACER}", **SETTINGS)
    assert (folder / "asked").exists() == (platform.machine() == "x86_64")
    return done


def at(rows, marker):
    [row] = [row for row in rows if row["frames"][-1]["line"] == line_of("blame.c", marker)]
    return row


def test_gaps_go_to_the_line_that_ended_them(traced):
    idle = traced.report()["idle"]
    assert at(idle, "after-sleep")["own_ns"] >= 49.9 * MS
    assert at(idle, "after-sleep")["build_ns"] == 0
    assert at(idle, "after-build")["build_ns"] >= 39.9 * MS


def test_a_stall_is_the_drivers(traced):
    report = traced.report()
    assert total(report["kernels"], "stall_ns", name="slow") == pytest.approx(100 * MS, rel=1e-3)
    assert total(report["kernels"], "stall_ns", name="quick") == 0
    assert "Driver preparing first launches" in traced.text()


def test_the_parts_add_up(traced):
    report = traced.report()
    [device] = report["busy"]
    assert device["busy_ns"] < total(report["kernels"], "total_ns")  # two queues overlap
    idle_ns, stall_ns = total(report["idle"], "total_ns"), total(report["kernels"], "stall_ns")
    assert device["busy_ns"] + idle_ns + stall_ns == device["span_ns"]
    assert report["account"]["caveats"] == []
    parts = [time_ns for key, time_ns in report["account"].items() if key.endswith("_ns")]
    assert sum(parts) == report["processes"][0]["wall_ns"]


def test_waits_and_polls_go_to_their_commands(traced):
    waits = traced.report()["waits"]
    assert at(waits, "poll")["name"] == at(waits, "finish")["name"] == "slow"
    assert at(waits, "poll")["total_ns"] > 200 * MS


def test_a_json_profile_explains_the_same(traced, tmp_path):
    def section(text, first, following):
        return text[text.index(first):text.index(following)]

    clprof_report("--format", "json", "-o", tmp_path / "run.json", traced.folder)
    stored, direct = clprof_report(tmp_path / "run.json").stdout, traced.text()
    for limits in ("WHERE THE TIME WENT", "KERNELS"), ("WHAT TO DO", "KERNEL DETAIL"):
        assert section(stored, *limits) == section(direct, *limits)


def test_a_kernel_has_its_own_file_and_line(traced):
    assert "solver.cl:41" in traced.text()


def test_show_kernel_prints_source_and_log_as_text(traced):
    shown = traced.text("--show-kernel", "slow")
    assert "KERNEL slow, at solver.cl:41" in shown
    assert "    4   kernel void slow(global int *x)" in shown
    assert "mind the" in shown.split("BUILD LOG")[1]
    assert "\x1b" not in shown
    assert "nosuch" in clprof_report("--show-kernel", "nosuch", traced.folder, status=2).stderr


def test_sources_can_be_left_out(trace):
    without = trace("blame.c", CLPROF_SOURCES=0)
    assert b"kernel void" not in without.traces[0].read_bytes()
    assert "CLPROF_SOURCES=0" in without.text("--show-kernel", "slow")


def test_a_kernel_is_one_row_whether_or_not_an_input_has_its_source(trace, tmp_path):
    runs = [trace("blame.c", CLPROF_SOURCES=value) for value in (0, 1, 1)]
    clprof_report("--format", "json", "-o", tmp_path / "run.json", runs[2].folder)
    inputs = [tmp_path / "run.json", runs[0].folder, runs[1].folder]
    once = {row["label"]: row["count"] for row in runs[1].report()["kernels"]}
    for paths in inputs, inputs[::-1]:
        assert {row["label"]: row["count"] / 3 for row in report(*paths)["kernels"]} == once
    assert "kernel void slow" in clprof_report("--show-kernel", "slow", *inputs[1:]).stdout


def test_show_kernel_says_how_to_get_the_source_of_a_cached_program(trace, real_driver):
    need_module("pyopencl")
    run = trace(PYTHON, PROGRAMS / "blame_binary.py", driver=real_driver)
    assert "loaded as a binary: turn caches off" in run.text("--show-kernel", "cached")
