"""The traced program cannot tell that the tracer is there."""

import re

import pytest

from harness import REAL_DRIVERS, TRACER, build, execute, line_of, need_command, total

CALLS = ("commands", "flushes", "finishes", "waits", "callbacks", "queues")


def ticks_of(run):
    kernels = run.report()["kernels"]
    return total(kernels, name="tick"), total(kernels, "total_ns", name="tick")


def with_and_without(trace, *command, via="preload", **options):
    bare, traced = trace(*command, via="bare", **options), trace(*command, via=via, **options)
    assert traced.stdout.splitlines() == bare.stdout.splitlines()
    assert traced.stderr == bare.stderr
    return bare, traced


@pytest.mark.parametrize("via", ["preload", "layer"])
def test_queries_and_errors_answer_alike(trace, via):
    bare, traced = with_and_without(trace, "queries.c", "strict", via=via)
    assert "stamp 1283: status -7" in bare.stdout and "stamp 1283: status 0" in bare.stdout
    assert traced.sim["bad_handles"] == bare.sim[
        "bad_handles"], "the tracer asked about a bad handle"
    launches = total(bare.sim["kernels"])
    assert ticks_of(traced) == (launches, launches * 1000)
    assert traced.sim["profiling_queues"] == traced.sim["queues"] - 2, "all but those on the device"


@pytest.mark.parametrize("driver", [*REAL_DRIVERS, "oclgrind"])
def test_queries_and_errors_answer_alike_on_real_drivers(trace, driver):
    _, traced = with_and_without(trace, "queries.c", driver=driver)
    assert ticks_of(traced)[0] == traced.stdout.count("stamp 1280") // 2 > 0


@pytest.mark.parametrize("scenario, launches, timed, settings", [
    ("across_threads", 12000, 12000, {}),
    ("released_at_once", 100, 100, {"SIM_MODE": "lazy"}),
    ("kept_long", 100, 100, {}),
    ("chained", 100, 100, {}),
    ("unflushed", 1, 1, {"SIM_NEEDS_FLUSH": 1}),
    ("gate_opens", 1, 1, {}),
    ("gate_fails", 1, 0, {}),
    ("callback_launches", 6, 6, {"SIM_CALLBACKS": "wait"}),
    ("driver_thread_launches", 6, 6, {}),
    ("queue_released_early", 2, 2, {"SIM_NEEDS_FLUSH": 1}),
    ("buffer_destructors", 1, 1, {}),
    ("out_of_order", 2, 2, {"SIM_MODE": "lazy"}),
    ("outlives_its_queue", 1000, 1000, {}),
])
@pytest.mark.parametrize("via", ["preload", "layer"])
def test_events_behave_as_before(trace, via, scenario, launches, timed, settings):
    bare, traced = with_and_without(trace, "events.c", scenario, via=via, **settings)
    sim = traced.sim
    assert [sim[name] for name in CALLS] == [bare.sim[name] for name in CALLS]
    assert sim["bad_handles"] == 0, "an event was released early"
    assert (sim["events"], sim["objects"]) == (sim["events_freed"], sim["objects_freed"])
    assert ticks_of(traced) == (launches, timed * 1000)


@pytest.mark.parametrize("scenario, launches", [
    ("across_threads", 12000), ("released_at_once", 100), ("kept_long", 100), ("gate_opens", 1),
    ("driver_thread_launches", 6), ("queue_released_early", 2), ("out_of_order", 2)])
def test_events_behave_as_before_on_a_real_driver(trace, scenario, launches, real_driver):
    report = with_and_without(trace, "events.c", scenario, driver=real_driver)[1].report()
    assert total(report["kernels"]) == launches
    assert not any(report["lost"].values())


@pytest.mark.parametrize("scenario", [
    "keeps_errno", "signals", "exit_handler", "small_stack", "main_leaves_first",
    "thread_leaves_commands", "cancelled", "closes_descriptors", "closes_streams_too",
    "reopens_stdin", "changes_folder"])
