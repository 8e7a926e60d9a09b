"""CLPROF_OVERHEAD. What it does to a run's time is measured by tests/bench/budget.py."""

import pytest

from harness import total

TICKS = 30000
GPU = {"SIM_MODE": "virtual", "SIM_LAUNCH_COST_NS": 10400, "SIM_EVENT_COST_NS": 7700}


def kernel(rows, name):
    found, = (row for row in rows if row["name"] == name)
    return found


@pytest.mark.parametrize("size", [None, 0], ids=["timeline", "totals"])
@pytest.mark.parametrize("pattern", ["1000/9000", "1000/1000/1000/1000/21000"])
def test_short_launches_are_sampled_and_all_else_is_exact(trace, pattern, size):
    run = trace("mixed_lengths.c", TICKS, CLPROF_OVERHEAD=5, CLPROF_MAX_SIZE=size,
                SIM_KERNEL_NS=f"tick={pattern},tock=2e7", **GPU)
    report = run.report()
    tick, tock = kernel(report["kernels"], "tick"), kernel(report["kernels"], "tock")
    assert (tock["count"], tock["untimed"], tock["total_ns"]) == (30, 0, 30 * 20000000)
    assert tick["count"] == total(report["call_paths"], name="tick") == TICKS
    assert tick["untimed"] == TICKS - kernel(run.sim["kernels"], "tick")["with_event"]
    assert tick["untimed"] == report["lost"]["untimed"] > 0
    # Twice the interval is over five standard errors. A fixed stride would be far outside.
    assert abs(tick["total_ns"] - TICKS * 5000) <= 2 * tick["total_error_ns"] < TICKS * 4000


@pytest.mark.parametrize("size", [None, 0], ids=["timeline", "totals"])
def test_a_change_of_pace_does_not_bend_the_estimate(trace, size):
    run = trace("two_rates.c", CLPROF_OVERHEAD=5, CLPROF_MAX_SIZE=size,
                **{**GPU, "SIM_MODE": "real"})
    (tick,), true_ns = run.report()["kernels"], 3000 * 100000 + 30000 * 5000
    assert tick["untimed"] > 0
    assert abs(tick["total_ns"] - true_ns) <= 2 * tick["total_error_ns"] < true_ns


def test_a_burst_without_a_wait_is_sampled_from_its_start(trace):
    run = trace("ticks.c", 2000, CLPROF_OVERHEAD=5, **GPU)
    assert run.report()["lost"]["untimed"] > 1500


def test_nothing_is_sampled_by_default(trace):
    assert trace("mixed_lengths.c", 3000, **GPU).report()["lost"]["untimed"] == 0


def test_sparse_launches_are_all_timed(trace):
    run = trace("ticks.c", 100, 1, 2000, CLPROF_OVERHEAD=5, **GPU)
    assert run.report()["lost"]["untimed"] == 0
