"""clprof-report on many ranks, and clprof-report-mpi against it."""

import json
import os
import re

import pytest

import harness
from mpi_harness import MPIS, SETTINGS, build, make_job, mpirun, report_mpi

RANKS = 37


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_job(tmp_path_factory.mktemp("job") / "a b\udcff", RANKS, 20, peers=4)


def shared_out(mpi, ranks, *arguments, status=0):
    return harness.execute([*mpirun(mpi, ranks), report_mpi(mpi), *arguments],
                           env=harness.environment("bare", **SETTINGS), status=status)


def test_the_slow_rank_is_found_across_hosts(folder):
    report = harness.report(folder)
    [barrier] = report["barriers"]
    assert (barrier["members"], barrier["last_rank"]) == ("0-36", 5)
    assert report["delays"][0]["rank"] == 5
    assert report["delays"][0]["did_more"][0]["name"] == "kernel0"
    for rank in report["ranks"]:
        assert abs(rank["clock_offset_ns"] + rank["rank"] // 16 * 3600 * 10**9) < 5000


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("ranks, options", [
    (3, ["--format", "json"]), (4, ["--all"]), (2, ["--kernel", "kernel1"]), (1, ["--format=csv"])])
def test_same_bytes_as_the_serial_report(folder, tmp_path, mpi, ranks, options):
    harness.clprof_report(*options, "-o", tmp_path / "serial", folder)
    shared_out(mpi, ranks, *options, "-o", tmp_path / "parallel", folder)
    assert (tmp_path / "parallel").read_bytes() == (tmp_path / "serial").read_bytes() != b""


@pytest.mark.parametrize("mpi", MPIS)
def test_same_bytes_for_a_real_job(trace, mpi):
    job = trace(*mpirun(mpi, 3), build(mpi, "mpi/with_opencl.c", opencl=True), **SETTINGS).folder
    for options in ["--format=json"], ["--all", "--hide", "libc*"]:
        serial, parallel = harness.clprof_report(*options, job), shared_out(mpi, 3, *options, job)
        assert "with_opencl.c" in serial.stdout
        assert (parallel.stdout, parallel.stderr) == (serial.stdout, serial.stderr)


def test_estimates_stay_marked_between_ranks_and_in_a_stored_profile(trace, tmp_path):
    program = build("mpich", "mpi/with_opencl.c", "-DLAUNCHES=500", opencl=True)
    job = trace(*mpirun("mpich", 2), program, CLPROF_OVERHEAD=5, SIM_KERNEL_NS=150000,
                SIM_MODE="virtual", **SETTINGS).folder
    stored = tmp_path / "profile.json"
    shared_out("mpich", 3, "--format=json", "-o", stored, job)
    report = json.loads(stored.read_text())
    assert report == harness.report(job)
    assert [rank.get("estimated") for rank in report["ranks"]] == [True, True]
    assert [row["name"] for row in report["over_ranks"] if "estimated" in row] == ["tick"]
    text = harness.clprof_report("--all", stored).stdout
    assert re.search(r"\n +1 +~900 ms ", text)
    assert re.search(r"kernel tick +2 +7,500 +~56\d ms +~225 ms +0 +~900 ms +1 ", text)


def test_compare_runs_on_rank_0(folder):
    arguments = ["compare", "--threshold", 5, folder, folder]
    assert shared_out("mpich", 2, *arguments).stdout == harness.clprof_report(*arguments).stdout


def test_threads_do_not_change_the_bytes(folder):
    one, many = (harness.clprof_report("--format=json", "--jobs", n, folder).stdout for n in (1, 7))
    assert one == many


@pytest.mark.parametrize("mpi", MPIS)
def test_more_ranks_than_traces(folder, mpi):
    files = [folder / "trace.0.bin", folder / "trace.5.bin"]
    serial, parallel = harness.clprof_report(*files), shared_out(mpi, 4, *files)
    assert (parallel.stdout, parallel.stderr) == (serial.stdout, serial.stderr)


@pytest.mark.parametrize("mpi", MPIS)
def test_a_bad_file_is_named_once(folder, tmp_path, mpi):
    (tmp_path / "z.bin").write_text("this is no trace, but it is long enough to be one")
    done = shared_out(mpi, 3, folder, tmp_path / "z.bin", status=2)
    assert done.stderr.count("z.bin") == 1 and "BARRIERS" not in done.stdout


def test_help_is_printed_once():
    assert shared_out("mpich", 2, "--help").stdout.count("--format") == (
        harness.clprof_report("--help").stdout.count("--format"))


def test_a_stored_profile_keeps_the_ranks(folder, tmp_path):
    def sections(path):
        text = harness.clprof_report(path).stdout
        return text[text.index("RANKS:"):text.index("OVER RANKS") + 400]

    harness.clprof_report("--format=json", "-o", tmp_path / "profile.json", folder)
    assert sections(tmp_path / "profile.json") == sections(folder)


def test_a_large_job_gets_the_hint(folder, tmp_path):
    assert "CLPROF_MAX_SIZE=0" not in harness.clprof_report(folder).stdout
    assert "CLPROF_MAX_SIZE=0" in harness.clprof_report(make_job(tmp_path, 256, 1)).stdout


def test_a_trace_cut_short_leaves_partial_barriers(tmp_path):
    make_job(tmp_path, 3, 400)
    os.truncate(tmp_path / "trace.1.bin", 100000)
    [barrier] = harness.report(tmp_path)["barriers"]
    assert 0 < barrier["partial"] < barrier["matched"] == barrier["count"] < 1200
