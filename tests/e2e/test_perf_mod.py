"""The module perf_mod: its routines, its files, and none of the faults of the original."""

import re
import time

import pytest

from mpi_harness import MPIS
from timed import script, stand_in
from timer_files import further, pick, stats, trees


def perf(folder, commands, namelist="", **options):
    (folder / "nl").write_text(f"&prof_inparm {namelist} /\n")
    return script(folder, commands, **options)


def tree(folder, commands, namelist=""):
    """The main thread's rows after these commands, which must draw no warning."""
    assert perf(folder, f"init|nl {commands} prf", namelist).stderr == ""
    rows = trees((folder / "timing.0").read_text())[0]
    return {path: row for path, row in rows.items() if "t_prf" not in path}


def files(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != "nl")


def test_by_default_rank_0_writes_its_tree_and_the_statistics(tmp_path):
    script(tmp_path, "init|missing start|a val|b stop|a prf finalize")
    assert files(tmp_path) == ["timing.0", "timing_stats"]
    text = (tmp_path / "timing.0").read_text()
    assert text.startswith("\n************ PROCESS      0 (     0) ************\n\n")
    rows, = trees(text)
    assert {path: pick(row, "on called") for path, row in rows.items()} == {
        "a": [0, 1], "a/b": [0, 1], "t_prf": [1, 0]}
    text = (tmp_path / "timing_stats").read_text()
    assert text.startswith("\n***** GLOBAL STATISTICS (     1 MPI TASKS) *****\n\n")
    assert text.endswith("\n\n") and list(stats(text)) == ["a", "b", "t_prf"]
    assert "an open call is left out" in text


def test_a_name_has_its_own_time_under_each_parent(tmp_path):
    rows = tree(tmp_path, "start|ocean vals|halo|2|1 stop|ocean start|ice vals|halo|5|1 stop|ice")
    assert pick(rows["ocean/halo"], "wall starred") == [2, True]
    assert pick(rows["ice/halo"], "wall starred") == [5, True]
    assert not rows["ice"]["starred"]
    assert stats((tmp_path / "timing_stats").read_text())["halo"]["total"] == 7


def test_self_time_leaves_children_out(tmp_path):
    tree(tmp_path, "start|a spin|0.002 start|b spin|0.003 stop|b stop|a")
    rows = further((tmp_path / "timing.0").read_text(), "Self time")
    assert rows["a"][1] >= 0.002 and rows["b"][1] >= 0.003
    assert rows["a"][0] == pytest.approx(rows["a"][1] + rows["b"][0], abs=1e-6)


def test_figures_keep_all_their_digits(tmp_path):
    rows = tree(tmp_path, "vals|long|123456.789012|1 vals|many|0.000123|123456789")
    assert (rows["long"]["wall"], rows["many"]["called"]) == (123456.789012, 123456789)
    rows = stats((tmp_path / "timing_stats").read_text())
    assert pick(rows["long"], "total max") == [123456.789012, 123456.789012]
    assert pick(rows["many"], "count max") == [123456789, 0.000123]


def test_recursion_is_timed_once_and_has_a_minimum(tmp_path):
    row = tree(tmp_path, "start|f start|f spin|0.001 stop|f stop|f")["f"]
    assert pick(row, "called recurse") == [2, 1]
    assert row["min"] == pytest.approx(row["wall"], abs=2e-6) and row["min"] >= 0.001


def test_added_values(tmp_path):
    rows = tree(tmp_path, "vals|a|6|3 vals|b|1|1 vals|b|2|0 vals|c|-1|1 vals|c|1|-5 val|d")
    assert {path: pick(row, "called wall max min") for path, row in rows.items()} == {
        "a": [3, 6, 2, 2], "b": [1, 3, 3, 3], "c": [1, 1, 1, 1], "d": [1, 0, 0, 0]}


@pytest.mark.parametrize("commands", ["stop|a", "start|a stop|a stop|a",
                                      "start|a start|b stop|a stop|b"])
