"""Variants of a captured kernel: their outputs, their failures, and searches among them."""

import json
import shutil

import pytest

from harness import ROOT, line_of, run
from replays import SOURCE, capture, replay, result, variants

SIGNATURE = "kernel void k(global float *x) { size_t i = get_global_id(0); %s }"


@pytest.fixture(scope="module")
def captured(tmp_path_factory):
    folders = {}

    def folder_of(scenario):
        if scenario not in folders:
            folders[scenario] = capture(tmp_path_factory.mktemp("run"), scenario).folder
        return folders[scenario] / "captures/k"

    return folder_of


@pytest.fixture
def edit(tmp_path):
    def write(body, encoding="utf-8"):
        (tmp_path / "my kernel.cl").write_text(SIGNATURE % body, encoding)
        return "--source", tmp_path / "my kernel.cl"

    return write


def words(done):
    return " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_inputs_are_restored_before_each_launch(captured, edit, encoding):
    body = "while (x[i] > 1000) ((volatile global float *)0)[i] = 1;\r\n x[i] += x[i] + 1;"
    original, variant = variants(captured("plain"), *edit(body, encoding), "--budget", "1s")
    assert (original["label"], original["change"], original["matches"]) == ("original", 0, True)
    assert variant["matches"] and variant["launches"] >= 12
    assert variant["low"] <= variant["change"] <= variant["high"]


def test_the_first_difference_is_shown_and_a_tolerance_accepts_it(captured, edit):
    source = edit("x[i] = 2 * x[i] + (i == 5 || i == 9 ? 1.01f : 1);")
    text = words(replay(captured("plain"), *source, status=1))
    assert "argument 0 (x) differs in 2 of 1,024 floats, first at [5]: 169.509995 in place of " \
           "169.5. That is within --tolerance 0.0002." in text
    replay(captured("plain"), *source, "--tolerance", "0.0002")
    replay(captured("plain"), *source, "--tolerance", "0.001 %", status=1)


@pytest.mark.parametrize("body, outcome", [
    ("((volatile global float *)8)[i] = 1;", "crashed"),
    ("while (((volatile global float *)x)[i] > 0) continue;", "stopped"),
    ("x[i] = 2 * x[i] + 1; if (!i) x[1030] = 0;", "overrun"),
    ('printf("{");', "differ"),
])
def test_a_bad_variant_is_reported(captured, edit, body, outcome):
    original, variant = variants(captured("plain"), *edit(body), status=1)
    assert original["matches"] and original["median_ns"] > 0
    assert (variant["matches"], variant["outcome"]) == (False, outcome)


def test_a_build_error_shows_the_log(captured, edit):
    done = replay(captured("plain"), *edit("x[i] = unheard_of;"), status=2)
    assert "undeclared identifier 'unheard_of'" in done.stderr


def test_an_original_that_differs_from_itself(tmp_path):
    (tmp_path / "main.cl").write_text(
        "#define HIDDEN global int calls;\nHIDDEN\n" + SIGNATURE % "if (!i) *x = calls++;")
    capture(tmp_path, "from_file", OPTIONS="-cl-std=CL2.0")
    assert "original: it differs from itself" in words(replay(tmp_path / "captures/k", status=1))


def test_a_launch_without_effect_is_no_check(tmp_path):
    (tmp_path / "main.cl").write_text(SIGNATURE % "x[i] = fabs(x[i]);")
    capture(tmp_path, "from_file", OPTIONS="")
    assert "changed no memory" in result(tmp_path / "captures/k")["caveats"][0]


def test_the_user_chooses_the_outputs(captured):
    folder = captured("reduction")
    assert "argument 1 (sums) differs" in words(replay(folder, "--local", "64", status=1))
    for choice in "x", " 0:FLOAT":
        assert variants(folder, "--local", "64", "--output", choice)[1]["local"] == [64]
    assert variants(folder, "--local", "8", "--output", "x", status=1)[1]["outcome"] == "overrun"


def test_a_search_drops_wrong_values_and_sees_through_a_typedef(captured):
    rows = variants(captured("reduction"), "--define", "ROUNDS = 2, 1", "--budget", "20s")
    assert [(row["label"], row["matches"], "change" in row) for row in rows[1:]] == [
        ("ROUNDS=1", True, True), ("ROUNDS=2", False, False)]
    assert "1,024 floats" in rows[2]["message"]


