"""The program's callbacks run in the middle of traced calls."""

import signal

import pytest

from harness import total

ON_THREAD = {"SIM_BUILDS": "thread", "SIM_BUILD_NS": 2e7}
IN_WAIT = {"SIM_CALLBACKS": "wait", "SIM_MODE": "lazy"}


@pytest.mark.parametrize("scenario, settings", [
    *((f"{step}_releases", settings) for step in ("build", "compile", "link")
      for settings in ({}, ON_THREAD)),
    ("wait_releases", IN_WAIT), ("read_releases", IN_WAIT),
])
def test_a_released_handle_is_neither_used_nor_kept(trace, scenario, settings):
    sim = trace("callbacks.c", scenario, **settings).sim
    assert (sim["bad_handles"], sim["objects"], sim["events"]) == (
        0, sim["objects_freed"], sim["events_freed"])


def test_a_read_keeps_its_image_when_that_is_released_meanwhile(trace):
    run = trace("callbacks.c", "read_releases", **IN_WAIT)
    assert total(run.report()["transfers"], "bytes", kind="read") == 1024
    assert "callbacks.c" in run.text("--table", "buffers")


def test_a_linked_program_keeps_the_source_of_a_released_input(trace):
    assert "x[get_global_id(0)]" in trace("callbacks.c", "link_releases_input").text(
        "--show-kernel", "tick")


@pytest.mark.parametrize("scenario, blocked", [
    ("callback_hangs", ["clBuildProgram"]),
    ("callback_blocks", ["clBuildProgram", "clWaitForEvents"]),
    ("callback_jumps_out", []),
])
def test_a_thread_is_blocked_in_each_call_that_it_has_not_left(trace, scenario, blocked):
    process, = trace("callbacks.c", scenario, status=-signal.SIGALRM).report()["processes"]
    assert sorted(row["name"] for row in process["blocked"]) == blocked
