"""clprof-report --format gptl, gptl-stats and octopus."""

import pytest
import yaml

import harness
import timed
from timer_files import octopus_time, octopus_tree, pick, stats, trees


@pytest.fixture(scope="module")
def regions(trace):
    return trace(timed.build("layouts.c", opencl=True), "unended")


@pytest.fixture(scope="module")
def functions(trace):
    return trace(timed.build("layouts.c", opencl=True))


def test_kernels_are_leaves_of_their_regions(regions):
    main, *workers = trees(regions.text("--format", "gptl"))
    assert {path: row["called"] for path, row in main.items()} == {
        "ocean": 1, "ocean/halo": 1, "ocean/halo/halo [device]": 3, "ocean/copy": 1,
        "ocean/[copy]": 1, "ice": 1, "ice/halo": 1, "ice/halo/halo [device]": 2, "unended": 1}
    assert pick(main["ocean/halo/halo [device]"], "wall max min") == [0.006, 0.002, 0.002]
    assert [path for path, row in main.items() if row["on"]] == ["unended"]
    assert sorted(rows["copy"]["called"] for rows in workers) == [1, 5]
    for region in regions.report()["regions"]:
        assert main["/".join(region["path"])]["wall"] == pytest.approx(
            region["wall_ns"] / 1e9, abs=1e-6)


def test_statistics_say_that_an_open_region_has_its_time(regions):
    text = regions.text("--format", "gptl-stats")
    assert pick(stats(text)["unended"], "on count") == [1, 1] and "its time so far" in text


def test_host_functions_stand_in_for_regions(functions):
    main = trees(functions.text("--format", "gptl"))[0]
    assert pick(main["main/ocean/exchange/halo"], "called wall") == [3, 0.006]
    assert pick(main["main/ice/exchange"], "called wall starred") == [2, 0.004, True]
    assert pick(main["main/ocean"], "called wall") == [5, 0.006503]


def test_statistics_keep_threads_of_one_name_apart(functions):
    rows = stats(functions.text("--format", "gptl-stats"))
    assert pick(rows["copy"], "processes threads count total max min") == [
        1, 3, 7, 0.0035, 0.0025, 0.0005]


def test_filters_apply(functions):
    rows = stats(functions.text("--format", "gptl-stats", "--kernel", "halo"))
    assert set(rows) == {"main", "ocean", "ice", "exchange", "halo"}


def test_the_octopus_table_refers_to_the_whole_run(functions):
    rows = octopus_time(functions.text("--format", "octopus"))
    wall = functions.report()["processes"][0]["wall_ns"] / 1e9
    assert pick(rows["COMPLETE_RUN"], "calls total percent") == pytest.approx(
        [1, wall, 100], abs=1e-6)
    assert pick(rows["halo"], "calls total self min") == [5, 0.01, 0.01, 0.002]
    assert pick(rows["exchange"], "total self") == [0.01, 0]
    assert rows["[copy]"]["mbytes"] == pytest.approx(2048 / 2**20 / 3048e-9, abs=0.1)


def test_a_folder_gets_all_of_octopuss_files(regions, tmp_path):
    assert regions.text("--format", "octopus", "-o", f"{tmp_path}/new/") == ""
    time, tree, table = (path.read_text() for path in sorted(tmp_path.glob("new/time.000000*")))
    assert octopus_time(time)["halo"]["calls"] == 2
    assert octopus_tree(tree)["COMPLETE_RUN/ice/halo/halo [device]"][2] == 0.004
    assert yaml.safe_load(table)["data"]["halo [device]"][:2] == [5, 0.01]


def test_a_program_with_its_own_root_keeps_it(tmp_path):
    (tmp_path / "inp").write_text("ProfilingMode = prof_time")
    run = harness.run(tmp_path, timed.build("script.F90"),
                      *"o_init o_in|a o_operations|1e6 spin|0.01 o_out|a o_end".split())
    own = octopus_time((tmp_path / "profiling/time.000000").read_text())
    rows = octopus_time(run.text("--format", "octopus"))
    assert set(rows) == set(own) == {"A", "COMPLETE_RUN"}
    assert rows["A"] == pytest.approx(own["A"], rel=0.01)


def test_ranks(tmp_path):
    program = timed.build("layouts.c", mpi="openmpi", opencl=True)
    timed.run(tmp_path, ["env", f"LD_PRELOAD={harness.TRACER}", program, "end"], "openmpi",
              OCL_ICD_VENDORS=harness.SIM)

    def text(layout):
        return harness.clprof_report("--format", layout, tmp_path).stdout

    assert pick(stats(text("gptl-stats"))["halo [device]"],
                "processes count max max_rank min min_rank") == [3, 18, 0.014, 2, 0.01, 0]
    parts = text("gptl").split("************ PROCESS")[1:]
    assert [trees(part)[0]["ocean/halo/halo [device]"]["called"] for part in parts] == [3, 4, 5]
    assert octopus_time(text("octopus"))["COMPLETE_RUN"]["calls"] == 3


def test_what_cannot_be_done_is_said(functions, tmp_path):
    functions.text("--format", "json", "-o", tmp_path / "profile.json")
    refused = harness.clprof_report("--format", "gptl", tmp_path / "profile.json", status=2)
    assert "needs traces" in refused.stderr
    refused = harness.clprof_report("--format", "octopus", "-o", "/dev/full", functions.folder,
                                    status=2)
    assert "/dev/full: No space" in refused.stderr