def test_a_bad_stop_warns_once_and_later_timers_have_the_right_parent(tmp_path, commands):
    done = perf(tmp_path, f"init|nl start|run {commands} val|later stop|run prf")
    assert len(done.stderr.splitlines()) == 1 and '"a"' in done.stderr
    assert "run/later" in trees((tmp_path / "timing.0").read_text())[0]


def test_prefixes_replace_and_change_while_disabled(tmp_path):
    rows = tree(tmp_path, "prefix|a: prefix|b: val|x disable prefix|c: enable val|x unprefix val|x")
    assert list(rows) == ["b:x", "c:x", "x"]


def test_disables_nest_and_a_stop_among_them_counts(tmp_path):
    rows = tree(tmp_path, "enable start|a disable disable stop|a enable start|no stop|no val|no "
                          "enable val|b")
    assert {path: pick(row, "on called") for path, row in rows.items()} == {
        "a": [0, 1], "b": [0, 1]}


def test_detail_limit_and_suffix(tmp_path):
    rows = tree(tmp_path, "val|a detail|2 val|a detail|1 start|no stop|no detail|-3",
                "profile_detail_limit=2 profile_add_detail=T")
    assert list(rows) == ["a_00", "a_02"]


def test_depth_limit(tmp_path):
    rows = tree(tmp_path, "start|a start|b start|c stop|c stop|b stop|a", "profile_depth_limit=2")
    assert list(rows) == ["a", "a/b"]


def test_long_names_stay_apart_and_nesting_has_no_limit(tmp_path):
    names = ["x" * 200 + end for end in "12"]
    assert list(tree(tmp_path, " ".join(f"val|{name}" for name in names))) == names
    assert len(tree(tmp_path, " ".join(f"start|n{level}" for level in range(200)))) == 200


def test_any_name_leaves_the_files_readable(tmp_path):
    names = ['say "hi"', "a\\b", "x\nname", " lead", "*star", "\x1b[2J", "Größe",
             "Stats for thread", "GLOBAL STATISTICS", "name", "\udcff"]
    script(tmp_path, ["init|nl", *(f"val|{name}" for name in names), "prf"])
    shown = ["say %22hi%22", "a%5Cb", "x%0Aname", "%20lead", "%2Astar", "%1B[2J", "Größe",
             "Stats for thread", "GLOBAL STATISTICS", "name", "%FF", "t_prf"]
    assert list(trees((tmp_path / "timing.0").read_text())[0]) == shown
    assert list(stats((tmp_path / "timing_stats").read_text())) == shown


def test_finalize_forgets_everything(tmp_path):
    (tmp_path / "other").write_text("&prof_inparm profile_depth_limit=1 profile_add_detail=T /")
    done = script(tmp_path, "val|early init|other start|open prefix|p: detail|5 disable finalize "
                            "val|late prf_named|none init|nl start|a val|b stop|a prf")
    assert list(trees((tmp_path / "timing.0").read_text())[0]) == ["a", "a/b", "t_prf"]
    assert done.stderr == "" and files(tmp_path) == ["other", "timing.0", "timing_stats"]


def test_finalize_and_profile_disable_write_nothing(tmp_path):
    perf(tmp_path, "init|nl val|a finalize")
    done = perf(tmp_path, "init|nl init|missing val|a state prf", "profile_disable=T")
    assert files(tmp_path) == [] and "state F F F" in done.stdout


def test_a_run_that_stops_before_t_prf_leaves_its_tree(tmp_path):
    done = perf(tmp_path, "init|nl start|run vals|step|2|1 die", status=3)
    rows, = trees((tmp_path / "timing_at_exit.0").read_text())
    assert (rows["run"]["on"], rows["run/step"]["wall"]) == (1, 2)
    assert "timing_at_exit" in done.stderr


def test_t_prf_repeats_and_replaces(tmp_path):
    rows = tree(tmp_path, "vals|a|1|1 prf vals|a|1|1")
    assert rows["a"]["called"] == 2


