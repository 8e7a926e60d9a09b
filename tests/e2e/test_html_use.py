"""The page as a new user tries it: address, search, dialogs, keyboard, touch and a phone."""

import csv
from urllib.parse import urlencode

import pytest

from browser import SHIFT
from harness import clprof_report, report
from mpi_harness import MPIS, SETTINGS, build, make_job, mpirun
from pages import (colour_at, column, lane, long_trace, make_page, page_data, sample_trace,
                   shown_range, write_source)

APP = "".join(f"statement({i + 1}); // </script><b>\n" for i in range(40))


@pytest.fixture(scope="module")
def gaps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("use")
    write_source(folder / "src/app.c", APP)
    return sample_trace(folder / "gaps", "gaps")


@pytest.fixture(scope="module")
def gaps_page(gaps):
    return make_page(gaps, "--sysroot", gaps.parent)


@pytest.fixture
def page(browser, gaps_page):
    browser.open(gaps_page)
    return browser


def readout(browser, card):
    return browser.texts(f"{card} .readout .lines div")


def tab_to(browser, card):
    browser.evaluate(f"[...document.querySelectorAll('{card} .head button')].pop().focus()")
    browser.press("Tab")


def search(browser, text):
    browser.press("/")
    browser.type(text)
    return browser.texts(".found button")


def choices(browser):
    return (column(browser, "#kernels", "kernel"), browser.texts("[aria-pressed=true]"),
            shown_range(browser), browser.texts("dialog h2"),
            browser.evaluate("document.querySelector('#flame canvas').toDataURL()"))


def test_each_step_survives_a_reload_and_back_undoes_it(page):
    steps = [lambda: page.click("#kernels th button", "kernel"),
             lambda: page.click("#timeline button", "Zoom in"),
             lambda: page.click("#flame button", "Idle time"),
             lambda: page.click("#flame button", "Device time"),
             lambda: page.click("#flame canvas", x=0.9, y=2.5 / 6),
             lambda: page.click("#kernels .kernel", "b")]
    before = []
    for step in steps:
        before.append(choices(page))
        step()
        now = choices(page)
        page.reload()
        assert before[-1] != now == choices(page)
    for wanted in reversed(before):
        page.back()
        assert choices(page) == wanted


def test_a_run_of_keys_is_one_step_back(page):
    whole = shown_range(page)
    tab_to(page, "#timeline")
    page.evaluate("""for (const key of "+++")
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key}))""")
    page.click("#flame button", "Idle time")
    page.back()
    assert shown_range(page) != whole
    page.back()
    assert shown_range(page) == whole


def test_a_link_opens_at_its_card(browser, gaps_page):
    browser.resize(1280, 400)
    browser.open(gaps_page, "timeline=100000000-150000000")
    assert shown_range(browser) == "50.0 ms from 100.0 ms"
    assert 0 < browser.evaluate("timeline.getBoundingClientRect().y") < 99


@pytest.mark.parametrize("value", ["%", "-1", "1.5", "9e999", "5-1", "1.2.3-.", "length",
                                   "__proto__", "1-" + "9" * 400, "<img src=x>"])
def test_an_address_that_means_nothing_shows_the_plain_page(page, gaps_page, value):
    plain = choices(page)
    keys = "kernel line timeline timeline.process flame flame.focus0 kernels.rows calls.sort"
    page.open(gaps_page, "&".join(f"{key}={value}" for key in keys.split()))
    assert choices(page) == plain


def test_names_stay_text_in_the_address_and_the_search(browser, tmp_path):
    names = ["<img src=x onerror=alert(1)>", "a&kernel=b#c+%41", "(.*[\\", "İß"]
    browser.open(page := make_page(sample_trace(tmp_path / "names", *names)))
    for name in names:
        browser.open(page, urlencode({"search": name}))
        assert column(browser, "#kernels", "kernel") == [name] == browser.texts("#kernels mark")[:1]
        browser.click("#kernels .kernel")
        browser.reload()
        assert browser.texts("dialog h2") == [name]
        assert browser.evaluate("document.querySelectorAll('script, img').length") == 2


def test_the_search_finds_rows_past_the_tenth_and_what_is_drawn(browser, tmp_path):
    browser.open(make_page(trace := long_trace(tmp_path / "long", 210)))
    kernel = min(report(trace)["kernels"], key=lambda each: each["total_ns"])
    assert kernel["name"] not in column(browser, "#kernels", "kernel")
    found = search(browser, f" {kernel['name'].upper()} ")
    assert column(browser, "#kernels", "kernel") == [kernel["name"]]
    assert {"Kernels 1", "Flame graph 1"} <= set(found)
    assert browser.texts("#account[hidden]")
    for card in "#flame", "#timeline":
        tab_to(browser, card)
        assert kernel["name"] in " ".join(readout(browser, card))
    assert search(browser, "no such thing") == [] and browser.texts(".found") == ["Nothing found."]
    browser.click("input")
    browser.press("Escape")
    assert browser.texts("section[hidden]") == []
    assert len(column(browser, "#kernels", "kernel")) == 10


