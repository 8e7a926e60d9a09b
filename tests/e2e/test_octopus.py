"""The module profiling_oct_m: its routines, its files, and none of the faults of the original."""

import re

import pytest
import yaml

from mpi_harness import MPIS
from timed import script, stand_in
from timer_files import further, octopus_time, octopus_tree, stats

MEBIBYTE = 2 ** 20


def octopus(folder, commands, settings="ProfilingMode = prof_time", **options):
    (folder / "inp").write_bytes(settings.encode())
    commands = commands.split() if isinstance(commands, str) else commands
    return script(folder, ["o_init", *commands, "o_end"], **options)


def read(folder, name):
    return (folder / "profiling" / name).read_text()


def files(folder):
    return sorted(path.name for path in folder.glob("profiling/*"))


def test_without_a_mode_nothing_happens(tmp_path):
    done = script(tmp_path, "o_init o_in|a o_out|b o_object_in|1|a o_state o_output o_end")
    assert (done.stdout, done.stderr) == ("state  0 F F F\n", "")
    assert list(tmp_path.iterdir()) == []


def test_both_call_forms_share_labels_in_upper_case(tmp_path):
    done = octopus(tmp_path, "o_in|hpsi spin|0.01 o_out|HPSI o_object_in|1|Hpsi o_in|inner "
                             "o_out|inner o_object_out|1 o_state")
    assert (done.stdout, done.stderr) == ("state  1 T F T\n", "")
    assert files(tmp_path) == ["statistics", "time.000000", "time.000000.tree"]
    rows = octopus_time(read(tmp_path, "time.000000"))
    assert {label: row["calls"] for label, row in rows.items()} == {
        "COMPLETE_RUN": 1, "HPSI": 2, "INNER": 1}
    selves = [row["self"] for row in rows.values()]
    assert selves == sorted(selves, reverse=True) and rows["HPSI"]["self"] >= 0.01
    assert sum(selves) == pytest.approx(rows["COMPLETE_RUN"]["total"], abs=1e-5)
    assert rows["COMPLETE_RUN"]["percent"] == 100


@pytest.mark.parametrize("excluded", ["o_exclude|io spin|0.02 o_out|io",
                                      "o_object_in|2|io|exclude spin|0.02 o_object_out|2"])
def test_exclude_spares_only_the_direct_parent(tmp_path, excluded):
    octopus(tmp_path, f"o_in|outer o_in|parent {excluded} o_out|parent o_out|outer")
    rows = octopus_time(read(tmp_path, "time.000000"))
    assert rows["PARENT"]["total"] == pytest.approx(rows["PARENT"]["self"], abs=2e-6)
    assert rows["OUTER"]["total"] >= rows["IO"]["total"] + rows["PARENT"]["total"] - 2e-6 > 0.019


def test_operations_and_bytes_of_every_type(tmp_path):
    sizes = {"int32": 4, "int64": 8, "real32": 4, "real64": 8, "complex32": 8, "complex64": 16,
             "1": 8, "2": 16, "3": 4, "4": 1, "5": 8}
    regions = " ".join(f"o_in|{kind} o_transfers|{kind}|{1000 * MEBIBYTE} o_operations|1e9 "
                       f"spin|0.002 o_out|{kind}" for kind in sizes)
    octopus(tmp_path, regions)
    rows = octopus_time(read(tmp_path, "time.000000"))
    for kind, size in {**sizes, "complete_run": sum(sizes.values())}.items():
        row = rows[kind.upper()]
        assert row["mbytes"] * row["total"] == pytest.approx(1000 * size, rel=0.01), kind
    root = rows["COMPLETE_RUN"]
    assert root["mflops"] * root["total"] == pytest.approx(3000 * len(sizes), rel=0.01)
    assert root["self_mflops"] == root["self_mbytes"] == 0


def test_the_tree_has_true_paths_even_when_regions_nest_both_ways(tmp_path):
    done = octopus(tmp_path, "o_in|a o_in|b o_in|x o_out|x o_out|b o_out|a "
                             "o_in|b o_in|a o_in|a o_out|a o_out|a o_out|b")
    rows = octopus_tree(read(tmp_path, "time.000000.tree"))
    assert [path.removeprefix("COMPLETE_RUN") for path in rows] == [
        "", "/A", "/A/B", "/A/B/X", "/B", "/B/A"]
    assert octopus_time(read(tmp_path, "time.000000"))["A"]["calls"] == 3 and done.stderr == ""


