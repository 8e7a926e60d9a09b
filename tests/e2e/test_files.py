"""The names of traces, and settings as the preloaded library reads them."""

import os
import re
import socket

import pytest

import harness
from harness import build, report, total


def ticks_in(path):
    return total(report(path)["kernels"], name="tick")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_new_run_keeps_the_previous_one_with_its_siblings(tmp_path):
    harness.run(tmp_path, "ticks.c", 1, CLPROF_RUN_ID="first")
    harness.run(tmp_path, "ticks.c", 2, CLPROF_RUN_ID="first")
    sibling, = set(names(tmp_path)) - {"trace.bin"}
    assert sibling == f"trace.{report(tmp_path / sibling)['processes'][0]['pid']}.bin"
    (tmp_path / "trace.7.bin").write_text("not a trace")
    (tmp_path / "trace7.bin").write_bytes((tmp_path / "trace.bin").read_bytes())

    harness.run(tmp_path, "ticks.c", 3)
    assert set(names(tmp_path)) == {"trace.bin", "trace.bin.old", f"{sibling}.old", "trace.7.bin",
                                    "trace7.bin"}
    in_order = ("trace.bin.old", f"{sibling}.old", "trace.bin")
    assert [ticks_in(tmp_path / name) for name in in_order] == [1, 2, 3]


def test_a_file_that_is_no_trace_is_kept_too(tmp_path):
    (tmp_path / "trace.bin").write_text("precious")
    harness.run(tmp_path, "ticks.c", 3)
    assert (tmp_path / "trace.bin.old").read_text() == "precious"
    assert ticks_in(tmp_path / "trace.bin") == 3


def test_runs_at_the_same_time_lose_nothing(tmp_path):
    env, program = harness.environment(), build("ticks.c")
    processes = [harness.start([program, count, count, 1500000], tmp_path, env)
                 for count in range(1, 9)]
    for process in processes:
        harness.finish(process)
    assert sorted(ticks_in(path) for path in tmp_path.iterdir()) == list(range(1, 9))


def test_every_placeholder(tmp_path):
    harness.run(tmp_path, "ticks.c", 4, CLPROF_OUTPUT=" %h/%j-%R-%p-100%%.bin\r", SLURM_JOB_ID=77)
    trace, = (tmp_path / socket.gethostname()).iterdir()
    assert trace.name == f"77-0-{report(trace)['processes'][0]['pid']}-100%.bin"


@pytest.mark.parametrize("output", ["out", "out/"])
def test_a_folder_gets_the_default_name(tmp_path, output):
    (tmp_path / "out").mkdir()
    harness.run(tmp_path, "ticks.c", 4, CLPROF_OUTPUT=output)
    assert ticks_in(tmp_path / "out/trace.bin") == 4


def test_a_device_is_written_to_and_not_renamed(tmp_path):
    (tmp_path / "null").symlink_to("/dev/null")
    run = harness.run(tmp_path, "ticks.c", 4, CLPROF_OUTPUT="null", PMI_RANK=1)
    assert run.stderr == "" and names(tmp_path) == ["null"]
    assert os.readlink(tmp_path / "null") == "/dev/null"


def test_a_link_to_a_descriptor_is_written_to_and_not_renamed(tmp_path):
    (tmp_path / "stream").symlink_to("/proc/self/fd/9")  # as /dev/stdout is to 1
    harness.run(tmp_path, "sh", "-c", '"$0" 4 9>behind', build("ticks.c"), CLPROF_OUTPUT="stream")
    assert names(tmp_path) == ["behind", "stream"]
    assert ticks_in(tmp_path / "behind") == 4


def test_a_second_process_leaves_a_stream_to_the_first(tmp_path):
    run = harness.run(tmp_path, "sh", "-c", 'exec 9>behind; "$0" 4; "$0" 7', build("ticks.c"),
                      CLPROF_OUTPUT="/dev/fd/9")
    assert run.stdout == "result 0\n" * 2
    assert run.stderr.count("can hold only one process's trace") == 1
    report = harness.report(tmp_path / "behind")
    assert (harness.total(report["kernels"]), report["warnings"]) == (4, [])


def test_a_stream_that_a_live_process_holds_is_left_alone(tmp_path):
    run = harness.run(tmp_path, "sh", "-c", 'exec 9>behind; flock 9; "$0" 4', build("ticks.c"),
                      CLPROF_OUTPUT="/dev/fd/9")
    assert "it is in use" in run.stderr and (tmp_path / "behind").read_bytes() == b""


