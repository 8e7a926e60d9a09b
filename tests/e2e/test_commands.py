"""What the tracer records: counts, bytes, nanoseconds, callers and lines, all exact."""

from collections import Counter, namedtuple

import pytest

from harness import line_of, total
from timed import with_timers

Expected = namedtuple("Expected", "function kind bytes line")
TRANSFERS = ("write", "read", "copy", "fill", "map", "unmap", "migrate")
TIMES = {"SIM_TRANSFER_NS": 5000, "SIM_KERNEL_NS": "tick=700,tock=30"}
NONE_LOST = {"records": 0, "invalid_times": 0, "unfinished": 0, "untimed": 0}


def expected_of(run):
    rows = (line.split() for line in run.stdout.splitlines())
    return [Expected(function, kind, int(size), int(line)) for function, kind, size, line in rows]


def duration_of(command):
    if command.kind == "tick":
        return 700
    moves = command.kind not in ("unmap", "native") and command.function != "clEnqueueSVMMigrateMem"
    return 5000 + (command.bytes if moves else 0)


def kernel_figures(report):
    return {
        name: (total(report["kernels"], name=name), total(report["kernels"], "total_ns", name=name))
        for name in {row["name"]
                     for row in report["kernels"]}
    }


@pytest.fixture(scope="module", params=["preload", "layer"])
def every(request, trace):
    run = trace("every_command.c", via=request.param, **TIMES)
    return expected_of(run), run.report(), run.sim


def check_counts_and_bytes(expected, report):
    for function, count in Counter(command.function for command in expected).items():
        assert total(report["calls"], name=function) == count, function
    for kind in TRANSFERS:
        sizes = [command.bytes for command in expected if command.kind == kind]
        assert total(report["transfers"], kind=kind) == len(sizes), kind
        assert total(report["transfers"], "bytes", kind=kind) == sum(sizes), kind


def test_every_enqueue_is_counted_with_its_bytes(every):
    expected, report, sim = every
    assert len(expected) == sim["commands"] == 50
    check_counts_and_bytes(expected, report)


def test_every_command_has_its_time_at_its_line(every):
    expected, report, _ = every
    at_line = {row["frames"][-1]["line"]: row for row in report["call_paths"]}
    for command in expected:
        if command.kind in ("marker", "other"):
            continue
        row = at_line[command.line]
        assert (row["count"], row["total_ns"]) == (1, duration_of(command)), command
        assert command.kind in (row["name"], "native"), command
        assert row["frames"][-1]["file"].endswith("every_command.c")
        assert row["frames"][-2]["function"] == "main"


def test_nothing_is_lost_or_leaked(every):
    _, report, sim = every
    assert NONE_LOST.items() <= report["lost"].items()
    assert report["memory"]["leaked_bytes"] == 0
    assert (sim["events"], sim["objects"], sim["bad_handles"]) == (
        sim["events_freed"], sim["objects_freed"], 0)


def test_work_sizes_are_recorded(every):
    sizes = [size for row in every[1]["kernels"] if row["name"] == "tick" for size in row["sizes"]]
    assert total(sizes, **{"global": [32, 6], "local": [8, 2]}) == 1


def test_every_enqueue_on_a_real_driver(trace, real_driver):
    run = trace("every_command.c", "pocl", driver=real_driver)
    check_counts_and_bytes(expected_of(run), run.report())


@pytest.mark.parametrize("scenario, kernels", [
    ("kernel_origins", {"tick": (1, 700), "tock": (2, 60)}),
    ("reused_handles", {"tick": (5, 3500), "tock": (5, 150)}),
    ("program_origins", {"loaded": (1, 10), "lowered": (1, 20), "linked": (1, 30),
                         "fixed": (1, 1000)}),
    ("empty_launches", {"tick": (2, 1400)}),
])
def test_launches_belong_to_the_right_kernel(trace, scenario, kernels):
    assert kernel_figures(trace("objects.c", scenario, **TIMES).report()) == kernels


def test_a_reused_buffer_handle_has_its_new_size(trace):
    report = trace("objects.c", "reused_handles").report()
    assert total(report["transfers"], "bytes", kind="migrate") == 5500


def test_a_rebuilt_program_gives_another_kernel(trace):
    run = trace("objects.c", "rebuild")
    assert sorted((row["count"], row["total_ns"]) for row in run.report()["kernels"]) == [
        (1, 1000), (2, 14000)]
    assert "SIM_NS=7000" in run.text()


def test_names_that_are_cut_stay_apart_and_the_same_in_each_run(trace):
    one, other = (trace(with_timers("long_names.c")).report() for _ in range(2))
    assert sorted(row["count"] for row in one["kernels"]) == [1, 2]
    assert len(one["regions"]) == 2
    assert [row["name"] for row in one["kernels"]] == [row["name"] for row in other["kernels"]]
    assert {len(row["name"]) for row in one["kernels"]} == {8192}


def test_callers_of_one_launch_are_told_apart(trace):
    paths = trace("objects.c", "callers").report()["call_paths"]
    found = {tuple((frame["function"], frame["line"]) for frame in row["frames"][-2:]):
             (row["count"], row["total_ns"]) for row in paths}

    def path(function, marker):
        return (function, line_of("objects.c", marker)), ("step", line_of("objects.c", "step"))

    assert found == {path("ocean", "ocean"): (50, 50000), path("air", "air"): (10, 10000),
                     path("air", "air-again"): (10, 10000)}


