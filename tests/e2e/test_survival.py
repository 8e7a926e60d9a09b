"""The trace outlives its program, and the program outlives trouble with its trace."""

import re
import signal
import time

import pytest

import harness
from harness import REAL_DRIVERS, TRACER, build, line_of, total

WAITS = ["finish", "event", "blocking_read", "polling", "callback"]
FLOOD = 3000000


def figures(report, name="tick"):
    return total(report["kernels"], name=name), total(report["kernels"], "total_ns", name=name)


def is_complete(report):
    return all(process["complete"] for process in report["processes"])


@pytest.mark.parametrize("wait, ending, number", [
    *((wait, "killed", signal.SIGKILL) for wait in WAITS),
    ("finish", "terminated", signal.SIGTERM),
    ("finish", "abort", signal.SIGABRT),
    ("finish", "segfault", signal.SIGSEGV),
])
def test_a_sudden_death_keeps_what_was_awaited_a_quarter_second_before(trace, wait, ending, number):
    run = trace("endings.c", wait, ending, 250000, status=-number)
    report = run.report()
    assert figures(report) == (100, 100000)
    assert not is_complete(report)
    shown = harness.clprof_report(run.folder)
    assert "did not end in order" in shown.stdout + shown.stderr


@pytest.mark.parametrize("wait, ending", [
    *((wait, ending) for wait in WAITS for ending in ("plain_exit", "posix_exit", "exec_vector")),
    *(("finish", ending) for ending in ("iso_exit", "quick", "exec_list", "thread_exit")),
])
def test_an_orderly_end_loses_nothing(trace, wait, ending):
    report = trace("endings.c", wait, ending, SIM_KERNEL_NS=20000).report()
    assert figures(report) == (100, 2000000)
    assert is_complete(report)


@pytest.mark.parametrize("driver", [*REAL_DRIVERS, "oclgrind"])
@pytest.mark.parametrize("wait, ending", [("callback", "plain_exit"), ("polling", "posix_exit"),
                                          ("event", "exec_vector"), ("blocking_read", "quick")])
def test_an_orderly_end_loses_nothing_on_real_drivers(trace, driver, wait, ending):
    report = trace("endings.c", wait, ending, driver=driver).report()
    assert figures(report)[0] == 100
    assert not any(report["lost"].values())


@pytest.mark.parametrize("ending, traces", [("exec_fails", 1), ("exec_again", 2)])
def test_recording_goes_on_after_exec(trace, ending, traces):
    run = trace("endings.c", "finish", ending)
    assert len(run.traces) == traces
    assert figures(run.report()) == (200, 200000)


@pytest.mark.parametrize("ending, runs", [("exec_fails_in_exit", 1), ("exec_races_with_exit", 50)])
def test_a_failed_exec_does_not_undo_an_exit(trace, ending, runs):
    for _ in range(runs):
        report = trace("endings.c", "finish", ending).report()
        assert is_complete(report) and report["warnings"] == []


def test_exit_does_not_wait_for_a_command_that_never_finishes(trace):
    report = trace("endings.c", "finish", "abandon").report()
    assert figures(report, "tock") == (1, 0)
    assert report["lost"]["unfinished"] == 1


def test_exit_does_not_wait_on_a_real_driver(trace, real_driver):
    report = trace("endings.c", "finish", "abandon", driver=real_driver).report()
    assert figures(report, "tock") == (1, 0)
    assert report["lost"]["unfinished"] == 1 and is_complete(report)


def test_a_hung_program_can_be_reported_and_shows_what_is_pending(tmp_path):
    process = harness.start([build("endings.c"), "finish", "hang"], tmp_path, harness.environment())
    try:
        deadline = time.monotonic() + 30
        while True:
            time.sleep(0.3)
            shown = harness.clprof_report(tmp_path, status=None).stdout
            if f"endings.c:{line_of('endings.c', 'hangs')}" in shown or time.monotonic() > deadline:
                break
        report = harness.report(tmp_path)
    finally:
        process.kill()
        harness.finish(process, -signal.SIGKILL)
    assert (figures(report), figures(report, "tock")) == ((100, 100000), (3, 0))
    assert report["lost"]["unfinished"] == 3 and not is_complete(report)
    for marker in ("stuck", "hangs"):
        assert f"endings.c:{line_of('endings.c', marker)}" in shown


def test_parent_and_child_each_have_only_their_own_commands(trace):
    run = trace("children.c", "forks", SIM_MODE="lazy")
    reports = {path.name: harness.report(path) for path in run.traces}
    parent = reports.pop("trace.bin")
    (name, child), = reports.items()
    assert name == f"trace.{child['processes'][0]['pid']}.bin"
    assert (figures(parent), figures(parent, "tock")) == ((100, 100000), (0, 0))
    assert (figures(child), figures(child, "tock")) == ((0, 0), (7, 7000))
    assert total(child["calls"], name="clCreateContext") == 0
    assert "main" in [frame["function"] for frame in child["call_paths"][0]["frames"]]


def test_children_that_make_no_call_leave_no_trace_and_harm_none(trace):
    run = trace("children.c", "idle_children", SIM_MODE="lazy")
    assert len(run.traces) == 1
    assert figures(run.report()) == (100, 100000)


def test_fork_while_another_thread_is_in_the_tracer(trace):
    run = trace("children.c", "forks_while_busy")
    report = run.report()
    assert len(run.traces) == 31
    assert figures(report, "tock") == (210, 210000)
    assert figures(report)[0] == total(run.sim["kernels"], name="tick")