def test_a_bad_setting_gets_one_line_and_the_default(trace):
    run = trace("ticks.c", 5, CLPROF_STACK_DEPTH="deep\ner")
    assert run.stdout == "result 0\n"
    assert run.stderr.startswith("clprof: CLPROF_STACK_DEPTH=deep") and run.stderr.count("\n") == 1
    assert run.report()["processes"][0]["stack_depth"] == 64


def test_sources_can_be_left_out(trace):
    kept, left_out = (trace("ticks.c", CLPROF_SOURCES=value).traces[0].read_bytes()
                      for value in (None, 0))
    assert kept.count(b"get_global_id") == 1 and b"get_global_id" not in left_out


def test_missing_folders_are_made(tmp_path):
    run = harness.run(tmp_path, "ticks.c", 4, CLPROF_OUTPUT="new/%r/deep/t.bin")
    assert run.stderr == "" and ticks_in(tmp_path / "new/0/deep/t.bin") == 4


@pytest.mark.parametrize("typed, meant", [
    ("CLPROF_OUTPTU", "OUTPUT"), ("CLPROF_MAXSIZE", "MAX_SIZE"), ("CLPROF_RANK", "RANKS"),
    ("clprof_device", "DEVICE"), ("CLPROF_DEPTH", "STACK_DEPTH"), ("CLPROF_OUT", "OUTPUT"),
    ("CLPROF_OUTPUT_FILE", "OUTPUT"), ("CLPROF_COUNTER", "COUNTERS"), ("CLPROFWINDOW", "WINDOW")])
def test_a_misspelt_setting_gets_the_right_name(trace, typed, meant):
    said = trace("ticks.c", **{typed: 1}).stderr
    assert said == f"clprof: {typed} is not a setting; did you mean CLPROF_{meant}?\n"
    assert trace("ticks.c", PMI_RANK=1, **{typed: 1}).stderr == ""


def test_no_documented_or_unrelated_variable_is_taken_for_a_misspelling(trace):
    pages = "".join(page.read_text() for page in (harness.ROOT / "docs/man").glob("clprof.*"))
    documented = set(re.findall(r"CLPROF_\w+", pages))
    assert len(documented) > 12
    assert trace("ticks.c", **dict.fromkeys(documented, " ")).stderr == ""
    of_modules = [f"CLPROF_{name}" for name in "ROOT HOME DIR LIB INC BIN PATH VERSION".split()]
    assert trace("ticks.c", **dict.fromkeys(of_modules, "/opt")).stderr == ""


@pytest.mark.parametrize("rank, launch, batch", [
    ("FLUX_TASK_RANK", "FLUX_JOB_ID", {"FLUX_JOB_SIZE": 2}),
    ("PMI_RANK", "FLUX_JOB_ID_PATH", {"FLUX_JOB_ID": "ƒ2", "FLUX_ENCLOSING_ID": "ƒ1"}),
    ("PALS_RANKID", "PALS_APID", {"PBS_JOBID": "7.server"})])
def test_ranks_with_different_parents_are_one_run_for_each_launch(tmp_path, rank, launch, batch):
    def start(name):
        for number in (0, 1):  # each has a shell of its own, as it has a daemon on its own node
            harness.run(tmp_path, "sh", "-c", '"$0"; true', build("ticks.c"),
                        **{rank: number, launch: name}, **batch)

    start("first")
    assert names(tmp_path) == ["trace.0.bin", "trace.1.bin"]
    first = {process["run_id"] for process in report(tmp_path)["processes"]}
    start("second")
    assert names(tmp_path) == ["trace.0.bin", "trace.0.bin.old", "trace.1.bin", "trace.1.bin.old"]
    second = {process["run_id"] for process in report(tmp_path)["processes"]}
    assert len(first) == len(second) == 1 and first != second


@pytest.mark.parametrize("batch, name", [({}, "ƒ2.bin"), ({"FLUX_ENCLOSING_ID": "ƒ1"}, "ƒ1.bin")])
def test_a_single_task_of_flux_is_no_rank_and_names_its_batch_job(tmp_path, batch, name):
    harness.run(tmp_path, "ticks.c", CLPROF_OUTPUT="%j.bin", FLUX_JOB_ID="ƒ2", FLUX_JOB_SIZE=1,
                FLUX_TASK_RANK=0, **batch)
    assert names(tmp_path) == [name]