def test_labels_regions_and_depth_have_no_limit(tmp_path):
    labels = [f"{'L' * 50}{number}" for number in range(320)]
    octopus(tmp_path, [f"o_in|{label}" for label in labels] +
            [f"o_out|{label}" for label in reversed(labels)])
    assert len(octopus_time(read(tmp_path, "time.000000"))) == 321
    text = read(tmp_path, "time.000000.tree")
    assert list(octopus_tree(text))[-1].split("/")[1:] == labels
    assert len({len(line) for line in text.splitlines()[1:-2]}) == 1


def test_threads_are_timed_and_counted(tmp_path):
    done = octopus(tmp_path, "parallel o_object_in|1|work o_operations|1e9 spin|0.002 "
                             "o_object_out|1 join")
    row = octopus_time(read(tmp_path, "time.000000"))["WORK"]
    assert row["calls"] == 3 and done.stderr == ""
    assert row["mflops"] * row["total"] == pytest.approx(9000, rel=0.01)


def test_yaml_keeps_any_label_as_text(tmp_path):
    labels = ["NO", "1E3", "A: B", "#X", "[A]", "*REF", "L" * 290]
    octopus(tmp_path, [f"{verb}|{label}" for label in labels for verb in ("o_in", "o_out")],
            "ProfilingMode = prof_time\nProfilingOutputYAML = yes\nProfilingOutputTree = no")
    assert files(tmp_path) == ["statistics", "time.000000", "time.000000.yaml"]
    document = yaml.safe_load(read(tmp_path, "time.000000.yaml"))
    assert set(document["data"]) == {*labels, "COMPLETE_RUN"} - {"*REF"} | {"%2AREF"}
    root = dict(zip(document["schema"], document["data"]["COMPLETE_RUN"], strict=True))
    total = octopus_time(read(tmp_path, "time.000000"))["COMPLETE_RUN"]["total"]
    assert root["num_calls"] == 1 and root["total_time"] == pytest.approx(total, 0.01, 1e-6)


def test_output_in_the_middle_of_a_run(tmp_path):
    (tmp_path / "inp").write_text("ProfilingMode = 1")
    script(tmp_path, "o_init o_in|done spin|0.002 o_out|done o_in|open o_output die", status=3)
    rows = octopus_time(read(tmp_path, "time.000000"))
    assert list(rows) == ["DONE"] and 0 < rows["DONE"]["percent"] <= 100


@pytest.mark.parametrize("commands", ["o_in|a", "o_out|a", "o_in|a o_in|b o_out|a o_out|b"])
def test_a_misused_region_draws_one_warning(tmp_path, commands):
    warning, = octopus(tmp_path, commands).stderr.splitlines()
    assert re.search(r"\bA\b", warning)
    assert octopus_time(read(tmp_path, "time.000000"))["COMPLETE_RUN"]["calls"] == 1


def test_likwid_markers(tmp_path):
    done = octopus(tmp_path, "o_in|a o_out|a", "ProfilingMode = likwid", LD_PRELOAD=stand_in())
    calls = [call for call in re.findall("likwid (.*)", done.stdout) if call != "thread"]
    assert calls == ["init", "+COMPLETE_RUN", "+A", "-A", "-COMPLETE_RUN", "close"]


def test_memory_summary_and_log(tmp_path):
    done = octopus(tmp_path, [f"o_allocate|st%psi(k) % z(1:n(2), 3)|../../scf/scf.F90|210|{2**33}",
                              f"o_allocate|rho|a.F90|7|{MEBIBYTE}", f"o_free|psi|b.F90|9|{2**33}"],
                   "ProfilingMode = prof_memory_full")
    site = "st%psi(k)%z(scf/scf.F90:210)"
    lines = done.stdout.splitlines()
    assert lines[:9] == [
        "******************** Memory profiling information ********************",
        "Number of   allocations =          2",
        "Number of deallocations =          1",
        "Maximum total memory allocated =           8193.000 Mbytes",
        "  at rho(a.F90:7)",
        "",
        "Largest variables allocated:",
        f" 1          8192.000 Mbytes {site}",
        " 2             1.000 Mbytes rho(a.F90:7)"]
    assert lines[-2].startswith("25 ") and lines[-1] == "*" * 70
    assert "2 allocations and 1 deallocations" in done.stderr and f"{MEBIBYTE} bytes" in done.stderr
    header, *rows = read(tmp_path, "memory.000000").splitlines()
    assert "Size (bytes)" in header and {len(line) for line in [header, *rows]} == {150}
    assert [row.split()[1:4] + row.split()[5:] for row in rows] == [
        ["A", str(2**33), str(2**33), site],
        ["A", str(MEBIBYTE), str(2**33 + MEBIBYTE), "rho(a.F90:7)"],
        ["D", str(-2**33), str(MEBIBYTE), "psi(b.F90:9)"]]
    assert all(int(row.split()[4]) > MEBIBYTE for row in rows)


