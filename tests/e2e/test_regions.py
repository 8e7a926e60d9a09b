"""clprof.h in programs, alone and under the tracer."""

import json
import re
import signal
import time

import pytest

from harness import PYTHON, ROOT, TRACER, clprof_report, environment, finish, report, start, total
from timed import TIMERS, with_timers
from timer_files import octopus_time

TICK = {"SIM_KERNEL_NS": "tick=500"}


def model():
    return with_timers("regions_model.c")


def regions(document):
    return {"/".join(row["path"]): row for row in document["regions"]}


def figures(document, *keys):
    return {path: tuple(row[key] for key in keys) for path, row in regions(document).items()}


@pytest.mark.parametrize("via", ["preload", "layer", "launcher"])
def test_commands_are_charged_to_the_path_open_at_their_enqueue(trace, via):
    run = trace(model(), "nested", via=via, **TICK)
    document = run.report()
    assert figures(document, "count", "device_ns") == {
        "setup": (1, 0), "ocean": (3, 4500), "ocean/halo": (3, 3000), "ice": (3, 6000),
        "ice/halo": (3, 6000)}
    rows = regions(document)
    assert rows["ocean"]["device_self_ns"] == 1500 and rows["ocean"]["operations"] == 3000
    assert rows["ice"]["wait_ns"] > 0 == rows["ocean"]["wait_ns"]
    ocean = rows["ocean"]["self_ns"] + rows["ocean/halo"]["wall_ns"]
    assert ocean == pytest.approx(rows["ocean"]["wall_ns"], rel=1e-3, abs=100)
    printed = float(re.search(r"^setup +1 +(\S+)", run.stdout, re.M)[1])
    assert printed * 1e9 == pytest.approx(rows["setup"]["wall_ns"], rel=1e-3, abs=2000)


def test_the_text_shows_the_tree_also_from_a_stored_profile(trace, tmp_path):
    run = trace(model(), "nested", **TICK)
    (tmp_path / "stored.json").write_text(json.dumps(run.report()))
    for text in run.text(), clprof_report(tmp_path / "stored.json").stdout:
        assert re.search(r"^ *ocean .* 4\.50 us +tick\n +halo .* 3\.00 us +tick$", text, re.M), text
        assert "Device time outside all regions: 500 ns" in text


def test_alone_the_timers_write_no_file(trace):
    run = trace(model(), "nested", via="bare")
    assert re.search(r"^ocean +3 .*\n  halo +3 ", run.stdout, re.M)
    assert not list(run.folder.iterdir()) and run.stderr == ""


def test_each_thread_charges_its_own_region(trace):
    assert figures(trace(model(), "threads", **TICK).report(), "count", "device_ns") == {
        "setup": (1, 0), "main": (1, 0), "worker": (2, 5000)}


@pytest.mark.parametrize("budget", ["1G", "0"])
def test_totals_stay_exact_past_the_timeline(trace, budget):
    run = trace(model(), "many", CLPROF_MAX_SIZE=budget, **TICK)
    assert figures(run.report(), "count", "device_ns")["often"] == (30000, 15000)
    events = json.loads(run.text("--format", "perfetto"))["traceEvents"]
    assert sum(event["name"] == "often" for event in events) == (10000 if budget == "1G" else 0)


def test_a_pause_leaves_out_commands_and_regions(trace):
    run = trace(model(), "paused", **TICK)
    assert figures(run.report(), "count", "device_ns") == {"setup": (1, 0), "kept": (2, 1000)}
    assert re.search(r"^dropped +1 ", run.stdout, re.M)


def test_a_window_applies_to_regions_too(trace):
    run = trace(model(), "many", CLPROF_WINDOW="10-20", **TICK)
    often = regions(run.report())["often"]
    assert often["device_ns"] == 5000 and 9000 < often["count"] < 11002


