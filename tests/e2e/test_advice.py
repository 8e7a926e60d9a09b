"""Each rule of the advice has a program that trips it and a mended twin that does not."""

import os

import pytest
from harness import PROGRAMS, PYTHON, build, line_of, need_command, need_module

# Repeats, and the simulated driver's settings.
CASES = {
    "starved-device": (30, {"SIM_KERNEL_NS": "grind=2e7"}),
    "wait-per-launch": (300, {"SIM_KERNEL_NS": "tick=2e5", "SIM_LATENCY_NS": 100000}),
    "blocking-transfer": (10, {"SIM_KERNEL_NS": "grind=1e7"}),
    "small-transfers": (10, {"SIM_TRANSFER_NS": 100000}),
    "short-kernel": (5000, {"SIM_ITEM_NS": 1000, "SIM_LAUNCH_COST_NS": 60000}),
    "compiling": (6, {"SIM_BUILD_NS": 5000000}),
    "round-trip": (5, {}),
    "slow-kernel": (3, {"SIM_KERNEL_NS": "stride=1e8,tick=4e6"}),
    "buffer-churn": (2000, {}),
    "leak": (5, {}),
    "work-group": (10, {"SIM_KERNEL_NS": "grind=1e7"}),
}


def findings(run, rule):
    return [finding for finding in run.report()["advice"] if finding["rule"] == rule]


def advised(trace, rule, twin, **more):
    repeats, settings = CASES[rule]
    return trace("advice.c", rule, twin, repeats, **{**settings, **more})


@pytest.mark.parametrize("rule", CASES)
def test_the_habit_is_found_at_its_line(trace, rule):
    run = advised(trace, rule, "tripped")
    advice = run.report()["advice"]
    [finding] = [finding for finding in advice if finding["rule"] == rule]
    assert finding["frames"][-1]["line"] == line_of("advice.c", rule)
    assert (finding["saving_ns"] > 0) == (rule != "leak")
    assert finding["text"] in " ".join(run.text().split())
    savings = [finding["saving_ns"] for finding in advice]
    assert savings == sorted(savings, reverse=True)


@pytest.mark.parametrize("rule", CASES)
def test_the_mended_twin_is_left_alone(trace, rule):
    assert findings(advised(trace, rule, "mended"), rule) == []


def test_a_well_written_program_gets_no_advice(trace):
    run = trace("advice.c", "well-written", "mended", 20, SIM_KERNEL_NS="grind=1e7")
    assert run.report()["advice"] == []
    assert "start with grind" in run.text()


@pytest.mark.parametrize("twin", ["tripped", "mended"])
def test_a_small_blocking_read_is_a_wait(trace, twin):
    repeats, settings = CASES["wait-per-launch"]
    run = trace("advice.c", "read-per-launch", twin, repeats, **settings)
    lines = [finding["frames"][-1]["line"] for finding in findings(run, "wait-per-launch")]
    assert lines == ([line_of("advice.c", "read")] if twin == "tripped" else [])


def test_a_stream_of_frames_is_no_round_trip(trace):
    assert findings(trace("advice.c", "stream", "mended", 8), "round-trip") == []


def test_opencvs_silent_fallback_is_named(trace, real_driver):
    need_module("cv2")
    run = trace(PYTHON, PROGRAMS / "advice_opencv.py", OPENCV_OPENCL_DEVICE=":CPU:",
                driver=real_driver, OPENCV_OPENCL_CACHE_ENABLE=0)
    [finding] = findings(run, "round-trip")
    assert "cv::medianBlur" in finding["text"]
    lines = [frame["line"] for frame in finding["frames"] if frame["function"] == "<module>"]
    assert lines == [line_of("advice_opencv.py", "fallback")]


def test_a_saving_is_made_once_or_in_each_iteration(trace):
    [finding] = findings(advised(trace, "work-group", "tripped"), "work-group")
    assert finding["saving_ns"] == 10 * 10**7 * 29 // 32
    assert finding["per_iteration_ns"] == 10**7 * 29 // 32

    run = trace("advice.c", "well-written", "mended", 5, SIM_STALL_NS="grind=2e8")
    [finding] = findings(run, "compiling")
    assert finding["saving_ns"] == pytest.approx(2e8, rel=0.2)
    assert finding["per_iteration_ns"] == 0


def test_overlap_gains_nothing_on_a_cpu_device_with_one_core(trace):
    repeats, settings = CASES["blocking-transfer"]
    core = min(os.sched_getaffinity(0))
    run = trace(need_command("taskset"), "-c", core, build("advice.c"), "blocking-transfer",
                "tripped", repeats, SIM_DEVICE_TYPE="cpu", **settings)
    assert findings(run, "blocking-transfer") == []


@pytest.mark.parametrize("twin", ["tripped", "mended"])
@pytest.mark.parametrize("call", ["barrier", "allreduce"])
def test_rank_imbalance(trace, twin, call):
    program = build("advice_ranks.c", compiler="mpicc.mpich", opencl=False)
    run = trace(need_command("mpirun.mpich"), "-n", 2, program, twin, call)
    found = findings(run, "rank-imbalance")
    if twin == "mended":
        assert found == []
        return
    [finding] = found
    assert finding["frames"][-1]["line"] == line_of("advice_ranks.c", call)
    assert "rank 1" in finding["text"]
    early, late = (rank["mpi_ns"] for rank in run.report()["ranks"])
    assert finding["saving_ns"] == pytest.approx((early - late) / 2, rel=0.05)


@pytest.mark.parametrize("passes, count", [(4, 1), (2, 0)])
def test_few_work_items_make_a_kernel_slow_from_three_passes(trace, passes, count):
    pass_ns = (4 << 22) // 20  # the buffer, at a GPU's 20 bytes a nanosecond
    run = advised(trace, "slow-kernel", "tripped", SIM_KERNEL_NS=f"stride={passes * pass_ns}")
    assert len(findings(run, "slow-kernel")) == count