def test_a_dialog_closes_only_when_it_is_meant_to(page):
    page.resize(1280, 360)
    page.double_click(page.point("#kernels .kernel", "a"))
    assert page.texts("dialog h2") == ["a"] and page.evaluate("getSelection().toString()") == ""
    outside = {"x": 5, "y": 200}
    page.drag(page.point("dialog .note", x=0.2), outside)
    assert page.texts("dialog h2") == ["a"] and page.evaluate("getSelection().toString()") != ""

    where = "[scrollY, document.querySelector('dialog .head button').getBoundingClientRect().y]"
    before = page.evaluate(where)
    for point in [outside, {"x": 600, "y": 200}] * 3:
        page.wheel(point, 2000)
    assert page.evaluate("document.querySelector('dialog .body').scrollTop") > 0
    assert page.evaluate(where) == before
    page.drag(outside, outside)
    assert page.texts("dialog") == [] and page.evaluate("document.activeElement.textContent") == "a"


def test_a_line_opens_with_its_source_and_the_figures_of_annotate(page, gaps):
    page.click("#kernels .kernel", "a")
    assert page.texts(".frames a")[0] == "main (app.c:3)"
    assert "util.c" not in str(page.texts("dialog a"))
    page.click(".frames a")
    assert page.texts("dialog h2") == ["a", "app.c:3"]
    named = " ".join(page.texts(".named td")).split()
    text = clprof_report("--annotate", "app.c", "--sysroot", gaps.parent, gaps).stdout
    assert named[:3] == ["11", "110", "ms"]
    assert named in [line.split() for line in text.splitlines()]
    assert page.texts("td.code") == APP.splitlines()[:14]
    page.press("Escape")
    assert page.texts("dialog h2") == ["a"]


def test_no_source_leaves_out_that_of_host_and_kernels(browser, gaps, gaps_page, tmp_path):
    bare = tmp_path / "bare.html"
    clprof_report("-f", "html", "-o", bare, "--no-source", "--sysroot", gaps.parent, gaps)
    for word in "statement(", "secret(":
        assert word in gaps_page.read_text() and word not in bare.read_text()
    browser.open(bare, "kernel=a")
    assert browser.texts("a") == [] and "--no-source" in browser.texts("dialog .note")[-1]


def test_a_page_says_when_it_has_no_room_for_more_source(browser, tmp_path):
    write_source(tmp_path / "app.c", "".join(f"{i} {'<' * 300}\n" for i in range(25_000)))
    page = make_page(sample_trace(tmp_path / "lines", "lines"), "--sysroot", tmp_path)
    assert page.stat().st_size < 5e6
    browser.open(page)
    assert "The source around 200 more lines is not" in browser.texts("footer")[0]


def test_idle_time_and_stalls_say_what_they_are_and_add_up_to_the_report(page, gaps, gaps_page):
    assert page.hover(lane(page, "queue", 0.04))[0:3:2] == [
        "driver stall", "preparing a first launch of a"]
    for label in "queue", "idle":
        name, length, reason, line = page.hover(lane(page, label, 71 / 661))
        assert (name, length[:7]) == ("idle", "20.0 ms") and "util.c:2" in line
        assert reason == "before a, whose thread was mostly in its own code"
    data = page_data(gaps_page)
    sums = {"idle": 0, "driver stall": 0}
    for span in data["timeline"]["tracks"][-1]["spans"].split():
        _, length, site, _ = map(int, span.split(","))
        sums[data["names"][data["timeline"]["sites"][site][1]]] += length
    device = clprof_report("--table", "devices", "-f", "csv", gaps).stdout
    [device] = csv.DictReader(device.splitlines())
    assert list(sums.values()) == [int(device["idle"]), int(device["stalled"])]


def test_the_keyboard_reaches_events_and_boxes(page):
    tab_to(page, "#timeline")
    assert readout(page, "#timeline")[0] == "clBuildProgram"  # on the critical path
    page.press("ArrowDown")
    assert readout(page, "#timeline")[0] == "iteration 1"
    page.press("ArrowDown", *["ArrowLeft"] * 3)
    assert readout(page, "#timeline")[0] == "clBuildProgram"
    page.press("ArrowDown", "ArrowRight", "ArrowRight")
    assert readout(page, "#timeline")[0] == "b"
    page.press(*"++++")
    zoomed = shown_range(page)
    page.press("ArrowRight", modifiers=SHIFT)
    assert readout(page, "#timeline")[0] == "b" and shown_range(page) != zoomed
    page.press(*["ArrowRight"] * 9)
    assert page.evaluate("document.querySelector('#timeline .outline').offsetWidth") > 100
    page.press("Enter")
    assert page.texts("dialog h2") == ["a"]
    page.press("Escape", "ArrowDown")
    assert readout(page, "#timeline")[0] == "idle"

    tab_to(page, "#flame")
    page.press("ArrowDown", "ArrowDown", "ArrowRight")
    assert readout(page, "#flame")[:2] == ["down", "110 ms, 27%"]
    page.press("Enter")
    assert page.hover(page.point("#flame canvas", x=0.01, y=0.99))[0] == "a"


