"""The command line of clprof-report, on the traces and the profile that each format stored."""

import csv
import json
import shutil

import pytest
from harness import ROOT, clprof_report, report, total
from pages import generate

TRACE, PROFILE = ROOT / "tests/data/version1.bin", ROOT / "tests/data/version1.json"
RELEASED = ("schema", "lost", "devices", "kernels", "transfers", "buffers", "calls", "call_paths",
            "builds", "memory")


def contains(now, stored):
    """Keys may be added to what was released, but nothing may change."""
    if isinstance(stored, dict):
        return all(key in now and contains(now[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(contains, now, stored))
    return now == stored


@pytest.mark.parametrize("arguments", [
    [TRACE], [ROOT / "tests/data/version2.bin"], [PROFILE], ["--hide", "nothing", PROFILE]])
def test_stored_files_give_what_they_always_gave(arguments):
    now, stored = report(*arguments), json.loads(PROFILE.read_text())
    assert total(now["kernels"], "total_ns", label="KF [OP_ADD]") == 8025
    assert [key for key in RELEASED if not contains(now[key], stored[key])] == []


def test_a_stored_trace_keeps_the_odds_of_its_samples():
    """9 us stands for one untimed launch, and 1 us for three."""
    tick, = report(ROOT / "tests/data/version1-sampled.bin")["kernels"]
    assert (tick["count"], tick["untimed"], tick["total_ns"]) == (6, 4, 2 * 9000 + 4 * 1000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_that_was_saved_elsewhere_reads_the_same(tmp_path, encoding):
    text = json.dumps(json.loads(PROFILE.read_text(), parse_int=float), indent=4, sort_keys=True)
    (tmp_path / "my profile.JSON").write_text(text, encoding=encoding, newline="\r\n")
    assert clprof_report(tmp_path / "my profile.JSON").stdout == clprof_report(PROFILE).stdout


def test_trace_bin_is_the_default_and_the_report_can_go_to_a_file(tmp_path):
    shutil.copy(TRACE, tmp_path / "trace.bin")
    assert clprof_report("--format= JSON", "-o", "out", cwd=tmp_path).stdout == ""
    assert json.loads((tmp_path / "out").read_text())["schema"] == 1


def test_one_table_can_be_asked_for_by_its_name():
    table = clprof_report("--table", " Kernel-Detail", TRACE).stdout
    assert table.startswith("\nKERNEL DETAIL")
    assert f"{table}\nTRANSFERS" in clprof_report(TRACE).stdout
    done = clprof_report("--table", "barriers", "--format", "csv", TRACE)
    assert (done.stdout, "no table of barriers" in done.stderr) == ("", True)


def test_every_table_is_whole_in_every_format(trace):
    run = trace("gate.c", GATE_KERNELS=20)
    names = clprof_report("--table", "?", TRACE, status=2).stderr.split("one of ")[1].split(",")
    for name in names:
        rows = list(csv.reader(run.text("--table", name, "--format", "csv").splitlines()))
        assert len({len(row) for row in rows}) <= 1, name
    assert "commands" in run.text("--table", "header", "--format", "csv")
    rows = csv.DictReader(run.text("--table", "kernels", "--format", "csv").splitlines())
    assert {row["kernel"]: int(row["launches"]) for row in rows if row["depth"] == "0"} == {
        kernel["label"]: kernel["count"] for kernel in run.report()["kernels"]}


def test_the_csv_formats_add_up_to_the_json():
    kernels = report(TRACE)["kernels"]
    rows = csv.DictReader(clprof_report("--format", "csv", TRACE).stdout.splitlines())
    assert sum(int(row["total_ns"]) for row in rows if row["kind"] == "kernel") == total(
        kernels, "total_ns")
    text = clprof_report("--format", "commands", "--kernel", "KF [OP_ADD]", TRACE).stdout
    rows = list(csv.DictReader(text.splitlines()))
    assert [int(row["duration_ns"]) for row in rows] == list(range(1000, 1006))
    assert {(row["global"], row["region"], row["line"]) for row in rows} == {
        ("320x240", "ocean/halo", "5")}


@pytest.mark.parametrize("window", [["--from", "70.5us", "--to", "0.0000706"],
                                    ["--from=70500 NS", "--to=70.6µs"]])
def test_a_time_window_takes_units(window):
    assert [row["name"] for row in report(*window, TRACE)["call_paths"]] == ["write"]


@pytest.mark.parametrize("arguments, message", [
    ([], "trace.bin: No such file"),
    (["--frobnicate"], "--frobnicate"),
    (["--format", "xml", TRACE], "'xml' is not one of text, markdown, json"),
    (["--table", "kernel", TRACE], "'kernel' is not one of header, slowdown"),
    (["--table", "kernels", "--format", "json", TRACE], "json has no single tables"),
    (["--sort", "size", TRACE], "--sort: 'size'"),
    (["--from", "1,5s", TRACE], "--from: '1,5s' is not a time"),
    (["--from", "2s", "--to", "1s", TRACE], "--to: 1s is not after"),
    (["--top", "0", TRACE], "--top"),
    (["--sysroot", "nowhere", TRACE], "nowhere is not a folder"),
    (["-o", "nowhere/out", TRACE], "nowhere/out: No such file"),
    (["-o", "/dev/full", TRACE], "No space left"),
    (["--format", "commands", PROFILE], "needs traces"),
    (["."], "no traces in this folder"),
    (["\x1b[2J"], "\\x1b[2J: No such file"),
])
def test_wrong_usage_ends_with_status_2_and_the_cause(tmp_path, arguments, message):
    done = clprof_report(*arguments, cwd=tmp_path, status=2)
    assert message in done.stderr and done.stdout == ""


def test_a_missing_trace_points_to_the_ranks_beside_it(tmp_path):
    shutil.copy(TRACE, tmp_path / "trace.0.bin")
    assert "for an MPI job: clprof-report .\n" in clprof_report(cwd=tmp_path, status=2).stderr


def test_the_output_never_replaces_a_trace_or_an_input(tmp_path):
    for source in TRACE, PROFILE:
        copy = shutil.copy(source, tmp_path)
        assert "-o names the report" in clprof_report("-o", copy, copy, status=2).stderr
        assert (tmp_path / source.name).read_bytes() == source.read_bytes()


def test_a_cut_trace_is_reported_with_a_warning(tmp_path):
    (tmp_path / "cut").write_bytes(TRACE.read_bytes()[:-300])
    done = clprof_report(tmp_path / "cut")
    assert "cut short" in done.stderr and "KF [OP_ADD]" in done.stdout


def test_a_refusal_leaves_the_earlier_output_as_it_was(tmp_path):
    (tmp_path / "out").write_text("earlier")
    for arguments in (["--format", "folded", "--time", "idle", PROFILE],
                      ["--show-kernel", "absent", TRACE], ["--format", "json", "absent"]):
        clprof_report("-o", "out", *arguments, cwd=tmp_path, status=2)
        assert (tmp_path / "out").read_text() == "earlier"
    clprof_report("-o", "out", "--format", "folded", "--kernel", "absent", TRACE, cwd=tmp_path)
    assert (tmp_path / "out").read_text() == ""


def test_an_empty_file_in_a_folder_is_named(tmp_path):
    (tmp_path / "run.7.bin").touch()
    (tmp_path / "notes").touch()
    assert "run.7.bin is empty" in clprof_report(tmp_path, status=2).stderr
    shutil.copy(TRACE, tmp_path / "run.bin")
    warning = f"{tmp_path}/run.7.bin is empty, and is left out."
    assert warning in clprof_report(tmp_path).stderr
    assert report(tmp_path)["warnings"] == [*report(TRACE)["warnings"], warning]


@pytest.mark.parametrize("stored", [False, True], ids=["trace", "profile"])
def test_each_label_picks_its_whole_kernel_and_stays_its_label(tmp_path, stored):
    path = generate("tests/programs/report_namesakes.c", tmp_path / "trace.bin")
    if stored:
        clprof_report("--format", "json", "-o", path := tmp_path / "p.json", tmp_path)

    def totals(*labels):
        kernels = report(*(f"--kernel={label}" for label in labels), path)["kernels"]
        return {row["label"]: row["total_ns"] for row in kernels}

    whole = {"KF [#1]": 100, "KF [#2]": 200, "KF [#3]": 300, "KF [a.py:4]": 1400}
    assert totals() == whole
    for label, total_ns in whole.items():
        assert totals(label) == {label: total_ns}
    assert totals("KF [#2]", "KF [#3]") == {"KF [#2]": 200, "KF [#3]": 300}
    assert len(totals("KF [#*]")) == 3 and totals("KF [#4]") == {}


def test_a_label_also_filters_what_is_read_from_the_timeline(tmp_path):
    path = generate("tests/programs/report_namesakes.c", tmp_path / "trace.bin")
    text = clprof_report("--format", "commands", "--kernel", "KF [#2]", path).stdout
    assert [(row["label"], row["duration_ns"]) for row in csv.DictReader(text.splitlines())] == [
        ("KF [#2]", "200")]