def test_memory_limit_holds_in_a_memory_mode(tmp_path):
    commands = "o_allocate|a|f|1|2048 o_allocate|b|f|2|1"
    octopus(tmp_path, commands, "ProfilingMode = prof_time\nMemoryLimit = 2")
    done = octopus(tmp_path, commands, "ProfilingMode = prof_memory_full\nMemoryLimit = 2",
                   status=1)
    assert "MemoryLimit of 2 KiB passed at b(f:2)" in done.stderr
    assert len(read(tmp_path, "memory.000000").splitlines()) == 3


@pytest.mark.parametrize("settings", [
    "ProfilingMode = prof_memory + prof_io",
    "\ufeffprofilingmode=PROF_MEMORY+Prof_IO\r\n",
    "# ProfilingMode = no\n%Species\n 'H' | 1\n%\nX = 2*pi\n\tProfilingMode\t= 18  # both\n",
    "ProfilingMode = no\nProfilingModes = 3\nProfilingMode = 2 * 8 + 2",
    "include more.inp\n",
])
def test_modes_combine_however_they_are_spelled(tmp_path, settings):
    (tmp_path / "more.inp").write_text("ProfilingMode = 18")
    done = octopus(tmp_path, "o_state", settings)
    assert done.stdout.startswith("state 18")
    assert "Memory profiling" in done.stdout and "IO profiling" in done.stdout


def test_the_environment_overrides_on_request(tmp_path):
    assert "state  1" in octopus(tmp_path, "o_state", OCT_ProfilingMode="no").stdout
    assert "state  0" in octopus(tmp_path, "o_state", OCT_ProfilingMode="no",
                                 OCT_PARSE_ENV=1).stdout


@pytest.mark.parametrize("settings, message", [
    ("\nProfilingMode = prof_tim", "inp:2: ProfilingMode takes"),
    ("ProfilingMode = 32", "inp:1: ProfilingMode takes"),
    ("ProfilingMode prof_time", "inp:1: ProfilingMode takes ="),
    ("ProfilingAllNodes = 2", "yes or no"),
    ("MemoryLimit = 4 GB", "whole number of KiB: MemoryLimit = 4 GB"),
    ("include missing", "cannot include missing"),
    ("include inp", "nest too deeply"),
])
def test_a_bad_setting_stops_the_run_and_names_the_cause(tmp_path, settings, message):
    assert message in octopus(tmp_path, "", settings, status=1).stderr


@pytest.mark.parametrize("mpi, all_nodes", zip(MPIS, ["yes", "no"]))
def test_ranks(tmp_path, mpi, all_nodes):
    done = octopus(tmp_path, "o_open @1|o_open @2|o_close o_in|a o_out|a @1|o_in|a @1|spin|0.01 "
                             "@1|o_out|a",
                   f"ProfilingMode = prof_io + prof_memory_full\nProfilingAllNodes = {all_nodes}\n"
                   "ProfilingOutputTree = no", mpi=mpi)
    assert files(tmp_path) == [*(f"memory.00000{rank}" for rank in range(3)), "statistics",
                               *(f"time.00000{r}" for r in range(3 if all_nodes == "yes" else 1))]
    assert re.findall(r"(?m)^(.*) file (open  |close )= (.{10})$", done.stdout) == [
        ("Number of", "open  ", f"{1:10}"), ("Number of", "close ", f"{0:10}"),
        ("Global number of", "open  ", f"{4:10}"), ("Global number of", "close ", f"{1:10}")]
    text = read(tmp_path, "statistics")
    assert (stats(text)["A"]["processes"], stats(text)["A"]["count"]) == (3, 4)
    assert further(text, "Mean and deviation")["A"][4] >= 0.01
