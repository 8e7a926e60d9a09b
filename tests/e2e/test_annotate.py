"""--annotate: a host source file with figures beside its lines."""

import csv
import os
import shutil

import pytest

from harness import ROOT, build, clprof_report, line_of, total
from pages import sample_trace, write_source

APP = "// Größe\nint main(void) {\n\tdown();\n\tgo();\n\tfinish();\n=down();\n}\n"
LINES = APP.expandtabs().replace("=", "'=").splitlines()


@pytest.fixture(scope="module")
def gaps(tmp_path_factory):
    return sample_trace(tmp_path_factory.mktemp("annotate") / "gaps", "gaps")


def annotate(name, *arguments, **options):
    """The rows by line, and the warnings."""
    result = clprof_report("--annotate", name, "--format", "csv", *arguments, **options)
    rows = csv.DictReader(result.stdout.splitlines())
    return {int(row["line"]): row for row in rows if row["line"]}, result.stderr


def figures(row):
    return [int(row[title] or 0) for title in ("commands", "device", "idle", "waits")]


def test_a_line_has_all_below_it_and_a_recursion_counts_once(gaps, tmp_path):
    write_source(tmp_path / "src/app.c", APP)
    rows, warnings = annotate("app.c", "--sysroot", tmp_path, gaps)
    assert figures(rows[3]) == figures(rows[6]) == [11, 110_000_000, 200_001_000, 0]
    assert figures(rows[4]) == [10, 300_000_000, 1000, 0]
    assert figures(rows[5]) == [4, 4000, 400, 300_000_000]
    assert figures(rows[2]) == [0, 0, 0, 0] and warnings == ""
    rows, _ = annotate("app.c", "--kernel", "b", gaps)
    assert figures(rows[4])[1] == 300_000_000 and 3 not in rows


def test_text_and_markdown_have_each_line_whole_and_as_text(gaps, tmp_path):
    long = "x(" + "argument, " * 30 + "`|`);"
    write_source(tmp_path / "app.c", APP.replace("go();", long).replace("finish", "\x1b[2J"))
    options = "--annotate", "app.c", "--sysroot", tmp_path, gaps
    text = clprof_report(*options).stdout
    lines = [line.split() for line in text.splitlines()]
    assert ["11", "110", "ms", "200", "ms", "3", "down();"] in lines
    assert f" 4  {' ' * 8}{long}\n" in text and "\\x1b[2J" in text and "\x1b" not in text
    text = clprof_report("--format", "markdown", *options).stdout
    assert "| 11 | 110 ms | 200 ms |  | 3 | `        down();` |" in text
    assert long.replace("|", "\\|") in text


@pytest.mark.parametrize("content", [
    APP.encode(), APP.rstrip().encode(), APP.replace("\n", "\r\n").encode("utf-8-sig"),
    APP.replace("\n", "\r").encode(), APP.encode("latin-1"), APP.encode("utf-16"),
    ("\ufeff" + APP.replace("\n", "  \r\n")).encode("utf-16-be")])
def test_a_file_reads_the_same_however_it_was_saved(gaps, tmp_path, content):
    write_source(tmp_path / "app.c", content)
    rows, warnings = annotate("app.c", "--sysroot", tmp_path, gaps)
    assert [row["source"] for row in rows.values()] == LINES and warnings == ""


@pytest.mark.parametrize("name", ["two/util.c", "./two/util.c", "/src/two/util.c", "TWO/Util.C",
                                  " two//util.c:2 "])
def test_the_end_of_a_path_picks_one_of_two_namesakes(gaps, name):
    assert figures(annotate(name, gaps)[0][2])[1] == 300_000_000


@pytest.mark.parametrize("arguments, message", [
    (["util.c"], "fits /src/one/util.c, /src/two/util.c; give more"),
    (["three/util.c"], "some come from /src/one/util.c, /src/two/util.c"),
    (["pp.c"], "some come from app.c, util.c"),
    ([""], "no call in this report comes from ''"),
    (["app.c", "--table", "idle"], "leave out --table"),
    (["app.c", "--format", "json"], "text, markdown and csv do")])
def test_what_cannot_be_listed_is_refused_with_the_reason(gaps, arguments, message):
    result = clprof_report("--annotate", *arguments, gaps, status=2)
    assert message in result.stderr and result.stdout == ""


@pytest.mark.parametrize("make, message", [
    (lambda path: None, "is missing or empty. --sysroot"),
    (os.mkfifo, "is missing or empty"),
    (lambda path: write_source(path, APP.encode("utf-16-le")), "is not text"),
    (lambda path: os.truncate(write_source(path, APP), 1 << 40), "is over 16 MiB"),
    (lambda path: write_source(path, "\n" * 500_001), "has over 500,000 lines"),
    (lambda path: write_source(path, "one\ntwo\n"), "has no line 6: it is not the file that ran")])
def test_without_its_text_a_line_keeps_its_figures(gaps, tmp_path, make, message):
    make(tmp_path / "app.c")
    rows, warnings = annotate("app.c", "--sysroot", tmp_path, gaps)
    assert message in warnings
    assert (rows[6]["source"], figures(rows[6])[1]) == ("(in down)", 110_000_000)


def test_a_long_file_shows_what_is_near_its_figures_unless_all_is_asked_for(gaps, tmp_path):
    write_source(tmp_path / "app.c", "".join(f"line{i + 1}\n" for i in range(5000)))
    options = "--annotate", "app.c", "--sysroot", tmp_path, gaps
    text = clprof_report(*options).stdout
    assert " line16\n" in text and "line17" not in text and "--all shows" in text
    assert " line5000\n" in clprof_report("--all", *options).stdout


def test_a_file_that_has_moved_is_read_where_the_name_leads(gaps, tmp_path):
    write_source(tmp_path / "app.c", APP)
    assert annotate("app.c", gaps, cwd=tmp_path)[0][1]["source"] == LINES[0]
    assert annotate("app.c", "--no-source", gaps, cwd=tmp_path)[0][3]["source"] == "(in main)"


def test_a_traced_program_agrees_with_its_report_and_its_json_profile(trace, tmp_path):
    run = trace("exports.c")
    rows, warnings = annotate("programs/exports.c", run.folder)
    row = rows[line_of("exports.c", "solve")]
    assert "@solve" in row["source"] and warnings == ""
    assert int(row["device"]) == total(run.report()["kernels"], "total_ns", name="tick")
    clprof_report("--format", "json", "-o", tmp_path / "profile.json", run.folder)
    assert annotate("exports.c", tmp_path / "profile.json")[0] == rows


def test_a_file_saved_between_the_build_and_the_run_gets_a_warning(trace, tmp_path):
    built = build("exports.c").stat().st_mtime_ns
    run = trace("exports.c")
    copy = shutil.copy(ROOT / "tests/programs/exports.c", tmp_path)
    for later, warns in (0, False), (1, True):
        os.utime(copy, ns=(built + later, built + later))
        warnings = annotate("exports.c", "--sysroot", tmp_path, run.folder)[1]
        assert ("is newer than the program" in warnings) == warns
