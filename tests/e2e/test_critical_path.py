"""The critical path and --what-if, from the tracer to each output."""

import json

import pytest

from harness import ROOT, clprof_report, line_of, report, total
from pages import make_page, page_data

MS = 10**6
TICKS_NS, TOCK_NS = 5 * 80 * MS, 150 * MS
SETTINGS = {"SIM_KERNEL_NS": f"tick={80 * MS},tock={TOCK_NS}"}
SCENARIOS = ["across_queues", "out_of_order", "barriers", "user_events", "polls", "joined_thread"]


def on_path(document, name):
    return total(document["critical_path"], "total_ns", kind="kernel", name=name)


def gain_ns(run, *changes):
    answer = run.report(*(f"--what-if={change}" for change in changes))["what_if"]
    assert total(answer["critical_path"], "total_ns") == answer["predicted_ns"]
    return answer["measured_ns"] - answer["predicted_ns"]


def check_that_only_ticks_matter(run):
    document = run.report()
    assert total(document["critical_path"], "total_ns") == document["processes"][0]["wall_ns"]
    assert (on_path(document, "tick"), on_path(document, "tock")) == (
        pytest.approx(TICKS_NS, rel=0.01), 0)
    assert "critical_path_caveats" not in document
    assert gain_ns(run, "kernel:tock=0") == 0
    assert gain_ns(run, "kernel:tick=0.5") == pytest.approx(TICKS_NS / 2, rel=0.1)
    assert gain_ns(run, "kernel:tick=0.1") < gain_ns(run, "kernel:tick=0.1", "kernel:tock=0")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_path_follows_each_kind_of_dependency(trace, scenario):
    check_that_only_ticks_matter(trace("dependencies.c", scenario, **SETTINGS))


def test_samples_show_that_a_thread_waits_for_a_callback(trace):
    check_that_only_ticks_matter(
        trace("dependencies.c", "woken_by_callbacks", CLPROF_HOST_RATE=500, **SETTINGS))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_on_a_real_driver_the_path_adds_up_and_every_event_is_known(trace, real_driver, scenario):
    if scenario == "barriers" and real_driver.startswith("pocl"):
        scenario = "out_of_order"  # PoCL ends the program at clEnqueueWaitForEvents
    document = trace("dependencies.c", scenario, driver=real_driver).report()
    assert total(document["critical_path"], "total_ns") == document["processes"][0]["wall_ns"]
    assert "dependencies" not in str(document.get("critical_path_caveats"))


@pytest.fixture(scope="module")
def run(trace):
    return trace("dependencies.c", "out_of_order", **SETTINGS)


def test_a_wait_is_not_blamed_on_what_merely_ran_meanwhile(run):
    line = line_of("dependencies.c", "wait")
    assert {row["name"] for row in run.report()["waits"]
            if row["frames"][-1]["line"] == line} == {"tick"}


def test_the_first_screen_ranks_by_the_path_where_work_overlaps(run, trace, tmp_path):
    screen = " ".join(run.text("--brief").split())
    assert "CRITICAL PATH" in screen
    assert "tock takes 150 ms, but is off the critical path" in screen
    clprof_report("--format", "json", "-o", tmp_path / "run.json", run.folder)
    stored = " ".join(clprof_report("--brief", tmp_path / "run.json").stdout.split())
    assert stored.split("KERNELS")[0] == screen.split("KERNELS")[0] and "off the critical" in stored

    plain = trace("dependencies.c", "out_of_order", SIM_KERNEL_NS=f"tick={80 * MS}")
    assert "CRITICAL PATH" not in plain.text("--brief") and "on path" not in plain.text()
    assert "CRITICAL PATH" in plain.text()


def test_what_if_says_what_limits_the_run_then(run):
    text = run.text("--what-if", " Kernel : tick = 0.1 ")
    assert "The run would take" in text and "WHERE THE TIME WENT" not in text
    assert text.split("CRITICAL PATH THEN")[1].splitlines()[2].split()[:2] == ["kernel", "tock"]


