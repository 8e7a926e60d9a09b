"""Who waits for whom, in real jobs whose cause is known, and in every output."""

import json
import re
from collections import Counter

import pytest

from harness import clprof_report, line_of, total
from mpi_harness import MPIS, SETTINGS, build, make_job, mpirun
from pages import make_page, page_data

SOURCE = "mpi/waits.c"
LATE_NS = 12 * 50_000_000

each_mpi = pytest.mark.parametrize("mpi", MPIS)


@pytest.fixture
def scene(trace):
    def run(mpi, ranks, name, **options):
        return trace(*mpirun(mpi, ranks), build(mpi, SOURCE, "-O0"), name, **SETTINGS, **options)

    return run


def imbalance(report):
    return [row for row in report["advice"] if row["rule"] == "rank-imbalance"]


def named_rank(report):
    return int(re.search(r"rank (\d+)", imbalance(report)[0]["text"])[1])


@each_mpi
def test_of_two_ranks_that_are_late_by_turns_the_later_is_named(scene, mpi):
    report = scene(mpi, 2, "turns").report()
    assert named_rank(report) == 1
    assert total(report["late_members"], "wait_ns", rank=1) > 0.4 * LATE_NS


@each_mpi
def test_a_chain_of_waits_leads_to_the_slow_rank_of_a_ring(scene, mpi):
    report = scene(mpi, 4, "ring").report()
    assert named_rank(report) == 1
    assert report["late_senders"][0]["rank"] == 1
    assert report["late_senders"][0]["frames"][-1]["line"] == line_of(SOURCE, "waitall")
    assert total(report["first_causes"], "wait_ns", rank=1) > 2 * LATE_NS
    assert report["mpi"]["matched"] == 4 * 12 * 4


@each_mpi
def test_polling_is_waiting(scene, mpi):
    report = scene(mpi, 2, "poll").report()
    assert named_rank(report) == 1
    assert report["ranks"][0]["mpi_ns"] >= report["ranks"][0]["wait_ns"] > 0.7 * LATE_NS
    assert report["late_senders"][0]["frames"][-1]["line"] == line_of(SOURCE, "poll")


@each_mpi
def test_a_slow_rank_that_changes_gets_advice(scene, mpi):
    assert "the slow rank changes" in imbalance(scene(mpi, 3, "moving").report())[0]["text"]


@each_mpi
def test_a_balanced_job_gets_none(scene, mpi):
    assert imbalance(scene(mpi, 2, "balanced").report()) == []


def test_samples_tell_what_the_slow_rank_was_doing(scene):
    run = scene("openmpi", 2, "ring", CLPROF_HOST_RATE=500, CLPROF_HOST_MODE="timer")
    assert "work (waits.c)" in imbalance(run.report())[0]["evidence"]


def test_a_window_keeps_messages_in_step(scene):
    report = scene("mpich", 2, "ring", CLPROF_WINDOW="300ms-").report()
    assert named_rank(report) == 1
    assert report["mpi"]["matched"] > 4 * report["mpi"]["unmatched_cut"]


def test_a_partner_without_a_trace_leaves_its_messages_unmatched(scene):
    report = scene("openmpi", 3, "ring", CLPROF_RANKS="0,2").report()
    assert (report["mpi"]["matched"], report["mpi"]["unmatched_no_trace"]) == (48, 48)
    assert total(report["mpi_calls"], "unmatched_ns") > LATE_NS
    assert imbalance(report) == []


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    return make_job(tmp_path_factory.mktemp("ring") / "job", 8, 5, 8, peers=2)


def test_perfetto_has_an_arrow_for_each_message(ring):
    events = json.loads(clprof_report("--format=perfetto", ring).stdout)["traceEvents"]
    calls = [event for event in events if event.get("cat") == "call" and event["ph"] == "X"]

    def call_at(end):
        return next((call["pid"], call["name"]) for call in reversed(calls)
                    if call["tid"] == end["tid"] and call["ts"] <= end["ts"])

    ends = [call_at(event) for event in events if event["name"] == "message"]
    assert Counter(zip(ends[::2], ends[1::2])) == {
        ((rank + 1, "MPI_Isend"), ((rank + step) % 8 + 1, "MPI_Waitall")): 5
        for rank in range(8) for step in (1, -1)}


def test_the_page_has_a_matrix_and_arrows(browser, ring):
    page = make_page(ring)
    timeline = page_data(page)["timeline"]
    assert len(timeline["arrows"]) == 80
    assert timeline["tracks"][timeline["arrows"][0][0]]["process"] == "rank 5"
    browser.open(page)
    browser.evaluate("[...document.querySelectorAll('#matrix .head button')].pop().focus()")
    browser.press("Tab")
    assert browser.texts("#matrix .readout .lines div") == [
        "rank 0 to rank 1", "5 messages, 327,680 bytes"]


def test_only_a_long_run_needs_a_temporary_file(ring, tmp_path, monkeypatch):
    long_run = make_job(tmp_path / "long", 8, 4000, launches=16, peers=2)
    assert "late_senders" in json.loads(clprof_report("--format=json", long_run).stdout)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    done = clprof_report("--format=json", ring)
    assert done.stderr == "" and {"late_senders", "critical_path"} <= json.loads(done.stdout).keys()
    done = clprof_report("--format=json", long_run)
    assert "Set TMPDIR" in done.stderr and "late_senders" not in json.loads(done.stdout)
