"""Reading events flushes nothing, and a driver that blocks meanwhile costs the trace nothing."""

import signal

import pytest

from harness import line_of, total

KILLED = -signal.SIGKILL
ORDERS = pytest.mark.parametrize("order", [[], ["out-of-order"]], ids=["in-order", "out-of-order"])
FAULTS = pytest.mark.parametrize("fault, outcome", [("fail", "failed"),
                                                    ("missing", "invalid_times")])


def lost(report):
    return {cause: count for cause, count in report["lost"].items() if count}


def test_the_simulated_status_query_flushes(trace):
    run = trace("events.c", "unflushed", via="bare", SIM_NEEDS_FLUSH=1, SIM_STATUS_FLUSHES=1)
    assert run.sim["flushes"] == 1


@ORDERS
@pytest.mark.parametrize("budget", [None, 5])
def test_no_unfinished_command_is_asked_for_its_status(trace, order, budget):
    run = trace("polling.c", "runs_ahead", *order, SIM_NEEDS_FLUSH=1, SIM_STATUS_FLUSHES=1,
                CLPROF_OVERHEAD=budget)
    assert run.sim["flushes"] == 0
    assert total(run.report()["kernels"]) == 10000
    assert lost(run.report()).keys() <= ({"untimed"} if budget else set())


@FAULTS
@pytest.mark.parametrize("scenario, known, pending", [
    ("finish", 100, 0), ("wait_for_last", 100, 0), ("poll_last", 100, 0), ("blocking_read", 100, 0),
    ("later_command", 100, 100), ("released_queue", 100, 0),
    ("finish out-of-order", 100, 0), ("wait_for_last out-of-order", 1, 99),
    ("released_queue out-of-order", 100, 0),
])
def test_commands_without_stamps_are_recorded_once_known_to_be_over(trace, scenario, known, pending,
                                                                    fault, outcome):
    report = trace("polling.c", *scenario.split(), status=KILLED, SIM_FAULT=f"odd={fault}").report()
    assert (report["lost"][outcome], report["lost"]["unfinished"]) == (known, pending)


@FAULTS
@ORDERS
def test_commands_without_stamps_are_recorded_at_exit(trace, order, fault, outcome):
    run = trace("polling.c", "exits", *order, SIM_FAULT=f"odd={fault}")
    assert lost(run.report()) == {outcome: 100}


def test_failures_do_not_fill_the_list_of_a_queue_that_is_never_waited_for(trace):
    run = trace("flood.c", "no_wait", 400000, SIM_MODE="virtual", SIM_FAULT="fail",
                SIM_FAULT_EVERY=4)
    assert lost(run.report()) == {"failed": 100000}


@pytest.mark.parametrize("scenario, blocks, ticks, status", [
    ("hangs", "queue", 100, KILLED), ("hangs_beside_another_queue", "any", 200, KILLED),
    ("waits_beside_a_hang", "queue", 100, KILLED), ("exits_beside_a_hang", "queue", 100, 0),
])
def test_a_release_that_blocks_for_good_loses_nothing(trace, scenario, blocks, ticks, status):
    run = trace("polling.c", scenario, status=status, SIM_RELEASE_BLOCKS=blocks, SIM_KERNEL_NS=2e6)
    report = run.report()
    assert total(report["kernels"], "total_ns", name="tick") == ticks * 2000000
    assert lost(report) == {"unfinished": 2}
    assert report["processes"][0]["complete"] == (status == 0)
    if status:
        assert f"polling.c:{line_of('polling.c', 'hangs')}" in run.text("--table", "unfinished")


def test_released_queues_cost_no_memory(trace):
    def peak_kb(count, via):
        return int(trace("flood.c", "tasks", count, via=via, SIM_FRESH_HANDLES=1,
                         SIM_MODE="virtual").stdout)

    few, many = (peak_kb(count, "preload") - peak_kb(count, "bare") for count in (100000, 200000))
    assert many - few < 8 * 1024  # a queue takes over 300 bytes
