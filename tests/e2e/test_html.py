"""--format html, used with a real mouse and keyboard in headless Chromium."""

import os
import re

import pytest

from browser import CTRL, SHIFT
from harness import REPORT, clprof_report, execute, line_of, report, total
from mpi_harness import make_job
from pages import (SPANS, colour_at, column, lane, long_trace, make_page, page_data, sample_trace,
                   shown_range)

NAMES = {
    "</script><b>": "</script><b>",
    "<!--<script>": "<!--<script>",
    "<img src=x onerror=alert(1)>": "<img src=x onerror=alert(1)>",
    "=1+1": "=1+1",
    'a;b "c" &amp; \\': 'a;b "c" &amp; \\',
    "{{script}}": "{{script}}",
    "\x1b[2J\u202ex": "\\x1b[2J\\u202ex",
    os.fsdecode(b"bad\xff"): "bad\ufffd",
}


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    return sample_trace(tmp_path_factory.mktemp("html") / "known", "known")


@pytest.fixture
def page(browser, known):
    browser.open(make_page(known))
    return browser


def test_the_summary_says_what_the_text_report_says(page, known):
    text = " ".join(clprof_report(known).stdout.split())
    assert page.texts("h1") == ["clprof: known, 1.00 s, 1,016 commands, none lost"]
    assert page.texts("#account td")[:3] == ["Kernels running", "800 ms", "80%"]
    assert "Recording was paused" in page.texts("header .warn")[0]
    sentences = page.texts("header p, #advice p, footer p")
    assert any("Tracing cost" in sentence for sentence in sentences)
    assert all(sentence in text for sentence in sentences[:-1])


def test_the_advice_has_each_finding_with_its_line_and_saving(browser, tmp_path):
    job = make_job(tmp_path / "job", 8, 100)
    browser.open(make_page(job))
    advice = browser.texts("#advice li > :first-child")
    assert advice and advice == [finding["text"] for finding in report(job)["advice"]]
    text = clprof_report(job).stdout
    phases = browser.texts("#account .note")[-1]
    assert phases.startswith("Start-up") and phases in " ".join(text.split())
    details = browser.texts("#advice li > :nth-child(2)")
    assert len(details) == len(advice)
    assert all(detail.startswith("saves up to") and detail in text for detail in details)


@pytest.mark.parametrize("source", ["job", "helpers", "killed"])
def test_every_table_has_the_cells_of_the_text_report(browser, tmp_path, source):
    trace = (make_job(tmp_path / source, 4, 20) if source == "job"
             else sample_trace(tmp_path / source, source))
    browser.open(page := make_page(trace))
    grids = [table["name"] for table in page_data(page)["tables"]
             if table["layout"] == "grid" and table["rows"] and table["name"] != "call_tree"]
    assert len(grids) >= 5
    browser.evaluate("""[...document.querySelectorAll("td button")].filter(
        (button) => button.textContent.startsWith("+")).forEach((button) => button.click())""")
    for name in grids:
        lines = execute([REPORT, "--top", 300, "--table", name, trace],
                        env={"COLUMNS": "1000"}).stdout.splitlines()[3:]
        rows = browser.evaluate(f"""[...document.querySelectorAll("#{name} tbody tr")].map(
            (row) => [...row.cells].map((cell) => cell.textContent).join(" "))""")
        assert [row.split() for row in rows] == [line.split() for line in lines[:len(rows)]]


def test_tables_sort_by_value_in_both_directions(page):
    assert column(page, "#kernels", "kernel") == ["slow", "k"]
    page.click("#kernels th button", "launches")
    assert column(page, "#kernels", "launches") == ["1,015", "1"]
    page.click("#kernels th button", "launches")
    assert column(page, "#kernels", "launches") == ["1", "1,015"]

    lines = "#lines"
    for wanted in ["600 ms", "150 ms", "50.0 ms"], ["50.0 ms", "150 ms", "600 ms"]:
        page.click(f"{lines} th button", "total")
        assert column(page, lines, "total") == wanted
    page.click(f"{lines} th button", "line")
    assert column(page, lines, "line") == ["a (app.c:20)", "b (app.c:30)", "c (app.c:40)"]