@pytest.mark.parametrize("depth, kept", [(None, 31), (5, 5), (0, 0)])
def test_stack_depth_keeps_the_innermost_frames(trace, depth, kept):
    report = trace("objects.c", "deep_stack", CLPROF_STACK_DEPTH=depth).report()
    frames = [frame for row in report["call_paths"] for frame in row["frames"]]
    assert sum((frame["function"] or "").startswith("descend") for frame in frames) == kept
    assert total(report["kernels"], "total_ns") == 1000


def test_peak_memory_and_leaks(trace):
    memory = trace("objects.c", "memory").report()["memory"]
    assert memory["peak_bytes"] == 4096 + 1000000 + 20000 + 300 + 4000
    assert memory["leaked_bytes"] == 777 + 55
    assert {leak["frames"][-1]["line"]: leak["bytes"] for leak in memory["leaks"]} == {
        line_of("objects.c", "leaked-buffer"): 777, line_of("objects.c", "leaked-svm"): 55}


@pytest.mark.parametrize("via", ["preload", "layer"])
def test_host_calls_are_counted_and_timed(trace, via):
    run = trace("objects.c", "host_calls", via=via, SIM_BUILD_NS=2e7, SIM_RELEASE_NS=3e7)
    report = run.report()
    calls = report["calls"]
    counted = {
        row["name"]: (total(calls, name=row["name"]), total(calls, "errors", name=row["name"]))
        for row in calls
    }
    once = """clGetPlatformIDs clGetDeviceIDs clCreateContext clCreateCommandQueue clBuildProgram
        clCreateProgramWithSource clCreateKernel clEnqueueNDRangeKernel clFlush clWaitForEvents
        clReleaseEvent clFinish clReleaseKernel clReleaseMemObject clReleaseProgram
        clReleaseCommandQueue clReleaseContext""".split()
    assert counted == {**dict.fromkeys(once, (1, 0)), "clGetMemObjectInfo": (7, 0),
                       "clSetKernelArg": (4, 3), "clEnqueueTask": (2, 2), "clCreateBuffer": (2, 1)}
    assert total(calls, "total_ns", name="clBuildProgram") >= 0.999 * 2e7
    assert total(calls, "total_ns", name="clReleaseContext") >= 0.999 * 3e7
    assert total(calls, "total_ns") <= report["processes"][0]["wall_ns"]
    assert total(report["kernels"]) == 1


def test_thread_and_device_are_named(trace):
    text = trace("objects.c", "named_thread", SIM_DEVICE_TYPE="cpu").text()
    assert "pump" in text
    assert "Simulated device 0" in text and "CPU" in text


def test_driver_kernel_memory_and_cpu_time_are_recorded(trace):
    report = trace("objects.c", "hungry_kernel").report()
    (device,), (kernel,), (process,) = report["devices"], report["kernels"], report["processes"]
    assert (device["type"], device["driver"], device["compute_units"]) == ("GPU", "1.0", 16)
    assert [kernel[key] for key in ("local_bytes", "private_bytes", "preferred_multiple")] == [
        768, 48, 32]
    assert 0.19e9 < process["user_ns"] + process["system_ns"] < 0.5e9  # it spins for 0.2 s


def test_host_only_forces_no_profiling_and_adds_no_event(trace):
    run = trace("ticks.c", CLPROF_DEVICE=0)
    report = run.report()
    assert run.sim == {**trace("ticks.c", via="bare").sim, "pid": run.sim["pid"]}
    assert kernel_figures(report) == {"tick": (10, 0)}
    assert total(report["kernels"], "untimed") == 10


@pytest.mark.parametrize("fault", ["backwards", "zero", "missing", "unfilled", "huge", "fail"])
@pytest.mark.parametrize("max_size", [None, 0], ids=["timeline", "totals"])
def test_bad_stamps_and_failures_are_counted_and_kept_out_of_the_times(trace, fault, max_size):
    report = trace("ticks.c", 100, SIM_FAULT=fault, SIM_FAULT_EVERY=4,
                   CLPROF_MAX_SIZE=max_size).report()
    assert kernel_figures(report) == {"tick": (100, 75000)}
    assert report["lost"]["failed" if fault == "fail" else "invalid_times"] == 25
    assert report["kernels"][0]["min_ns"] == report["kernels"][0]["max_ns"] == 1000


def test_a_duration_of_zero_is_a_time(trace):
    report = trace("ticks.c", SIM_KERNEL_NS=0).report()
    assert kernel_figures(report) == {"tick": (10, 0)}
    assert NONE_LOST.items() <= report["lost"].items()


@pytest.mark.parametrize("clock", [{"SIM_CLOCK_OFFSET_NS": 1.7e18}, {"SIM_CLOCK_OFFSET_NS": -1e9},
                                   {"SIM_CLOCK_DRIFT_PPM": 500}], ids=str)
def test_the_device_clock_does_not_bend_durations(trace, clock):
    assert kernel_figures(trace("ticks.c", 100, 10, **clock).report()) == {"tick": (100, 100000)}