@pytest.mark.parametrize("change, cause", [
    ("kernel:flux=0.5", "matches no kernel"),
    ("transfer:upload=0", "the kinds are write, read"),
    ("host:prepare=0", "CLPROF_HOST_RATE"),
    ("region:ocean=0", "matches no region"),
    ("wait:nowhere=0", "that waits"),
    ("wait:main=0.5", "only be removed"),
    ("kernel:tick=0,5", "not a factor"),
    ("kernel:tick=-1", "not a factor"),
    ("kernel:tick=nan", "not a factor"),
    ("kernel:tick", "not like kernel:flux=0.5"),
    ("queue:1=0", "not one of kernel, transfer"),
])
def test_a_change_that_stands_for_nothing_is_wrong_usage(run, change, cause):
    assert cause in clprof_report("--what-if", change, run.folder, status=2).stderr


@pytest.mark.parametrize("output", ["csv", "folded", "html"])
def test_an_output_that_has_no_room_for_the_answer_is_refused(run, output):
    assert "--what-if" in clprof_report("--what-if", "kernel:*=0", "--format", output, run.folder,
                                        status=2).stderr


def test_what_if_needs_traces():
    refused = clprof_report("--what-if", "kernel:*=0", ROOT / "tests/data/version1.json", status=2)
    assert "needs traces" in refused.stderr


def test_a_trace_of_format_1_has_a_path():
    document = report("--what-if", "kernel:*=0.5", ROOT / "tests/data/version1.bin")
    assert total(document["critical_path"], "total_ns") == document["what_if"]["measured_ns"]
    assert document["what_if"]["predicted_ns"] < document["what_if"]["measured_ns"]


@pytest.mark.parametrize("scenario, settings, words", [
    ("across_queues", {"SIM_DEVICE_TYPE": "cpu"}, "shares the host's cores"),
    ("across_queues", {"CLPROF_DEVICE": 0}, "Some commands have no time"),
    ("across_queues", {"CLPROF_MAX_SIZE": 0}, "only what is in the timeline"),
])
def test_what_the_model_cannot_know_gives_a_range(trace, scenario, settings, words):
    run = trace("dependencies.c", scenario, **SETTINGS, **settings)
    answer = run.report("--what-if", "kernel:tock=0")["what_if"]
    assert answer["low_ns"] < answer["predicted_ns"] - 100 * MS
    assert words in " ".join(answer["caveats"])


@pytest.mark.parametrize("scenario, arrows", [
    ("across_queues", [("tick", "tick")] * 4 + [("tick", "clWaitForEvents")]),
    ("user_events", [("tick", "callback"), ("clSetUserEventStatus", "tick")] * 4
     + [("tick", "clWaitForEvents")]),
])
def test_timelines_have_the_path_and_the_dependencies(trace, scenario, arrows):
    run = trace("dependencies.c", scenario, SIM_LATENCY_NS=10000, **SETTINGS)
    events = json.loads(run.text("--format", "perfetto"))["traceEvents"]
    slices = [event for event in events if event["ph"] == "X"]
    path = [event for event in slices if event["cat"] == "critical"]
    assert sum(event["name"] == "path: tick" for event in path) == 5
    assert sum(event["dur"] for event in path) == pytest.approx(
        run.report()["processes"][0]["wall_ns"] / 1000)

    def around(end):
        return next(event["name"] for event in slices if event["tid"] == end["tid"]
                    and event["ts"] <= end["ts"] <= event["ts"] + event["dur"] + 1e-4)

    ends = [around(event) for event in events if event["name"] == "dependency"]
    assert sorted(zip(ends[::2], ends[1::2])) == sorted(arrows)

    timeline = page_data(make_page(run.traces[0]))["timeline"]
    assert timeline["tracks"][0]["kind"] == "path"
    assert len(timeline["arrows"]) == len(arrows)
