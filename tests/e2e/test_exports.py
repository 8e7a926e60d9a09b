"""--format perfetto, folded and sqlite."""

import gzip
import json
import re
import sqlite3
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest

from browser import Browser
from harness import ROOT, clprof_report, execute, line_of, need, total
from mpi_harness import make_job

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
DOCUMENT = (ROOT / "docs/scripting.md").read_text().split("## SQLite")[1]
QUERIES = re.findall("```sql(.*?)```", DOCUMENT, re.S)


@pytest.fixture(scope="module")
def run(trace):
    return trace("exports.c", SIM_CLOCK_OFFSET_NS=3 * 86400 * 10**9, SIM_CLOCK_DRIFT_PPM=200)


@pytest.fixture(scope="module")
def events(run):
    return json.loads(run.text("--format", "perfetto"), parse_float=Decimal)["traceEvents"]


def slices(events, name=None):
    return [event for event in events if event["ph"] == "X" and name in (None, event["name"])]


def end(event):
    return event["ts"] + event["dur"]


def test_perfetto_has_every_call_and_command_with_its_arguments(run, events):
    counts = Counter(event["name"] for event in slices(events))
    assert [counts[name] for name in ("tick", "wide", "write", "clEnqueueNDRangeKernel",
                                      "clFinish")] == [10, 3, 1, 13, 2]
    tick = slices(events, "tick")[0]
    assert tick["args"]["global / local"] == "256 / auto"
    assert f"exports.c:{line_of('exports.c', 'solve')}" in tick["args"]["call site"]
    assert slices(events, "write")[0]["args"]["bytes"] == 1000
    assert [event["args"]["bytes"] for event in events if event["ph"] == "C"] == [4096, 0]
    assert (sum(event["args"].get("device_ns", 1000 * event["dur"])
                for event in slices(events, "tick"))
            == total(run.report()["kernels"], "total_ns", name="tick"))


def test_perfetto_says_each_thing_once(trace):
    run = trace("gate.c", GATE_LAUNCHES=1000, GATE_STAGE=0, SIM_MODE="virtual")
    text = run.text("--format", "perfetto")
    assert text.count("1024 / auto") == text.count('"k0"') + text.count('"k1"') == 2000
    assert sum(len(line) for line in text.splitlines() if "critical" not in line) < 2000 * 480


def test_perfetto_keeps_the_arguments_of_a_command_without_times(trace):
    text = trace("exports.c", SIM_FAULT="tick=zero").text("--format", "perfetto")
    untimed = [event["args"] for event in slices(json.loads(text)["traceEvents"])
               if event.get("args", {}).get("timed") is False]
    assert [(args["kernel"], args["global / local"]) for args in untimed] == [
        ("tick", "256 / auto")] * 10


def test_perfetto_arrows_lead_from_each_enqueue_to_its_command(events):
    starting = {(event["tid"], event["ts"]): event for event in slices(events)}
    arrows = defaultdict(dict)
    for event in events:
        if event["ph"] in "sf":
            arrows[event["id"]][event["ph"]] = starting[event["tid"], event["ts"]]
    assert len(arrows) == 14
    for arrow in arrows.values():
        assert arrow["s"]["name"].startswith("clEnqueue") and arrow["s"]["ts"] < arrow["f"]["ts"]
        assert (arrow["s"]["name"] == "clEnqueueWriteBuffer") == (arrow["f"]["name"] == "write")


def test_perfetto_commands_end_before_their_wait_despite_offset_and_drift(events):
    for name, finish in zip(("tick", "wide"), slices(events, "clFinish")):
        assert max(map(end, slices(events, name))) <= end(finish)