def test_states_and_stamps(tmp_path):
    before = time.time()
    done = perf(tmp_path, "state stamp init_quiet|nl state stamp spin|0.02 stamp detail|2 state "
                          "stamp finalize",
                "profile_barrier=T profile_single_file=T profile_timer=1")
    assert re.findall("state (.*)", done.stdout) == ["F F F", "T T T", "F T T"]
    none, first, second, off = [[float(n) for n in line.split()]
                                for line in re.findall("stamp(.*)", done.stdout)]
    assert none == off == [0, 0, 0]
    assert before <= first[0] <= second[0] - 0.02 < time.time()
    assert sum(second[1:]) > sum(first[1:])


def test_the_log_goes_to_the_callers_unit(tmp_path):
    done = perf(tmp_path, "init_log|nl|log finalize", "profile_timer=77")
    assert done.stdout.split() == ["T", "42"]
    first, ignored, *values = (tmp_path / "log").read_text().splitlines()
    assert first.endswith(" nl") and "77" in ignored and len(values) == 12
    assert " (t_initf)       profile_barrier=          F" in values
    assert len(perf(tmp_path, "init_quiet|nl finalize").stdout.splitlines()) == 1


def test_overhead_is_measured_on_request(tmp_path):
    tree(tmp_path, "start|a stop|a")
    assert "TIMING OVERHEAD" not in (tmp_path / "timing.0").read_text()
    tree(tmp_path, "start|a stop|a", "profile_ovhd_measurement=T")
    text = (tmp_path / "timing.0").read_text()
    assert float(re.search(r"\*\* TIMING OVERHEAD (.{20}) SECONDS \*", text)[1]) > 0
    assert "Overhead estimate" in text and "Overhead bound" in text


def test_a_counter_that_is_missing_is_said_once_and_timing_goes_on(tmp_path):
    (tmp_path / "nl").write_text("&papi_inparm papi_ctr2_str = 'NO_SUCH_EVENT' /\n"
                                 "&prof_inparm profile_papi_enable = .true. /\n")
    done = script(tmp_path, "init|nl start|a stop|a start|a stop|a prf")
    assert len(done.stderr.splitlines()) == 1 and "timing goes on" in done.stderr
    assert trees((tmp_path / "timing.0").read_text())[0]["a"]["called"] == 2


def test_counters_follow_the_tables(tmp_path):
    perf(tmp_path, "init|nl parallel start|a work|10 @2|work|5 stop|a join prf",
         "profile_papi_enable=T / &papi_inparm papi_ctr1_str='PAPI_NO_CTR', PAPI_CTR3_STR=\"X2 \" "
         "papi_ctr4_str=X3", LD_PRELOAD=stand_in())
    text = (tmp_path / "timing.0").read_text()
    assert len(trees(text)) == 3 and further(text, "Self time on thread 2")["a"][2:] == [30, 45]
    text = (tmp_path / "timing_stats").read_text()
    assert "a" in stats(text) and further(text, "Counter X3")["a"] == [105, 45, 0, 2, 30, 0, 0]


def test_without_named_counters_flops_are_asked_for(tmp_path):
    done = perf(tmp_path, "init|nl finalize", "profile_papi_enable=T", LD_PRELOAD=stand_in())
    assert "cannot count PAPI_FP_OPS" in done.stderr


def test_openmp_threads_have_their_own_timers_and_prefixes(tmp_path):
    perf(tmp_path, "init|nl prefix|all: parallel disable detail|9 @0|vals|w|2|1 @1|vals|w|1|1 "
                   "@2|vals|w|4|2 @1|prefix|one: val|x unprefix join unprefix prf")
    text = (tmp_path / "timing.0").read_text()
    assert [list(rows) for rows in trees(text)] == [
        ["all:w", "all:x", "t_prf"], ["all:w", "all:one:x"], ["all:w", "all:x"]]
    assert re.search(r'(?m)^SUM "all:w" +- +4 +- +7.000000 +2.000000 +1.000000 ', text)
    row = stats((tmp_path / "timing_stats").read_text())["all:w"]
    assert pick(row, "processes threads count max max_thread min min_thread") == [
        1, 3, 4, 4, 2, 1, 1]


