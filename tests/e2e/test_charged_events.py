"""clprof_charge_event and its queries, with and without the tracer."""

import re

import pytest

from timed import with_timers


@pytest.mark.parametrize("via, hidden", [("bare", []), ("preload", []), ("preload", ["hidden"]),
                                         ("layer", ["hidden"])])
def test_events_are_charged_to_names(trace, via, hidden):
    run = trace(with_timers("regions_events.c"), *hidden, via=via, SIM_KERNEL_NS="100/200/600")
    lines = run.stdout.splitlines()
    assert lines[:4] == ["unknown 0 0 0 0 0 0", "track 300 90000 100 600 0 0", "reset 0 0 0 0 1 0",
                         "reset 0 0 0 0 0 0"]
    assert re.fullmatch(r" +1 +0 +(0\.000000[126]00 +){4}unwaited", lines[5])
    assert lines[6:] == ["failing 0 0 0 0 1 0", "failing 0 0 0 0 0 1"] and run.stderr == ""
    assert run.sim["bad_handles"] == 0
    if via == "bare":
        assert run.sim["events"] == run.sim["events_freed"]
    else:
        called = {row["name"] for row in run.report()["calls"]}
        assert not called & {"clGetEventInfo", "clWaitForEvents", "clRetainEvent"}


def test_events_without_times_say_why(trace):
    run = trace(with_timers("regions_events.c"), "no profiling", via="bare")
    assert "track 0 0 0 0 0 300" in run.stdout
    assert run.stderr.count('"track" has no times; was its queue made with CL_QUEUE_PROF') == 1


@pytest.mark.parametrize("via", ["bare", "preload"])
@pytest.mark.parametrize("fault, figures", [("none", "50 50000 1000 1000 0 0"),
                                            ("fail", "0 0 0 0 0 50"), ("missing", "0 0 0 0 0 50")])
def test_charges_and_queries_flush_nothing(trace, via, fault, figures):
    run = trace(with_timers("regions_events.c"), "steps", via=via, SIM_NEEDS_FLUSH=1,
                SIM_STATUS_FLUSHES=1, SIM_FAULT=fault, SIM_FAULT_EVERY=2)
    assert (run.stdout, run.sim["flushes"]) == (f"odd {figures}\n", 0)