def test_perfetto_gives_overlapping_commands_named_lanes(events):
    names = {event["tid"]: event["args"]["name"]
             for event in events if event["name"] == "thread_name"}
    assert len({names[event["tid"]] for event in slices(events, "wide")}) == 3
    assert len({names[event["tid"]] for event in slices(events, "tick")}) == 1
    for tid in names:
        track = sorted((event["ts"], end(event)) for event in slices(events) if event["tid"] == tid)
        assert all(before[1] <= after[0] for before, after in zip(track, track[1:]))


def test_chrome_reads_the_timeline(run):
    """With the importer of its performance panel."""
    with Browser() as browser:
        browser.loaded = False
        browser.send("Page.navigate", url="devtools://devtools/bundled/devtools_app.html")
        while not browser.loaded:
            browser.receive()
        arrows, tracks = browser.evaluate("""(async timeline => {
            const {TraceModel} = await import("./models/trace/trace.js");
            const model = TraceModel.Model.createWithAllHandlers();
            await model.parse(timeline.traceEvents);
            const {Flows, Renderer} = model.parsedTrace(0).data ?? model.parsedTrace(0);
            const threads = [...Renderer.processes.values()].flatMap(p => [...p.threads.values()]);
            const names = events => events.map(event => event.name);
            return [Flows.flows.map(names), threads.map(t => [t.name, names(t.entries)])];
        })(""" + run.text("--format", "perfetto") + ")")
    assert Counter(map(tuple, arrows)) == {
        ("clEnqueueNDRangeKernel", "tick"): 10, ("clEnqueueNDRangeKernel", "wide"): 3,
        ("clEnqueueWriteBuffer", "write"): 1}
    assert sorted(names for track, names in tracks if track.startswith("queue ")) == [
        ["wide"]] * 3 + [["write"] + ["tick"] * 10]


def test_perfetto_is_compressed_by_its_name_and_obeys_filters(run, tmp_path):
    run.text("--format", "perfetto", "--kernel", "wide", "-o", tmp_path / "run.json.gz")
    events = json.loads(gzip.decompress((tmp_path / "run.json.gz").read_bytes()))["traceEvents"]
    assert len(slices(events, "wide")) == 3 and not slices(events, "tick")


def folded(run, *options):
    lines = run.text("--format", "folded", *options).splitlines()
    return {stack: int(time) for stack, time in (line.rsplit(" ", 1) for line in lines)}


def test_folded_stacks_add_up_to_the_report(run):
    report = run.report()
    assert folded(run) == {
        "main;solve;tick": total(report["kernels"], "total_ns", name="tick"),
        "main;overlap;wide": total(report["kernels"], "total_ns", name="wide"),
        "main;write": total(report["transfers"], "total_ns"),
    }
    idle, waits = folded(run, "--time", "idle"), folded(run, "--time", "wait")
    assert sum(idle.values()) == total(report["idle"], "total_ns") and idle["main;overlap"] > 19e6
    assert sum(waits.values()) == total(report["waits"], "total_ns")
    assert waits["main;overlap;wide"] > 0


@pytest.mark.parametrize("time, lack", [("device", "no device time"), ("idle", "no idle time")])
def test_folded_says_why_it_is_empty(trace, time, lack):
    folder = trace("exports.c", CLPROF_DEVICE=0).folder
    done = clprof_report("--format", "folded", "--time", time, folder)
    assert done.stdout == "" and lack in done.stderr


def flame_graph_titles(path):
    need(FLAMEGRAPH.exists(), "flamegraph.pl, from libdevel-nytprof-perl")
    done = execute(["perl", FLAMEGRAPH, "--minwidth", "0", path])
    assert not done.stderr
    titles = ElementTree.fromstring(done.stdout).iter("{http://www.w3.org/2000/svg}title")
    parts = (re.fullmatch(r"(.*) \(([\d,]+) samples, .*\)", title.text) for title in titles)
    return {part[1]: int(part[2].replace(",", "")) for part in parts}