def test_tables_group_lines_and_buffers_as_the_text_report_does(browser, tmp_path):
    browser.open(make_page(sample_trace(tmp_path / "helpers", "helpers")))
    assert column(browser, "#lines", "line") == [
        "main (m.c:7) > go", "main (m.c:8) > go", "main (m.c:5) > init", "main (m.c:6) > init"]
    assert column(browser, "#buffers", "count") == ["1", "1"]
    assert browser.texts("#memory td")[:2] == ["m.c:5", "1"]


def test_a_tree_sorts_its_rows_among_their_siblings(page):
    page.click("#call_tree th button", "total")
    page.click("#call_tree th button", "total")
    assert column(page, "#call_tree", "total") == [
        "800 ms", "800 ms", "50.0 ms", "150 ms", "600 ms"]


def test_a_kernel_opens_with_its_histogram_callers_and_source(page):
    page.click("#kernels .link", "k")
    assert page.texts("dialog h2") == ["k"]
    assert page.texts(".caller b") == ["150 ms", "50.0 ms"]
    assert page.texts(".caller .frames li") == ["main (app.c:8)", "b (app.c:30)",
                                                "main (app.c:9)", "c (app.c:40)"]
    assert "Source, at solver.cl:12" in page.texts("dialog h3")
    assert page.texts(".source li") == ["__kernel", "void k(void) {", "    work();", "}"]
    assert page.evaluate("document.querySelector('.source').start") == 11
    assert page.hover(page.point(".large .histogram", x=0.01))[0] == "1,000 launches, 99%"
    assert page.hover(page.point(".large .histogram", x=0.51))[0] == "0 launches, 0%"
    assert page.hover(page.point(".large .histogram", x=0.99)) == ["15 launches, 1%",
                                                                   "8.95 ms to 10.0 ms"]
    page.press("Escape")
    assert page.texts("dialog") == []


def test_the_timeline_shows_each_event_where_it_was(page):
    assert page.hover(lane(page, "calls", 0.05))[:2] == ["clBuildProgram", "100 ms, at 0 us"]
    assert page.hover(lane(page, "queue", 0.05)) == []
    assert page.hover(lane(page, "queue", 0.4)) == [
        "slow", "600 ms, at 100.0 ms", "from a (app.c:20)", "enqueued 100 ns earlier"]
    assert page.hover(lane(page, "regions", 0.4))[0] == "ocean"
    assert page.hover(lane(page, "no timeline", 0.95))[0] == "recording paused"
    assert colour_at(page, SPANS, 0.4, 4.5 / 7) == [0x5b, 0x9b, 0xea, 255]
    assert colour_at(page, SPANS, 0.875, 4.5 / 7) == [0xf2, 0xa0, 0x4b, 255]  # 18 to a pixel
    point = lane(page, "queue", 0.4)
    page.drag(point, point)
    assert page.texts("dialog h2") == ["slow"]


def test_the_timeline_zooms_and_pans(page):
    assert shown_range(page) == "1.00 s from 0 ms"
    page.drag(lane(page, "queue", 0.7), lane(page, "queue", 0.9))
    assert re.fullmatch(r"(199|20[01]) ms from (699|70[01]) ms", shown_range(page))
    assert page.hover(lane(page, "queue", 0.4))[1].startswith("10.0 ms")
    assert page.hover(lane(page, "queue", 0.9))[1].startswith("50.0 us")

    page.click("#timeline button", "All")
    page.click("#timeline button", "Zoom in")
    assert shown_range(page) == "500 ms from 250 ms"
    page.drag(lane(page, "queue", 0.1), lane(page, "queue", 0.9), SHIFT)
    assert shown_range(page) == "500 ms from 0 ms"
    page.press("ArrowRight")
    page.press("+")
    assert shown_range(page) == "250 ms from 225 ms"
    page.wheel(lane(page, "queue", 0.5), -40, CTRL)
    assert shown_range(page).startswith("177 ms")
    page.wheel(lane(page, "queue", 0.5), 40)
    assert shown_range(page).startswith("177 ms")
    page.press("0")
    assert shown_range(page) == "1.00 s from 0 ms"


