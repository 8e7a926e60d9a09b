"""Every output says which of its totals are estimates."""

import csv
import json
import re
import sqlite3

import pytest
from harness import clprof_report
from pages import make_page, page_data, sample_trace


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    """Of 100 launches of 1 ms in a region, 10 were timed."""
    return sample_trace(tmp_path_factory.mktemp("estimates") / "trace.bin", "sampled")


def output(form, trace):
    return clprof_report("--format", form, trace).stdout


def test_the_text_report_names_the_setting_and_marks_each_total(sampled):
    text = output("text", sampled)
    assert "Recorded with CLPROF_OVERHEAD=2.5" in text and "Timing the launches" not in text
    for section in "KERNELS", "LAUNCHED FROM", "REGIONS", "CALL TREE":
        assert "~100 ms" in re.search(f"\n{section}.*?\n\n", text, re.S)[0], section


def test_json_and_csv_have_the_estimated_part(sampled):
    document = json.loads(output("json", sampled))
    kernel, = document["kernels"]
    for row in kernel, *kernel["sizes"], *kernel["sites"], *document["call_paths"]:
        assert (row["estimated"], row["total_ns"], row["estimated_ns"]) == (True, 100e6, 90e6)
    assert kernel["steady_error_ns"] > 0
    assert document["regions"][0]["device_estimated_ns"] == 90e6
    row, = csv.DictReader(output("csv", sampled).splitlines())
    assert (row["total_ns"], row["estimated_ns"]) == ("100000000", "90000000")


def test_folded_stacks_have_a_frame_for_it(sampled):
    assert output("folded", sampled) == "main;tick 10000000\nmain;tick;(estimated) 90000000\n"


def test_the_database_has_columns_for_it(sampled, tmp_path):
    clprof_report("--format", "sqlite", "-o", tmp_path / "run.db", sampled)
    database = sqlite3.connect(tmp_path / "run.db")
    error_ns = json.loads(output("json", sampled))["kernels"][0]["total_error_ns"]
    assert error_ns > 0
    assert database.execute("SELECT total_ns, estimated_ns, total_error_ns FROM totals"
                            ).fetchall() == [(100e6, 90e6, error_ns)]
    assert database.execute("SELECT device_ns, device_estimated_ns FROM regions").fetchall() == [
        (100e6, 90e6)]


@pytest.mark.parametrize("name", ["kernels", "lines", "regions", "call_tree"])
def test_each_table_has_the_mark_on_the_page_in_markdown_and_in_csv(sampled, name):
    table, = [table for table in page_data(make_page(sampled))["tables"] if table["name"] == name]
    assert {"text": "~100 ms", "value": 100e6} in table["rows"][0]["cells"]
    assert "| ~100 ms |" in clprof_report("--format", "markdown", "--table", name, sampled).stdout
    lines = clprof_report("--format", "csv", "--table", name, sampled).stdout.splitlines()
    row, *_ = csv.DictReader(lines)
    assert row[row["marks"].split()[0].lstrip("~")] == "100000000"


@pytest.mark.parametrize("form", ["gptl", "gptl-stats", "octopus", "benchmark-action", "gobench"])
def test_other_tools_layouts_say_it_in_words(sampled, form):
    assert "estimate" in output(form, sampled)
