"""Numbers stay right, and memory bounded, in programs with many queues, events and threads."""

import shutil

import pytest

import harness
from harness import LINK_TIMERS, build, line_of, need_command, total

LIBRARIES = [*LINK_TIMERS, "-lm"]


@pytest.fixture
def scenario(trace):
    return lambda name, **settings: trace(build("long_runs.c", *LIBRARIES), name, **settings)


def test_polling_many_events_in_turn_is_a_wait(scenario):
    report = scenario("polls_many_events", SIM_KERNEL_NS=5e8).report()
    assert 2.5e8 < total(report["waits"], "total_ns") < report["processes"][0]["wall_ns"]


def test_idle_queues_leave_their_room_to_busy_ones(scenario):
    report = scenario("uses_many_queues_once", SIM_KERNEL_NS=1000).report()
    assert not any(report["lost"].values())
    assert total(report["kernels"], "total_ns") == 14000 * 1000


def test_a_pause_ends_when_another_thread_resumes(scenario):
    process, = scenario("pauses_and_resumes_on_two_threads").report()["processes"]
    assert 0 < process["paused_ns"] < process["wall_ns"] - 1e9


def test_maps_that_stay_open_go_with_their_buffer(scenario):
    grown_kb = int(scenario("maps_without_unmapping", SIM_MODE="fast", CLPROF_MAX_SIZE=0).stdout)
    assert grown_kb < 3000


@pytest.mark.parametrize("overhead", [None, 1])
def test_no_floating_point_trap_is_raised(scenario, overhead):
    run = scenario("traps_arithmetic", CLPROF_OVERHEAD=overhead)
    assert total(run.report()["kernels"]) == 20000


@pytest.mark.parametrize("starter", [[], ["ld.so"], ["valgrind", "-q"]])
def test_files_are_found_however_the_program_was_started(tmp_path, starter):
    library = build("changes_folder.c", "-DLIBRARY", shared=True)
    program = build("changes_folder.c", f"-L{library.parent}", "-lchanges_folder")
    for binary in (library, program):
        shutil.copy(binary, tmp_path)
    command = [*map(need_command, starter[:1]), *starter[1:], "./changes_folder"]
    harness.execute(command, tmp_path, harness.environment(LD_LIBRARY_PATH="."))
    frames = harness.report(tmp_path / "trace.bin")["call_paths"][0]["frames"]
    assert [frame["line"] for frame in frames[-2:]] == [
        line_of("changes_folder.c", "program"), line_of("changes_folder.c", "library")]