@pytest.mark.parametrize("scenario", ["threads", "short_lived_objects"])
def test_20000_short_lives_cost_no_more_memory_than_a_few(trace, scenario):
    few, many = (trace("flood.c", scenario, count, SIM_MODE="virtual") for count in (200, 20000))
    assert int(many.stdout) - int(few.stdout) < 4 * 1024
    assert figures(many.report())[0] == 20000


@pytest.mark.parametrize("scenario, mode, timed", [
    ("no_wait", "virtual", FLOOD),
    ("no_wait", "lazy", 0),
    ("many_queues", "virtual", FLOOD),
    ("many_queues", "lazy", 0),
    ("behind_blocked", "virtual", FLOOD - 1),
])
def test_three_million_launches_without_a_wait(trace, scenario, mode, timed):
    bare, traced = (trace("flood.c", scenario, FLOOD, via=via, SIM_MODE=mode, SIM_STATS=None)
                    for via in ("bare", "preload"))
    report = traced.report()
    traced.traces[0].unlink()
    assert int(traced.stdout) - int(bare.stdout) < 64 * 1024
    assert figures(report) == (FLOOD, timed * 1000)
    assert sum(report["lost"].values()) == FLOOD - timed


def test_a_slow_device_gets_what_it_finishes_timed(trace):
    bare, traced = (trace("flood.c", "no_wait", FLOOD, via=via, SIM_KERNEL_NS=100000,
                          SIM_STATS=None) for via in ("bare", "preload"))
    report = traced.report()
    traced.traces[0].unlink()
    assert int(traced.stdout) - int(bare.stdout) < 64 * 1024
    assert figures(report)[0] == FLOOD
    assert report["lost"]["untimed"] > FLOOD // 2
    assert report["kernels"][0]["min_ns"] == report["kernels"][0]["max_ns"] == 100000


def on_bad_disk(**settings):
    return {"LD_PRELOAD": f"{TRACER}:{build('bad_disk.c', shared=True, opencl=False)}", **settings}


def check_one_line_and_same_result(run, cause):
    assert run.stdout == "result 0\n"
    assert re.fullmatch(f"clprof: .*{cause}.*\n", run.stderr)


@pytest.mark.parametrize("path, cause", [("file/folder/trace.bin", "Not a directory"),
                                         ("file/trace.bin", "Not a directory")])
def test_an_unwritable_path(tmp_path, path, cause):
    (tmp_path / "file").touch()
    check_one_line_and_same_result(
        harness.run(tmp_path, "ticks.c", 200000, 100, CLPROF_OUTPUT=path), cause)


def test_a_trace_whose_folder_is_removed(trace):
    run = trace("endings.c", "finish", "clean_up", CLPROF_OUTPUT="out/trace.bin")
    assert re.fullmatch("clprof: cannot write .*/trace.bin: it has been removed.*\n", run.stderr)


@pytest.mark.parametrize("free_bytes", [0, 300000])
def test_a_full_disk(trace, free_bytes):
    run = trace("ticks.c", 200000, 100, **on_bad_disk(DISK_BYTES=free_bytes))
    check_one_line_and_same_result(run, "No space left")
    if free_bytes:
        report = run.report()
        assert 0 < figures(report)[0] < 200000 and not is_complete(report)


def test_a_file_size_limit(trace):
    run = trace("prlimit", "--fsize=300000", build("ticks.c"), 200000, 100)
    check_one_line_and_same_result(run, "File too large")
    assert 0 < figures(run.report())[0] < 200000


@pytest.mark.parametrize("free_bytes", [0, 100000])
def test_a_file_system_that_hangs_for_good_does_not_hold_up_the_program(trace, free_bytes):
    run = trace("ticks.c", 1000000, 100, SIM_MODE="virtual",
                **on_bad_disk(DISK_BYTES=free_bytes, DISK_HANG_MS=120000))
    assert run.stdout == "result 0\n"
    assert [path.name for path in run.folder.glob("hang-*")] == ["hang-begun"]


def test_totals_are_exact_after_a_write_has_hung(trace):
    run = trace("ticks.c", 1500000, 100, **on_bad_disk(DISK_BYTES=100000, DISK_HANG_MS=1200))
    assert (run.folder / "hang-over").exists()
    assert figures(run.report()) == (1500000, 1500000 * 1000)


@pytest.mark.parametrize("budget, most_bytes", [(0, 50000), ("200K", 400000)])
def test_totals_are_exact_past_the_size_budget(trace, budget, most_bytes):
    run = trace("ticks.c", 300000, 100, CLPROF_MAX_SIZE=budget, SIM_MODE="virtual",
                SIM_KERNEL_NS="100/200/900")
    report = run.report()
    kernel, = report["kernels"]
    assert [kernel[key]
            for key in ("count", "total_ns", "min_ns", "max_ns")] == [300000, 120000000, 100, 900]
    assert total(report["calls"], name="clFinish") == 3000
    assert total(report["transfers"], "bytes", kind="read") == 4
    assert run.traces[0].stat().st_size < most_bytes


def test_a_window_of_commands(trace):
    # The first command is a fill, so the window holds the launches 4 to 7.
    report = trace("ticks.c", CLPROF_WINDOW="4-8",
                   SIM_KERNEL_NS="1/2/4/8/16/32/64/128/256/512").report()
    assert figures(report) == (4, 8 + 16 + 32 + 64)


def test_a_window_of_time(trace):
    # Ten launches at 0, 1 and 2 seconds.
    run = trace("ticks.c", 30, 10, 999999, CLPROF_WINDOW="0.9s-1.9s")
    assert figures(run.report()) == (10, 10000)