def test_a_window_in_seconds_keeps_the_regions_within_it(trace):
    document = trace(model(), "phases", CLPROF_WINDOW="0.6s-1.6s", **TICK).report()
    assert figures(document, "count", "device_ns") == {
        "run": (1, 1000), "run/middle": (1, 0), "run/work": (1, 1000)}
    assert 0.5e9 < regions(document)["run"]["wall_ns"] < 1.5e9


def test_a_transfer_that_the_program_counted_is_not_counted_again(trace):
    run = trace(model(), "counted", SIM_TRANSFER_NS=100000)
    rows = octopus_time(run.text("--format", "octopus"))
    for name in "upload", "[write]":
        assert rows[name]["mbytes"] * rows[name]["total"] * 2**20 == pytest.approx(4096, rel=0.3)


def test_intervals_get_the_commands_enqueued_during_them(trace):
    found = figures(trace(model(), "intervals", **TICK).report(), "device_ns", "device_incomplete")
    assert (found["outer"], found["inner"]) == ((3000, False), (1500, False))
    summed = trace(model(), "intervals", CLPROF_MAX_SIZE=0)
    assert regions(summed.report())["outer"]["device_incomplete"]


def test_a_named_buffer_is_reported_by_its_name(trace):
    run = trace(model(), "named")
    assert total(run.report("--buffer", "sea level")["transfers"], "bytes") == 4096
    assert "sea level" in run.text()


def test_a_forked_child_has_only_its_own_regions(trace):
    run = trace(model(), "forked")
    assert sorted(sorted(regions(report(path))) for path in run.traces) == [
        ["child"], ["parent", "setup"]]


@pytest.mark.parametrize("via, early", [("bare", []), ("bare", ["early"]), ("preload", [])])
def test_fork_handlers_may_use_regions_and_wait_for_a_thread_that_does(trace, via, early):
    run = trace(with_timers("regions_forks.c"), *early, via=via)
    assert (run.stdout, run.stderr) == ("100 forks\n", "")


@pytest.mark.parametrize("killed", [False, True])
def test_regions_open_at_the_end_have_their_time_so_far(tmp_path, killed):
    process = start([model(), "stuck"], tmp_path, environment(**TICK))
    for _ in range(600 if killed else 0):
        time.sleep(0.1)
        text = clprof_report("--format", "json", tmp_path, status=None).stdout or "{}"
        if total(json.loads(text).get("regions", []), "wall_ns", path=["run", "stuck"]) > 5e7:
            process.kill()
            break
    finish(process, -signal.SIGKILL if killed else 0)
    document = report(tmp_path)
    assert figures(document, "count", "open", "device_ns") == {
        "setup": (1, 0, 0), "run": (1, 1, 1000), "run/step": (1, 0, 1000), "run/stuck": (1, 1, 0)}
    assert regions(document)["run/stuck"]["wall_ns"] > 49e6
    assert "stuck (open)" in clprof_report(tmp_path).stdout


@pytest.mark.parametrize("via, order", [("preload", [TIMERS, TRACER]), ("bare", [TIMERS, TRACER]),
                                        ("bare", [TRACER, TIMERS])])
def test_both_libraries_share_one_engine_under_ctypes(trace, via, order):
    script = """import ctypes, sys
first = ctypes.CDLL(sys.argv[1]); first.clprof_begin(b"a")
second = ctypes.CDLL(sys.argv[2]); second.clprof_begin(b"b")
first.clprof_end(b"b"); second.clprof_end(b"a")"""
    run = trace(PYTHON, "-c", script, *order, via=via)
    assert figures(run.report(), "count") == {"a": (1,), "a/b": (1,)} and run.stderr == ""


def test_the_example_builds_with_pkg_config_and_runs_on_a_real_driver(trace, real_driver):
    run = trace(with_timers(ROOT / "examples/regions.c"), driver=real_driver)
    document = run.report()
    rows = regions(document)
    assert rows["step/ocean/halo"]["commands"] == rows["step/ice/halo"]["commands"] == 100
    assert rows["step"]["device_ns"] == total(document["kernels"], "total_ns") + total(
        document["transfers"], "total_ns", kind="read")