@pytest.mark.parametrize("unwind", ["fast", "libunwind"])
def test_habits_are_undisturbed_and_traced(trace, scenario, unwind):
    _, traced = with_and_without(trace, "habits.c", scenario, SIM_MODE="lazy", CLPROF_UNWIND=unwind)
    assert ticks_of(traced) == (100, 100000)
    assert traced.report()["processes"][0]["complete"]
    assert {path.read_bytes() for path in traced.folder.glob("file-*")} <= {b"mine\0"}


@pytest.mark.parametrize("scenario", ["thread_leaves_commands", "changes_folder"])
def test_habits_are_undisturbed_on_a_real_driver(trace, scenario, real_driver):
    _, traced = with_and_without(trace, "habits.c", scenario, driver=real_driver)
    assert ticks_of(traced)[0] == 100 and traced.report()["processes"][0]["complete"]


@pytest.mark.parametrize("scenario", ["closes_descriptors", "closes_streams_too", "reopens_stdin"])
def test_descriptors_are_safe_on_a_kernel_without_close_range(trace, scenario):
    old_kernel = build("old_kernel.c", shared=True, opencl=False)
    run = trace("habits.c", scenario, LD_PRELOAD=f"{TRACER}:{old_kernel}")
    assert (run.folder / "refused").exists()
    assert ticks_of(run) == (100, 100000)
    assert {path.read_bytes() for path in run.folder.glob("file-*")} <= {b"mine\0"}


def test_stacks_are_whole_after_descriptors_are_closed(trace):
    paths = trace("habits.c", "closes_descriptors").report()["call_paths"]
    names = [[frame["function"] for frame in row["frames"]] for row in paths]
    assert sorted(stack.count("new_stacks") for stack in names) == list(range(51))
    assert all("main" in stack for stack in names)


def test_errno_survives_a_failing_trace(trace):
    trace("habits.c", "keeps_errno", CLPROF_OUTPUT="/dev/null/trace.bin")


def test_signals_that_interrupt_the_tracer_lose_nothing(trace):
    assert ticks_of(trace("habits.c", "interrupted", SIM_MODE="virtual")) == (100000, 100000 * 1000)


def test_exit_from_a_signal_handler(trace):
    for _ in range(10):  # the signal lands somewhere else each time
        assert ticks_of(trace("habits.c", "exit_in_handler", status=7,
                              SIM_MODE="virtual"))[0] >= 100


def test_exceptions_and_pthread_exit_in_a_plugin(trace):
    run = trace(build("plugin_host.c", opencl=False),
                build("unwinding.cpp", "-fno-gnu-unique", shared=True))
    assert run.stdout.splitlines()[:-1] == ["caught from a callback", "destroyed by an exception",
                                            "caught thrown", "destroyed by pthread_exit"]
    assert ticks_of(run) == (4, 4000)


@pytest.mark.parametrize("via", ["preload", "layer"])
@pytest.mark.parametrize("unwind", ["fast", "libunwind"])
def test_stacks_stay_right_when_one_library_replaces_another(trace, via, unwind):
    plugins = [build("plugin.c", f"-DWORKER={name}", f"-DPADDING={padding}", shared=True)
               for name, padding in (("first", 200), ("other", 2000))]
    host = build("plugin_host.c", "-Wl,--no-as-needed")
    run = trace(host, *plugins, *plugins, *plugins, via=via, CLPROF_UNWIND=unwind)
    assert len(set(run.stdout.split()[2:])) == 1, "the plugins must share an address"
    paths = run.report()["call_paths"]
    for name in ("first", "other"):
        rows = [row for row in paths if row["frames"][-1]["function"] == name]
        assert total(rows) == 30
        for row in rows:
            assert [frame["function"]
                    for frame in row["frames"][-3:]] == ["main", "plugin_run", name]
            assert row["frames"][-3]["line"] == line_of("plugin_host.c", "run")


@pytest.mark.parametrize("arguments", [[], ["lists-devices"]], ids=["idle", "like-mpirun"])
def test_a_process_without_traced_calls_gets_no_file_thread_or_output(trace, arguments):
    run = trace("no_traced_call.c", *arguments)
    assert (run.stdout, run.stderr, list(run.folder.iterdir())) == ("1\n", "", [])


def test_the_library_depends_on_libc_alone():
    dynamic = execute([need_command("readelf"), "--dynamic", TRACER]).stdout
    needed = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]