def test_the_flame_graph_widens_a_function_and_opens_a_kernel(page):
    def box(x, depth):
        return page.point("#flame canvas", x=x, y=(depth + 0.5) / 4)

    assert page.hover(box(0.5, 2)) == ["a", "600 ms, 75%", "app.c:20"]
    assert page.hover(box(0.97, 2))[:2] == ["c", "50.0 ms, 6%"]
    page.drag(box(0.97, 2), box(0.97, 2))
    assert page.hover(box(0.1, 3)) == ["k", "50.0 ms, 6%"]
    page.drag(box(0.1, 0), box(0.1, 0))
    page.drag(box(0.1, 3), box(0.1, 3))
    assert page.texts("dialog h2") == ["slow"]


def test_a_traced_program_has_its_lines_waits_and_overlapping_commands(browser, trace):
    run = trace("exports.c")
    browser.open(make_page(run.folder))
    assert column(browser, "#kernels", "total") == ["300 ms", "500 us"]
    first, *further = browser.texts(".labels div")[-4:]
    assert first.startswith("queue 2") and further[:2] == ["", ""] and "idle" in further[2]
    browser.click("#flame button", "Host waits")
    assert browser.hover(browser.point("#flame canvas", x=0.1, y=0.9))[0] == "wide"
    browser.click("#kernels .link", "tick")
    assert browser.texts(".frames .own") == [f"solve (exports.c:{line_of('exports.c', 'solve')})"]


def test_the_heat_map_shows_the_slow_rank_and_leads_to_its_timeline(browser, tmp_path):
    job = make_job(tmp_path / "job", 8, 10)
    page = make_page(job)
    totals = [row["measures"][0]["total_ns"] for row in page_data(page)["heat"]["rows"]]
    assert totals == pytest.approx([rank["device_ns"] for rank in report(job)["ranks"]], rel=1e-3)
    assert max(totals) == totals[5]

    browser.open(page)
    cell = browser.point("#heat canvas", x=0.5, y=(22 + 5.5 * 22) / (9 * 22 + 7))
    assert browser.hover(cell)[0] == "rank 5"
    assert browser.texts("#heat p")[0].startswith("Most: rank 5, ")
    before = shown_range(browser)
    browser.drag(cell, cell)
    assert (before[:7], shown_range(browser)[:6]) == ("12.9 ms", "323 us")
    browser.click("#heat button", "In MPI")
    assert browser.hover(browser.point("#heat canvas"))[1].startswith("In MPI: ")
    browser.click("#over_ranks th button", "imbalance")
    assert column(browser, "#over_ranks", "time in")[0] == "kernel kernel0"


def test_evenly_spread_durations_make_a_histogram_with_no_false_peaks(tmp_path):
    data = page_data(make_page(make_job(tmp_path / "job", 4, 20, 4000)))
    for kernel in data["kernels"][1:]:  # the first has the slow rank's launches too
        assert sum(kernel["histogram"]) == kernel["timed"] == 40_000
        inner = kernel["histogram"][1:-1]
        assert len(inner) >= 10 and max(inner) < 1.25 * min(inner)


def test_a_large_job_shares_rows_and_keeps_its_late_ranks_in_the_timeline(browser, tmp_path):
    job = make_job(tmp_path / "job", 301, 4, 8, peers=2, barrier_every=0)
    browser.open(page := make_page(job))
    labels = [row["label"] for row in page_data(page)["heat"]["rows"]]
    assert (len(labels), labels[0], labels[-1]) == (151, "rank 0 to 1", "rank 300")
    shown = {int(text.split()[1]) for text in browser.texts(".labels b")}
    late = sorted(report(job)["ranks"], key=lambda rank: -rank["caused_ns"])[:8]
    assert len(shown) == 32 and max(shown) > 32 and {rank["rank"] for rank in late} <= shown
    assert "more events" in browser.texts("#timeline .note")[-1]