def test_a_tap_tells_and_a_second_one_opens(page):
    page.resize(400, 800)
    for card, point in (("#timeline", lambda: lane(page, "queue", 106 / 661)),
                        ("#flame", lambda: page.point("#flame canvas", x=0.3, y=3.5 / 6))):
        page.tap(point())
        assert readout(page, card)[0] == "b" and page.texts("dialog") == []
        page.tap(point())
        assert page.texts("dialog h2") == ["b"]
        page.press("Escape")


@pytest.mark.parametrize("ranks", [64, 301])
def test_the_heat_map_leads_to_the_rank_that_was_picked_or_says_why_not(browser, tmp_path, ranks):
    browser.open(make_page(make_job(tmp_path / "job", ranks, 4, 8)))
    shown = [text.strip() for text in browser.texts(".labels b")]
    assert browser.texts("#timeline h2") == [f"Timeline: 32 of {ranks} processes"]
    whole = shown_range(browser)
    absent = next(rank for rank in range(40, ranks, 2)
                  if not {f"rank {rank}", f"rank {rank + 1}"} & set(shown))
    per_row = 1 if ranks == 64 else 2
    tab_to(browser, "#heat")
    browser.press(*["ArrowDown"] * (absent // per_row), "Enter")
    assert readout(browser, "#heat")[0].startswith(f"rank {absent}")
    assert f"make a page from trace.{absent}.bin" in browser.texts("#heat .warn")[0]
    assert shown_range(browser) == whole

    browser.press(*["ArrowUp"] * ((absent - 20) // per_row), "Enter")
    chosen = browser.point(".labels .chosen")
    assert browser.texts(".chosen b") == ["rank 20 "] and 0 < chosen["y"] < 900
    assert shown_range(browser) != whole


def contrast(*colours):
    def luminance(colour):
        linear = [(part / 255 + 0.055) ** 2.4 / 1.055 ** 2.4 for part in colour[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    return max(map(luminance, colours)) / min(map(luminance, colours))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_row_of_a_zoomed_flame_graph_can_be_read(page, scheme):
    page.emulate(scheme)
    page.click("#flame canvas", x=0.9, y=2.5 / 6)
    for row in range(6):
        pixels = [colour_at(page, "#flame canvas", x / 1200, (row + 0.5) / 6) for x in range(1, 60)]
        assert all(pixel[3] == 255 for pixel in pixels) and contrast(*pixels) > 4.5


def test_on_a_phone_names_stay_whole_and_only_tables_scroll_sideways(browser, gaps_page):
    browser.resize(400, 800)
    browser.open(gaps_page)
    assert browser.evaluate("document.documentElement.scrollWidth") == 400
    heights = browser.evaluate("""[...document.querySelectorAll("#kernels .kernel, #calls td div")]
        .map((each) => each.offsetHeight)""")
    assert len(heights) > 8 and max(heights) < 25


def test_time_in_mpi_is_that_of_the_text_report(browser, trace):
    program = build(MPIS[0], "mpi/calls.c")
    run = trace(*mpirun(MPIS[0], 2), program, **SETTINGS)
    browser.open(page := make_page(run.folder))
    totals = [row["measures"][1]["total_ns"] for row in page_data(page)["heat"]["rows"]]
    assert totals == pytest.approx([rank["mpi_ns"] for rank in run.report()["ranks"]], rel=1e-3)


def test_each_barrier_has_one_last_rank(browser, tmp_path):
    browser.open(make_page(make_job(tmp_path / "job", 4, 60, 8)))
    assert sum(int(text or 0) for text in column(browser, "#ranks", "came last")) == 60
    assert sum(map(int, column(browser, "#barriers", "calls"))) == 60


def test_iterations_are_marked_and_a_tables_line_opens_its_source(browser, trace):
    run = trace("steps.c", "one_helper", SIM_KERNEL_NS="200000")
    page = make_page(run.traces[0])
    data = page_data(page)
    track = data["timeline"]["tracks"][1]
    assert [data["names"][data["timeline"]["sites"][int(span.split(",")[2])][1]]
            for span in track["spans"].split()] == [f"iteration {i + 1}" for i in range(20)]
    browser.open(page)
    browser.click("#idle a")
    assert "slow-caller" in " ".join(browser.texts(".named td"))
