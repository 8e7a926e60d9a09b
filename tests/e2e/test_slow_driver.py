"""A call of the driver takes long, on the poller's thread or on the program's."""

import signal

import pytest

from harness import total


def test_no_launch_goes_untimed_while_the_poller_empties_a_full_list(trace):
    report = trace("slow_driver.c", "poller_empties_a_full_list", SIM_MODE="virtual").report()
    assert total(report["kernels"]) == 65537
    assert not any(report["lost"].values())


def test_a_stuck_poller_is_waited_for_once_and_that_is_in_the_cost(trace):
    report = trace("slow_driver.c", "poller_is_stuck", SIM_MODE="virtual").report()
    assert total(report["kernels"]) == 100001
    assert report["lost"]["untimed"] == 100001 - 65536
    assert report["processes"][0]["overhead_ns"] > 1.5e9


def test_checkpoints_go_on_while_the_poller_is_stuck(trace):
    report = trace("slow_driver.c", "hangs_with_the_poller_stuck", status=-signal.SIGALRM).report()
    assert (total(report["kernels"], "total_ns"), report["lost"]["unfinished"]) == (100000, 1)
    assert [row["name"] for row in report["processes"][0]["blocked"]] == ["clWaitForEvents"]


def test_long_reads_are_in_the_cost(trace):
    run = trace("slow_driver.c", "reading_is_slow", SIM_MODE="lazy")
    assert run.report()["processes"][0]["overhead_ns"] > int(run.stdout) / 2 > 0


@pytest.mark.parametrize("scenario", ["one_launch_is_preempted", "an_early_launch_is_preempted",
                                      "all_early_launches_are_preempted"])
def test_preempted_launches_leave_long_kernels_timed(trace, scenario):
    run = trace("slow_driver.c", scenario, SIM_MODE="virtual", SIM_KERNEL_NS=1e7, CLPROF_OVERHEAD=5)
    assert total(run.report()["kernels"], "total_ns") == 200 * 10000000
    assert run.report()["lost"]["untimed"] == 0