@pytest.fixture(scope="module", params=MPIS)
def ranks(request, tmp_path_factory):
    """One run of three ranks that prints in every way. Only rank 0 may read the namelist."""
    folder = tmp_path_factory.mktemp("ranks")
    done = perf(folder, "@0|init_shared|nl @1|init_shared|missing @2|init_shared|missing "
                        "@0|vals|w|2|1 @1|vals|w|6|2 @2|vals|w|1|1 @2|start|only "
                        "parallel @1|vals|t|3|1 join @0|spin|0.2 plain_barrier "
                        "@1|spin|0.2 barrier|sync prf_named|all prf_ranks|2|2 "
                        "prf_only|single|2|1 prf_only|bare|1|0 prf_named|no/folder "
                        "split prf_named|half finalize",
                "profile_outpe_num=-1 profile_barrier=T", mpi=request.param)
    return folder, done


def test_statistics_over_ranks(ranks):
    text = (ranks[0] / "all_stats").read_text()
    rows = stats(text)
    assert "(     3 MPI TASKS)" in text and list(rows)[0] == "w" and list(rows)[-1] == "only"
    assert pick(rows["w"], "processes threads count total max max_rank min min_rank") == [
        3, 3, 4, 9, 6, 1, 1, 2]
    assert pick(rows["t"], "processes max_thread") == [3, 1]
    assert pick(rows["only"], "on processes count") == [1, 0, 0]
    assert further(text, "Mean and deviation")["w"] == pytest.approx([3, (14 / 3) ** 0.5, 9, 1, 3])


def test_the_namelist_is_read_once_and_barriers_wait(ranks):
    assert ranks[1].stdout.count("namelist from") == 1
    row = stats((ranks[0] / "all_stats").read_text())["sync"]
    assert row["count"] == 3 and row["max"] > 0.05


def test_which_ranks_write_trees(ranks):
    names = [name for name in files(ranks[0]) if name.startswith(("all.", "timing"))]
    assert names == ["all.0", "all.1", "all.2", "timing.0", "timing.2"]
    assert trees((ranks[0] / "all.1").read_text())[0]["w"]["wall"] == 6


def test_a_single_file_needs_no_tree_from_rank_0(ranks):
    single, bare = ((ranks[0] / name).read_text() for name in ("single", "bare"))
    assert stats(single)["w"]["total"] == 9
    assert re.findall(r"PROCESS +(\d)", single + bare) == ["2", "1"]
    assert "STATISTICS" not in bare and trees(bare)[0]["w"]["wall"] == 6


def test_ranks_count_within_the_communicator(ranks):
    assert "PROCESS      1 (     2)" in (ranks[0] / "half.1").read_text()


def test_a_file_that_cannot_be_written_stops_no_rank(ranks):
    assert sorted(re.findall("cannot write no/(.*): No such", ranks[1].stderr)) == [
        "folder.0", "folder.1", "folder.2", "folder_stats"]


def test_rank_numbers_are_padded(tmp_path):
    perf(tmp_path, "init_quiet|nl prf_ranks|-1|10", mpi="openmpi", ranks=11)
    assert files(tmp_path) == ["timing.00", "timing.10"]


def test_after_mpi_finalize_ranks_do_not_overwrite_each_other(tmp_path):
    done = perf(tmp_path, "init_shared|nl end_mpi prf", "profile_outpe_num=-1", mpi="mpich")
    assert files(tmp_path) == ["timing.0", "timing.1", "timing.2"]
    assert done.stderr.count("after MPI_Finalize") == 1


def test_a_bad_namelist_ends_every_rank(tmp_path):
    done = perf(tmp_path, "init_shared|nl prf", "profile_barrier=3", mpi="mpich", status=None)
    assert done.returncode != 0 and done.stderr.count("nl:1: profile_barrier") == 1