def test_names_stay_text(browser, tmp_path):
    browser.open(make_page(sample_trace(tmp_path / "names", *NAMES)))
    wanted = list(NAMES.values())
    assert column(browser, "#kernels", "kernel") == wanted
    assert "script><b>" in browser.evaluate("document.title")
    assert {f"calls: {name}" for name in wanted} <= set(browser.texts(".labels div"))
    assert browser.hover(lane(browser, "queue", 0.01))[0] == wanted[0]
    for name in wanted:
        browser.click("#kernels .link", name)
        assert browser.texts("dialog h2, .source li") == [name, f"// {name}"]
        assert browser.texts(".frames li")[0].startswith(name)
        assert browser.evaluate("document.querySelectorAll('script, img').length") == 2
        browser.click("dialog button", "Close")


def test_a_long_trace_is_summarised_without_loss_and_a_window_of_it_is_exact(browser, tmp_path):
    trace = long_trace(tmp_path / "long", 500_000)
    page = make_page(trace)
    spans = [[int(number) for number in span.split(",")]
             for span in page_data(page)["timeline"]["tracks"][3]["spans"].split()]
    document = report(trace)
    assert len(spans) <= 120_000
    assert sum(span[4] if span[4:] else 1 for span in spans) == 500_000
    assert (sum(span[3] if span[4:] else span[1] for span in spans)
            == total(document["kernels"] + document["transfers"], "total_ns"))

    browser.open(page)
    assert len(column(browser, "#kernels", "kernel")) == 10
    browser.click("#kernels .more")
    assert len(column(browser, "#kernels", "kernel")) == 20
    browser.drag(lane(browser, "queue", 0.5), lane(browser, "queue", 0.52))
    assert browser.hover(lane(browser, "queue", 0.5))[0].endswith(" events")
    window = re.search(r"--from \S+ --to \S+s", " ".join(browser.texts("#timeline .note")))[0]
    browser.open(make_page(trace, *window.split()))
    assert "summarised" not in " ".join(browser.texts("#timeline .note"))
    assert browser.hover(lane(browser, "queue", 0.5))[-1].startswith("enqueued")


def test_a_crowded_trace_fits_and_says_what_is_left_out(browser, tmp_path):
    page = make_page(sample_trace(tmp_path / "crowded", "crowded"))
    assert page.stat().st_size < 20e6
    browser.open(page)
    notes = " ".join(browser.texts(".note"))
    assert all(f"more {things}" in notes for things in ("events", "boxes", "rows"))
    assert "more rows" in browser.texts("#kernels .note")[0]
    assert any("queue" in label for label in browser.texts(".labels div"))


def test_a_json_profile_gives_a_page_without_a_timeline(browser, known, tmp_path):
    clprof_report("--format", "json", "-o", tmp_path / "profile.json", known)
    browser.open(make_page(tmp_path / "profile.json"))
    assert column(browser, "#kernels", "total") == ["600 ms", "200 ms"]
    assert browser.texts("#timeline") == [] and "no timeline" in browser.texts("footer")[0]


def test_estimates_and_a_run_that_was_killed_are_marked(browser, tmp_path):
    browser.open(make_page(sample_trace(tmp_path / "killed", "killed")))
    assert "90 untimed, 3 unfinished" in browser.texts("h1")[0]
    assert "did not end in order" in browser.texts("header .warn")[0]
    assert "tick" in column(browser, "#unfinished", "what")
    assert column(browser, "#kernels", "total") == ["~100 ms"]
    assert column(browser, "#kernels", "95%")[0].startswith("+-")
    assert browser.hover(browser.point("#flame canvas"))[1:3] == ["~100 ms, 100%",
                                                                  "90.0 ms of it is estimated"]


def test_a_run_with_no_commands_says_so(browser, tmp_path):
    browser.open(make_page(sample_trace(tmp_path / "empty", "empty")))
    assert "0 commands" in browser.texts("h1")[0]
    assert not re.search("NaN|undefined", browser.texts("main")[0])