def test_flamegraph_reads_the_folded_stacks(run, tmp_path):
    run.text("--format", "folded", "-o", tmp_path / "folded")
    times = flame_graph_titles(tmp_path / "folded")
    assert times["solve"] == times["tick"] == folded(run)["main;solve;tick"]
    assert times["main"] == sum(folded(run).values())


def database_of(run, path):
    run.text("--format", "sqlite", "-o", path)
    return sqlite3.connect(path)


def test_sqlite_has_the_documented_schema_and_sound_references(run, tmp_path):
    database = database_of(run, tmp_path / "run.db")
    documented = {name: re.findall(r"`(\w+)`", columns) for name, columns in
                  re.findall(r"^\| `(\w+)` \|[^|]+\| (`.*`) \|$", DOCUMENT, re.M)}
    tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    assert documented == {
        name: [column[1] for column in database.execute(f"PRAGMA table_info({name})")]
        for name, in tables}
    assert not database.execute("PRAGMA foreign_key_check").fetchall()


def test_the_documented_queries_agree_with_the_report(run, tmp_path):
    database = database_of(run, tmp_path / "run.db")
    kernels, slowest, moved, functions, ranks = (
        database.execute(query).fetchall() for query in QUERIES)
    report = run.report()
    tick, wide = (total(report["kernels"], "total_ns", name=name) for name in ("tick", "wide"))
    assert kernels == [("wide", 3, wide), ("tick", 10, tick)]
    assert [row[0] for row in slowest] == ["wide"] * 3 + ["tick"] * 2
    assert [row[1:] for row in moved] == [("write", 1000)]
    assert {"main": tick + wide, "solve": tick, "overlap": wide}.items() <= dict(functions).items()
    assert ranks == [(None, tick + wide)]
    for table in ("idle", "waits"):
        assert database.execute(f"SELECT sum(total_ns) FROM {table}").fetchone() == (
            total(report[table], "total_ns"),)


def test_sqlite_totals_stay_exact_without_a_timeline(trace, tmp_path):
    database_of(trace("exports.c"), tmp_path / "run.db").close()
    database = database_of(trace("exports.c", CLPROF_MAX_SIZE=0), tmp_path / "run.db")
    assert database.execute("SELECT count(*) FROM commands").fetchone() == (0,)
    assert database.execute("SELECT sum(total_ns) FROM totals JOIN sites ON id = site_id "
                            "WHERE name = 'tick'").fetchone() == (500000,)
    assert [path.name for path in tmp_path.iterdir()] == ["run.db"]


@pytest.mark.parametrize("form, options, cause", [
    ("sqlite", [], "-o"), ("sqlite", ["-o", "absent/run.db"], "absent/run.db"),
    ("sqlite", ["-o", "."], "ordinary file"), ("perfetto", ["-o", "/dev/full"], "/dev/full"),
])
def test_an_export_that_cannot_be_written_says_why(run, form, options, cause):
    done = clprof_report("--format", form, *options, "trace.bin", cwd=run.folder, status=2)
    assert cause in done.stderr


def test_ranks_whose_clocks_are_hours_apart_share_one_axis(tmp_path):
    job = make_job(tmp_path / "job", 17, 3, 4)
    events = json.loads(clprof_report("--format", "perfetto", job).stdout)["traceEvents"]
    names = [event["args"]["name"] for event in events if event["name"] == "process_name"]
    assert [name.split(" on ")[0] for name in names] == [f"rank {rank}" for rank in range(17)]
    first_barrier = {event["pid"]: event for event in reversed(slices(events, "MPI_Barrier"))}
    ends = [end(event) for event in first_barrier.values()]
    assert len(ends) == 17 and max(ends) - min(ends) < 100

    clprof_report("--format", "sqlite", "-o", tmp_path / "job.db", job)
    by_rank = sqlite3.connect(tmp_path / "job.db").execute(QUERIES[-1]).fetchall()
    assert len(by_rank) == 17 and max(by_rank, key=lambda row: row[1])[0] == 5
