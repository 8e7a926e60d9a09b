"""Host samples in every output, on traces whose samples are known."""

import csv
import json
import sqlite3

import pytest

from harness import clprof_report, report, total
from pages import generate, lane, make_page, page_data, write_source

MS = 1_000_000


def write(path, *arguments):
    path.parent.mkdir(exist_ok=True)
    return generate("tests/programs/host_traces.c", path, *arguments)


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    return write(tmp_path_factory.mktemp("host") / "trace.bin", 40)


def test_json_has_the_programs_threads_and_the_drivers_apart(sampled):
    found = report(sampled)
    assert [([frame["function"] for frame in row["frames"]], row["running_ns"], row["blocked_ns"],
             row["device_idle_ns"]) for row in found["host"]] == [
        (["main", "load", "read"], 0, 400 * MS, 180 * MS),
        (["main", "prepare"], 400 * MS, 0, 360 * MS)]
    assert total(found["driver_threads"], "running_ns", thread="pocl") == 200 * MS
    assert found["host_sampling"]["rate"] == 1000


def test_a_trace_without_samples_says_nothing_of_them(tmp_path):
    plain = write(tmp_path / "trace.bin", 0)
    assert not [key for key in report(plain) if key.startswith(("host", "driver"))]
    assert "sample" not in clprof_report("--all", plain).stdout
    result = clprof_report("--format", "folded", "--time", "host", plain)
    assert result.stdout == "" and "no host samples" in result.stderr


def test_the_first_screen_divides_the_rest_and_marks_only_that(sampled):
    lines = [" ".join(line.replace("#", "").split())
             for line in clprof_report("--brief", sampled).stdout.splitlines()]
    at = next(i for i, line in enumerate(lines) if line.startswith("Outside OpenCL"))
    assert lines[at].startswith("Outside OpenCL, and the rest 800 ms 80%")
    assert set(lines[at + 1:at + 3]) == {"running prepare (app.c:7) ~400 ms ~40%",
                                         "blocked in load (app.c:9) > read ~400 ms ~40%"}


def test_folded_stacks_come_from_a_trace_or_its_json(sampled, tmp_path):
    stored = tmp_path / "profile.json"
    clprof_report("--format", "json", "-o", stored, sampled)
    for source in sampled, stored:
        assert clprof_report("--format", "folded", "--time", "host", source).stdout == (
            "main;load;read;(blocked) 400000000\nmain;prepare 400000000\n")


def test_annotate_has_running_and_blocked_time(sampled, tmp_path):
    write_source(tmp_path / "src/app.c", "code\n" * 9)
    text = clprof_report("--annotate", "app.c", "--sysroot", tmp_path, "--format", "csv", sampled)
    assert {row["line"]: (row["running"], row["blocked"], row["marks"])
            for row in csv.DictReader(text.stdout.splitlines()) if row["marks"]} == {
        "2": ("", "400000000", "~blocked"), "3": ("400000000", "", "~running"),
        "7": ("400000000", "", "~running"), "9": ("", "400000000", "~blocked")}


def test_sqlite_has_the_samples_and_their_sums(sampled, tmp_path):
    clprof_report("--format", "sqlite", "-o", tmp_path / "t.db", sampled)
    query = sqlite3.connect(tmp_path / "t.db").execute
    assert query("""SELECT owner, state, caller, sum(duration_ns) / 1000000 FROM samples
                    JOIN threads ON threads.id = thread_id LEFT JOIN stacks ON stacks.id = stack_id
                    GROUP BY 1, 2, 3""").fetchall() == [
        ("driver", "running", None, 200), ("program", "blocked", None, 200),
        ("program", "blocked", "load (app.c:9)", 400),
        ("program", "running", "prepare (app.c:7)", 400)]
    assert query("SELECT sum(running_ns), sum(blocked_ns), sum(device_idle_ns) FROM host"
                 ).fetchone() == (400 * MS, 400 * MS, 540 * MS)


def test_perfetto_has_a_flame_chart(sampled):
    events = json.loads(clprof_report("--format", "perfetto", sampled).stdout)["traceEvents"]
    stack, lengths = [], {}
    for event in (event for event in events if event["cat"] == "sample"):
        if event["ph"] == "B":
            stack.append(event)
            continue
        path = ";".join(outer["name"] for outer in stack)
        lengths.setdefault(path, []).append(round((event["ts"] - stack.pop()["ts"]) / 1000))
    assert stack == []
    assert lengths["main"] == [260] + [60] * 9
    assert lengths["main;prepare"] == [40] * 10
    assert lengths["main;load;read;(blocked)"] == [200] + [20] * 10


def test_the_page_has_flame_graphs_and_a_track(browser, sampled):
    page = make_page(sampled)
    assert {flame["title"]: flame["nodes"][0][3:5] for flame in page_data(page)["flames"]
            if "Host code" in flame["title"]} == {"Host code": [800 * MS, 800 * MS],
                                                  "Host code, running": [400 * MS, 400 * MS]}
    browser.open(page)
    assert "running prepare (app.c:7)" in browser.texts("#account td")
    assert browser.hover(lane(browser, "host code: app", 0.22))[:3] == [
        "prepare", "40.0 ms, at 200.0 ms", "running, by samples"]


def compare(tmp_path, base, new, *options, runs=1):
    for side, arguments in ("base", base), ("new", new):
        (tmp_path / side).mkdir(exist_ok=True)
        for run in range(runs):
            write(tmp_path / side / f"{run}" / "trace.bin", *arguments)
    return clprof_report("compare", *options, tmp_path / "base", tmp_path / "new").stdout


@pytest.mark.parametrize("runs", [1, 5])
def test_compare_names_slower_host_code_and_passes(tmp_path, runs):
    found = json.loads(compare(tmp_path, [40], [60], "--format", "json", runs=runs))
    assert not found["regressed"]
    assert [(row["name"], row["base"], row["new"], row["estimated"]) for row in found["host"]] == [
        ("prepare", 400 * MS, 600 * MS, True)]
    for form in "text", "markdown":
        text = compare(tmp_path, [40], [60], "--format", form, runs=runs)
        headline = "PASSED" if runs > 1 else "INCONCLUSIVE"
        assert all(part in text for part in (headline, "prepare", "~600 ms", "+50.0%"))


@pytest.mark.parametrize("runs", [1, 5])
def test_compare_names_new_host_code(tmp_path, runs):
    found = json.loads(compare(tmp_path, [40], [40, "other"], "--format", "json", runs=runs))
    assert [(row["name"], row["base"]) for row in found["host"]] == [("other", 0)]


@pytest.mark.parametrize(("base", "new"), [(40, 40), (60, 40), (4, 5), (0, 60), (40, 0)])
def test_compare_is_silent_without_evidence(tmp_path, base, new):
    assert "host code" not in compare(tmp_path, [base], [new]).lower()


def test_a_baseline_keeps_host_time_and_trackers_do_not_get_it(tmp_path):
    text = compare(tmp_path, [40], [60], runs=2)
    clprof_report("--format", "json", "-o", tmp_path / "base.json", tmp_path / "base")
    assert clprof_report("compare", tmp_path / "base.json", tmp_path / "new").stdout == text
    assert "prepare" not in clprof_report("--format", "bencher", tmp_path / "base").stdout
