"""Stamps are believed only as far as the host's clock bears them out."""

import json
import sqlite3

import pytest

from gate import compare
from harness import LAUNCHER, REAL_DRIVERS, build, clprof_report, environment, execute, total

MS = 10**6
DRIVER = "The driver of Simulated device 0 (Simulated platform 0 1.0)"
WAITED_OR_BATCHED = pytest.mark.parametrize("per_wait", [1, 50], ids=["waited", "batched"])


def spin(trace, per_wait, what="launch", **settings):
    """100 ms of kernels; twice that in command buffers."""
    return trace("stamped.c", what, 50, per_wait, 0, **{"SIM_KERNEL_NS": 2 * MS, **settings})


def warned(report, words):
    return [words in warning and warning.startswith(DRIVER) for warning in report["warnings"]]


def host_ns(run):
    return int(run.stdout)


@WAITED_OR_BATCHED
@pytest.mark.parametrize("habit", [
    {}, {"SIM_CLOCK_DRIFT_PPM": 400}, {"SIM_STAMPS": "markers"}, {"SIM_LATENCY_NS": 5 * MS}])
def test_true_stamps_stand_as_they_are(trace, per_wait, habit):
    report = spin(trace, per_wait, "markers", **habit).report()
    assert total(report["kernels"], "total_ns") == 100 * MS
    assert (report["lost"]["invalid_times"], report["warnings"]) == (0, [])
    assert not report["processes"][0]["corrected"]


@WAITED_OR_BATCHED
@pytest.mark.parametrize("habit", [
    {"SIM_EXECUTION_OFFSET_NS": 3600e9}, {"SIM_EXECUTION_OFFSET_NS": -3600e9},
    {"SIM_EXECUTION_OFFSET_NS": -200e3}, {"SIM_WRAP_NS": 31 * MS},
    {"SIM_EXECUTION_OFFSET_NS": 3600e9, "SIM_SUSPEND_NS": 40 * MS, "SIM_CLOCK_OFFSET_NS": 1e13},
], ids=["ahead", "behind", "just behind", "wraps", "suspends"])
def test_durations_on_another_clock_are_kept_and_placed_by_the_host(trace, per_wait, habit):
    run = spin(trace, per_wait, "markers", **{"SIM_CLOCK_OFFSET_NS": 1e13, **habit})
    report = run.report()
    kernel, = report["kernels"]
    assert (kernel["timed"], kernel["total_ns"], kernel["stall_ns"]) == (50, 100 * MS, 0)
    assert report["lost"]["invalid_times"] == 0
    busy, = report["busy"]
    assert busy["busy_ns"] == pytest.approx(100 * MS, rel=0.02)
    assert busy["busy_ns"] + busy["idle_ns"] <= host_ns(run) + MS
    assert warned(report, "Durations are kept") == [True]


def test_a_start_that_has_been_through_a_float_keeps_its_duration(trace):
    report = spin(trace, 10, SIM_STAMPS="float").report()
    assert total(report["kernels"], "total_ns") == 100 * MS


@WAITED_OR_BATCHED
@pytest.mark.parametrize("tick_ns", [41.67, 0.5])
def test_ticks_become_nanoseconds_in_every_output(trace, tmp_path, per_wait, tick_ns):
    run = spin(trace, per_wait, SIM_TICK_NS=tick_ns, SIM_LAUNCH_COST_NS=100000)
    report = run.report()
    kernel, = report["kernels"]
    assert (kernel["total_ns"], kernel["estimated"]) == (pytest.approx(100 * MS, rel=0.05), True)
    assert warned(report, "counts time in ticks of") == [True]
    run.text("--format", "sqlite", "-o", tmp_path / "run.db")
    assert sqlite3.connect(tmp_path / "run.db").execute(
        "SELECT sum(duration_ns) FROM commands").fetchone() == (kernel["total_ns"],)
    assert run.text("--format", "folded").endswith(f";spin;(estimated) {kernel['total_ns']}\n")