def test_a_macro_replaces_the_captured_one_and_can_give_the_size(captured):
    rows = variants(captured("tunable"), "--define", "WORK=256,3", "--local", "WORK",
                    "--budget", "20s")
    assert [(row["label"], row["outcome"]) for row in rows[1:]] == [
        ("WORK=256, local 256", "match"), ("WORK=3, local 3", "refused")]


def test_tuning_names_the_size_the_line_and_the_gain(captured):
    done = replay(captured("tunable"), "--tune", "--budget", "8s", "--format", "JSON")
    tuned = json.loads(done.stdout)
    timed = [row for row in tuned["variants"][1:] if "change" in row]
    assert "trying 1 of" in done.stderr and len(timed) > 1
    assert timed == sorted(timed, key=lambda row: row["change"])
    winner, = (row for row in timed if row["label"] == tuned["winner"])
    assert winner["confirmed"] and winner["local"][0] >= 32 and winner["high"] < -0.5
    assert f"captured.c:{line_of(SOURCE, 'groups')})" in tuned["line"]
    assert tuned["what_if"]["predicted_ns"] < tuned["what_if"]["measured_ns"]


def test_a_moved_capture_can_be_given_its_trace(captured, tmp_path):
    moved = shutil.copytree(captured("tunable"), tmp_path / "a/b")
    assert "whole run" not in words(replay(moved, "--local", "256", "--budget", "3s"))
    text = words(replay(moved, "--local", "256", "--budget", "3s",
                        "--trace", captured("tunable") / "../.."))
    assert "Pass 256 as the work-group size at launch_in_groups" in text
    assert "--what-if kernel:k=0." in text


@pytest.mark.parametrize("options, cause", [
    (["--local", "16x16"], "not a size for a launch of 1024"),
    (["--local", "1000"], "CL_INVALID_WORK_GROUP_SIZE"),
    (["--define", "TILE=8"], "does not use TILE"),
    (["--define", "TILE"], "not like TILE=8,16,32"),
    (["--output", "y"], "argument 0 (x)"),
    (["--device", "abacus"], "'abacus' is not among"),
    (["--tolerance", "1,5"], "not a fraction"),
    (["--budget", "soon"], "not a time"),
    (["--source", "nowhere.cl"], "nowhere.cl: No such file"),
    (["--trace", "nowhere.bin"], "nowhere.bin"),
    (["--tune", "--local", "4"], "leave out --local"),
])
def test_wrong_usage(captured, options, cause):
    done = replay(captured("plain"), *options, status=2)
    assert cause in done.stderr and done.stdout == ""


@pytest.mark.parametrize("name, old, new, cause", [
    ("memory0.before", b"\x80", b"\x81", "memory0.before: is not as it was captured"),
    ("kernel.cl", b"2", b"3", "give an edited copy to --source"),
    ("capture.json", b'"version": 1', b'"version": 2', "needs a newer clprof"),
    ("capture.json", b'"offset": 0,', b'"offset": 4,', '"bytes" is missing or wrong'),
    ("capture.json", b'"memory": 0', b'"memory": 1', '"memory" is missing or wrong'),
    ("capture.json", b'"kernel.cl"', b'"../k/kernel.cl"', '"name" is missing or wrong'),
    ("capture.json", b"]\n}", b"", "not valid JSON"),
])
def test_a_damaged_capture_is_refused(captured, tmp_path, name, old, new, cause):
    copy = shutil.copytree(captured("plain"), tmp_path / "k")
    (copy / name).write_bytes((copy / name).read_bytes().replace(old, new, 1))
    assert cause in replay(copy, status=2).stderr


def test_a_driver_without_stamps_is_timed_by_the_host(tmp_path):
    run(tmp_path, "ticks.c", CLPROF_CAPTURE="tick")
    replayed = result(tmp_path / "captures/tick", driver="sim", SIM_STAMPS="dummy")
    assert "host's" in replayed["caveats"][-1] and replayed["variants"][0]["median_ns"] >= 1000


def test_a_device_is_chosen_by_part_of_its_name(tmp_path):
    run(tmp_path, "ticks.c", CLPROF_CAPTURE="tick")
    assert result(tmp_path / "captures/tick", "--device", " DEVICE 1", driver="sim",
                  SIM_DEVICES=2)["device"] == "Simulated device 1"


def test_version_1_of_the_format_replays():
    assert variants(ROOT / "tests/data/capture1")[0]["matches"]