@WAITED_OR_BATCHED
def test_a_late_end_is_left_out_and_its_total_marked(trace, per_wait):
    run = spin(trace, per_wait, SIM_FAULT="late", SIM_FAULT_EVERY=5)
    report = run.report()
    kernel, = report["kernels"]
    assert (kernel["count"], kernel["invalid_times"], kernel["total_ns"]) == (50, 10, 80 * MS)
    assert (warned(report, "gave invalid times"), report["advice"]) == ([True], [])
    assert ">80.0 ms" in run.text("--table", "kernels")
    assert ">80.0 ms" in run.text("--table", "call_tree")


def test_a_late_end_is_left_out_of_totals_without_a_timeline(trace):
    kernel, = spin(trace, 10, SIM_FAULT="late", SIM_FAULT_EVERY=5,
                   CLPROF_MAX_SIZE=0).report()["kernels"]
    assert (kernel["invalid_times"], kernel["total_ns"]) == (10, 80 * MS)


def test_dummy_stamps_give_no_times_and_no_steady_state(trace):
    report = spin(trace, 50, SIM_STAMPS="dummy").report()
    assert (report["lost"]["invalid_times"], report["phases"], report["advice"]) == (50, None, [])
    assert warned(report, "gave invalid times") == [True]


@WAITED_OR_BATCHED
def test_a_command_buffer_counts_from_when_it_could_start(trace, per_wait):
    report = spin(trace, per_wait, "buffer", SIM_STAMPS="buffers").report()
    kernel, = report["kernels"]
    assert (kernel["total_ns"], kernel["estimated"]) == (200 * MS, True)
    assert warned(report, "command buffer's START") == [True]


def test_a_command_buffer_with_true_stamps_is_exact_although_it_waits(trace):
    report = trace("stamped.c", "gated", 10, 1, 0, 5000, SIM_KERNEL_NS=100000).report()
    kernel, = report["kernels"]
    assert (kernel["total_ns"], "estimated" in kernel, report["warnings"]) == (2 * MS, False, [])


@pytest.mark.parametrize("driver", REAL_DRIVERS)
def test_command_buffers_fill_the_hosts_waits_on_a_real_driver(trace, driver):
    run = trace("stamped.c", "buffer", 20, 10, 2 * MS, driver=driver)
    assert host_ns(run) / 2 < total(run.report()["kernels"], "total_ns") <= host_ns(run) * 1.01


def test_a_simulators_own_time_is_kept_and_named(trace):
    run = spin(trace, 1, SIM_MODE="virtual")
    assert total(run.report()["kernels"], "total_ns") == 100 * MS
    assert "outruns the host's" in run.text()


def runs(folder, what, **settings):
    execute([LAUNCHER, "--runs", 2, "-o", folder, build("stamped.c"), what, 10, 5, 0],
            folder.parent, environment("launcher", **{"SIM_KERNEL_NS": MS, **settings}))
    return folder


def time_row(result):
    return next(row for row in result["rows"] if row["metric"] == "time")


def test_the_gate_sees_a_slower_command_buffer_but_not_against_an_older_baseline(tmp_path):
    base = runs(tmp_path / "base", "buffer", SIM_STAMPS="buffers")
    slow = runs(tmp_path / "slow", "buffer", SIM_STAMPS="buffers", SIM_SLOWDOWN=3)
    assert time_row(compare(base, slow, status=1))["change"] == pytest.approx(2, rel=0.01)

    older = json.loads(clprof_report("--format", "json", base).stdout)
    for run in older["runs"]:
        del run["trace_format"]
    for kernel in older["kernel_series"]:
        del kernel["inferred"]
        kernel["groups"][0]["steady_ns"] = [300, 300]
    (tmp_path / "older.json").write_text(json.dumps(older))
    row = time_row(compare(tmp_path / "older.json", base, status=0))
    assert (row["verdict"], "Record it again" in row["reason"]) == ("unsure", True)


def test_the_gate_does_not_pass_invalid_times_in_silence(tmp_path):
    base = runs(tmp_path / "base", "launch")
    faulty = {"SIM_FAULT": "late", "SIM_FAULT_EVERY": 5}
    result = compare(base, runs(tmp_path / "same", "launch", **faulty), status=0)
    assert time_row(result)["verdict"] == "unsure"
    assert "invalid times" in result["warnings"][0]
    compare(base, runs(tmp_path / "slow", "launch", SIM_SLOWDOWN=2, **faulty), status=1)
