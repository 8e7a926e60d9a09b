"""The tracer in real jobs of Open MPI and MPICH."""

import json
import os
import re
import shutil

import pytest

import harness
from harness import line_of, total
from mpi_harness import MPIS, SETTINGS, build, make_job, mpirun

# What each rank of calls.c and calls.F90 makes.
CALLS = {"Init": 1, "Barrier": 3, "Allreduce": 2, "Reduce": 1, "Bcast": 1, "Allgather": 1,
         "Alltoall": 1, "Send": 2, "Recv": 1, "Isend": 1, "Irecv": 2, "Sendrecv": 1, "Wait": 1,
         "Waitall": 1, "Finalize": 1}
RESULT = "result 52\n"
LATE_NS = 120_000_000
BINDINGS = ["mpif.h", "use mpi", "use mpi_f08"]

each_mpi = pytest.mark.parametrize("mpi", MPIS)


def scenes(mpi):
    return build(mpi, "mpi/scenes.c", "-O0")  # an optimiser merges barriers on different lines


@pytest.fixture
def job(trace):
    def run(mpi, ranks, *command, **options):
        return trace(*mpirun(mpi, ranks), *command, **{**SETTINGS, **options})

    return run


@pytest.fixture
def scene(job):
    def run(mpi, name, **options):
        return job(mpi, 4, scenes(mpi), name, **options)

    return run


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def rank_files(ranks, suffix=""):
    return [f"trace.{rank}.bin{suffix}" for rank in ranks]


def calls(mpi, binding="C", *flags, **options):
    if binding == "C":
        return build(mpi, "mpi/calls.c", *flags, **options)
    return build(mpi, "mpi/calls.F90", f"-DBINDING={BINDINGS.index(binding) + 1}", "-w", *flags,
                 **options)


def assert_calls(report, binding="C"):
    source, more = ("mpi/calls.c", {}) if binding == "C" else ("mpi/calls.F90", {"Comm_split": 1})
    counted = {row["name"][4:]: row["count"] for row in report["calls"]
               if row["name"].startswith("MPI_")}
    assert counted == {name: 2 * count for name, count in {**CALLS, **more}.items()}
    [barrier] = report["barriers"]
    assert (barrier["count"], barrier["matched"], barrier["members"]) == (6, 6, "0-1")
    assert line_of(source, "barrier") in [frame["line"] for frame in barrier["frames"]]


def barriers_at(report, marker):
    line = line_of("mpi/scenes.c", marker)
    return {row["members"]: row for row in report["barriers"] if row["frames"][-1]["line"] == line}


def last_ranks(report, marker):
    return {members: row["last_rank"] for members, row in barriers_at(report, marker).items()}


@each_mpi
def test_c_calls_count_once_and_only_ranks_write(job, mpi):
    run = job(mpi, 2, calls(mpi))
    assert (run.stdout, run.stderr) == (RESULT, "")
    assert names(run.folder) == rank_files(range(2))
    report = run.report()
    assert_calls(report)
    assert [(p["rank"], p["host"], p["complete"]) for p in report["processes"]] == [
        (rank, os.uname().nodename, True) for rank in range(2)]
    assert report["mpi"]["size"] == 2
    assert re.match({"openmpi": r"Open MPI v\d", "mpich": r"MPICH +\d"}[mpi],
                    report["mpi"]["library"])


@each_mpi
@pytest.mark.parametrize("binding", BINDINGS)
def test_fortran_calls_count_once(job, mpi, binding):
    run = job(mpi, 2, calls(mpi, binding))
    assert run.stdout == RESULT
    report = run.report()
    assert_calls(report, binding)
    assert report["barriers"][0]["frames"][-1]["file"].endswith("calls.F90")


@each_mpi
@pytest.mark.parametrize("binding", ["C", *BINDINGS])
def test_mpi_in_a_plugin(job, mpi, binding):
    host = harness.build("mpi/plugin_host.c", opencl=False)
    run = job(mpi, 2, host, calls(mpi, binding, shared=True))
    assert run.stdout == RESULT
    assert_calls(run.report(), binding)


# For each letter of the table, the type and name that its parameter must have.
LETTERS = {
    "b": r"void \*sendbuf", "n": r"int (send)?count", "p": r"int (send|recv)count",
    "N": r"int (send|recv)counts\[]", "D": r"int s?displs\[]", "t": r"Datatype (send|data)type",
    "T": r"sendtypes\[]", "d": "int dest", "g": "int (send)?tag", "m": r"int (recv)?count",
    "M": r"int recvcounts\[]", "E": r"int r?displs\[]", "u": r"Datatype (recv|data)type",
    "U": r"recvtypes\[]", "s": "int source", "h": "int (recv)?tag", "c": r"MPI_Comm \w+",
    "o": "int root", "R": r"MPI_Request .*", "q": "int (in)?count", "k": r"MPI_Comm \*\w+",
    "r": r"MPI_Request \*request", "S": r"MPI_Status \*status", "A": r"statuses\[]",
    "f": r"int \*flag", "i": r"int \*inde?x", "I": r"indices\[]", "x": r"int \*outcount", ".": ""}


def test_the_table_agrees_with_the_prototypes():
    header = harness.execute([harness.need_command("mpicc.mpich"), "-E", "-include", "mpi.h",
                              "-xc", os.devnull]).stdout
    rows = re.findall(r'X\((\w+), (\w+), (\w+),[\s\\]+(\d+), "(.*)", \w+, (\w+)\)',
                      (harness.ROOT / "preload/mpi/table.h").read_text())

    def parameters(name):
        found = re.search(rf"\bMPI_{name}\((.*?)\)", header, re.S)
        return found and [one.strip() for one in found[1].split(",") if one != "void"]

    assert {row[0] for row in rows} >= set(CALLS)
    for name, lower, upper, count, letters, forms in rows:
        ordinary, large = parameters(name), parameters(f"{name}_c")
        assert (lower, upper) == (name.lower(), name.upper())
        assert int(count) == len(letters) == len(ordinary), name
        assert (forms == "BUFFER") == bool(large), name
        for letter, parameter, wide in zip(letters, ordinary, large or ordinary):
            assert re.search(f"{LETTERS[letter]}$", parameter), (name, letter)
            assert (parameter != wide) == (letter in "npNDmME"), (name, letter)


def test_functions_that_only_share_a_name_are_left_alone(trace):
    library = harness.build("mpi/namesakes.c", "-DLIBRARY", shared=True, opencl=False)
    run = trace(harness.build("mpi/namesakes.c", library, opencl=False))
    assert (run.stdout, run.stderr, run.traces) == ("10000000000 0 0\n", "", [])


@each_mpi
def test_opencl_before_mpi_and_a_child_of_a_rank(job, mpi):
    run = job(mpi, 2, build(mpi, "mpi/with_opencl.c", opencl=True), SIM_KERNEL_NS="tick=5e7")
    assert set(rank_files(range(2))) < set(names(run.folder)) and len(run.traces) == 3
    done = harness.clprof_report("--format=json", run.folder)
    report = json.loads(done.stdout)
    assert "warning" not in done.stderr
    assert sorted(str(process["rank"]) for process in report["processes"]) == ["0", "1", "None"]
    [barrier] = report["barriers"]
    assert barrier["last_rank"] == 1
    assert barrier["did_more"][0] == {"kind": "kernel", "name": "tick", "own_ns": 4 * 5 * 10**7,
                                      "others_ns": 5 * 10**7, "own_count": 4, "others_count": 1}


def test_mpi4py(job):
    harness.need_module("mpi4py")
    run = job("openmpi", 2, harness.PYTHON, harness.PROGRAMS / "mpi/scene.py")
    [barrier] = run.report()["barriers"]
    assert (barrier["count"], barrier["last_rank"]) == (6, 1)
    assert ("scene.py", line_of("mpi/scene.py", "barrier")) in [
        (os.path.basename(frame["file"] or ""), frame["line"]) for frame in barrier["frames"]]


@each_mpi
@pytest.mark.parametrize("binding", ["C", *BINDINGS])
@pytest.mark.parametrize("place", ["after", "before", "linked"])
def test_beside_another_tool(job, mpi, binding, place):
    source, flags = "mpi/other_tool.c", []
    if binding != "C":
        source, flags = "mpi/other_tool.F90", [f"-DBINDING={BINDINGS.index(binding) + 1}", "-w"]
    tool = build(mpi, source, *flags, shared=True)
    linked = [harness.PROGRAMS / source] if place == "linked" else []
    preload = {"after": f"{harness.TRACER}:{tool}", "before": f"{tool}:{harness.TRACER}",
               "linked": harness.TRACER}[place]
    program = calls(mpi, binding, *linked)
    run = job(mpi, 2, "env", f"LD_PRELOAD={preload}", program, via="bare")
    seen = "tool saw 3 barriers" + (", 1 broadcasts\n" if binding == "C" else "\n")
    assert sorted(run.stdout.splitlines(True)) == [RESULT, seen]
    assert_calls(run.report(), binding)


def test_no_message_is_added_under_mpich(job):
    counter = harness.build("mpi/count_sends.c", shared=True, opencl=False)
    bare, traced = (job("mpich", 4, "env", f"LD_PRELOAD={preload}", scenes("mpich"), "split",
                        via="bare", MPIR_CVAR_NOLOCAL=1)
                    for preload in (counter, f"{counter}:{harness.TRACER}"))
    assert bare.stdout.count(" sent ") == len(traced.traces) == 4
    assert sorted(traced.stdout.splitlines()) == sorted(bare.stdout.splitlines())


def test_no_message_is_added_under_open_mpi(job, tmp_path):
    """Open MPI's own monitor counts all traffic, that inside collectives too."""
    def traffic(via):
        job("openmpi", 4, scenes("openmpi"), "split", via=via,
            OMPI_MCA_pml="ob1,monitoring", OMPI_MCA_pml_monitoring_enable=1,
            OMPI_MCA_pml_monitoring_enable_output=3,
            OMPI_MCA_pml_monitoring_filename=tmp_path / via)
        return [line for path in sorted(tmp_path.glob(f"{via}.*.prof"))
                for line in path.read_text().splitlines() if line.startswith(("E\t", "I\t"))]

    bare = traffic("bare")
    assert bare and traffic("preload") == bare


@each_mpi
def test_late_rank_of_each_barrier(scene, mpi):
    run = scene(mpi, "world")
    report = run.report()
    assert last_ranks(report, "first") == {"0-3": 2}
    assert last_ranks(report, "second") == {"0-3": 1}
    barrier = barriers_at(report, "first")["0-3"]
    assert barrier["count"] == 12 and barrier["wait_ns"] > 3 * LATE_NS
    assert barrier["did_more"][0]["kind"] == "host"
    assert barrier["did_more"][0]["own_ns"] >= LATE_NS
    assert all(abs(rank["clock_offset_ns"]) < LATE_NS / 10 for rank in report["ranks"])
    [advice] = report["advice"]
    assert "the slow rank changes" in advice["text"]
    assert "rank 1" in advice["evidence"] and "rank 2" in advice["evidence"]


@each_mpi
@pytest.mark.parametrize("name, expected", [
    ("split", {"half": {"0,2": 2, "1,3": 1}}),
    ("inter", {"inter": {"0-1 with 2-3": 3}}),
    ("copies", {"first-copy": {"0-3": 3}, "second-copy": {"0-3": 0}}),
    ("threads", {"side-thread": {"0-3": 1}, "main-thread": {"0-3": 2}}),
])
def test_communicators_are_matched(scene, mpi, name, expected):
    report = scene(mpi, name).report()
    assert {marker: last_ranks(report, marker) for marker in expected} == expected
    assert all(row["matched"] == row["count"] and not row["partial"] for row in report["barriers"])


@each_mpi
def test_a_refused_barrier_returns_its_error(scene, mpi):
    run = scene(mpi, "refused")
    report = run.report()
    assert run.stdout == "MPI_ERR_COMM\n"
    assert total(report["calls"], "errors", name="MPI_Barrier") == 4
    assert total(report["barriers"]) == 4


@each_mpi
@pytest.mark.parametrize("ending", ["abort", "killed"])
def test_a_job_that_ends_early_is_reported(scene, mpi, ending):
    run = scene(mpi, ending, status=9 if ending == "abort" else None)
    report = run.report()
    assert run.returncode != 0
    assert [process["rank"] for process in report["processes"]] == [0, 1, 2, 3]
    assert not any(process["complete"] for process in report["processes"][:3])
    assert last_ranks(report, "first") == {"0-3": 2}
    assert f"scenes.c:{line_of('mpi/scenes.c', 'never-left')}" in run.text()


@each_mpi
def test_chosen_ranks(scene, mpi):
    run = scene(mpi, "world", CLPROF_RANKS="0,2")
    assert names(run.folder) == rank_files([0, 2])
    done = harness.clprof_report(run.folder)
    assert "No trace of ranks 1,3" in done.stderr
    assert "RANKS: 2 of 4" in done.stdout and "1,3" not in done.stdout
    barrier = barriers_at(run.report(), "first")["0-3"]
    assert (barrier["last_rank"], barrier["partial"]) == (2, 6)


def test_a_late_rank_without_a_trace_is_suspected(tmp_path):
    def suspected():
        return "may be one with no trace" in " ".join(harness.clprof_report(job).stdout.split())

    job = make_job(tmp_path, 8, 4)
    assert not suspected()
    (job / "trace.5.bin").unlink()
    assert suspected()


@each_mpi
def test_totals_only(scene, mpi):
    run = scene(mpi, "split", CLPROF_MAX_SIZE=0)
    barrier = barriers_at(run.report(), "half")["1,3"]
    assert (barrier["count"], barrier["last_rank"], barrier["by_rank"]["min_rank"]) == (8, None, 1)
    assert "rank 1?" in run.text()


@pytest.mark.parametrize("settings, told", [({}, True), ({"CLPROF_MAX_SIZE": "0"}, False)])
def test_a_large_job_is_told_about_totals(job, settings, told):
    preload = f"{harness.TRACER}:{harness.build('mpi/large_world.c', shared=True, opencl=False)}"
    run = job("mpich", 1, "env", f"LD_PRELOAD={preload}", scenes("mpich"),
              via="bare", **settings)
    assert ("CLPROF_MAX_SIZE=0" in run.stderr) == told


def need_allowed(*unshare):
    harness.need(harness.execute([*unshare, "true"], status=None).returncode == 0,
                 f"the privilege to run {' '.join(unshare)}")


@each_mpi
def test_equal_pids_on_two_hosts(tmp_path, mpi):
    apart = ["unshare", "--pid", "--fork", "--mount-proc", "--uts"]
    need_allowed(*apart)
    env = harness.environment(CLPROF_OUTPUT="trace.%p.bin", CLPROF_RUN_ID="one", **SETTINGS)
    for host in "left", "right":
        harness.execute([*apart, "sh", "-c", f"hostname {host} && exec {scenes(mpi)}"],
                        tmp_path, env)
    processes = [harness.report(path)["processes"][0] for path in tmp_path.glob("*.bin")]
    assert sorted((p["host"], p["pid"]) for p in processes) == [("left", 1), ("right", 1)]


@each_mpi
@pytest.mark.parametrize("hosts", [1, 3])
def test_clocks_hours_apart(job, mpi, hosts):
    """Under other host names the calendar's clock is not trusted, and only barriers are left."""
    need_allowed("unshare", "--time", "--uts")

    def shifted(seconds):
        rename = f"hostname ahead{seconds} &&" if hosts > 1 else ""
        return [":", "-n", 1, "unshare", "--uts", "--time", "--monotonic", seconds,
                "sh", "-c", f"{rename} exec {scenes(mpi)} world"]

    report = job(mpi, 2, scenes(mpi), "world", *shifted(7200), *shifted(36000)).report()
    assert report["mpi"]["hosts"] == hosts
    assert last_ranks(report, "first") == {"0-3": 2}
    assert last_ranks(report, "second") == {"0-3": 1}
    assert [round(rank["clock_offset_ns"] / 1e8) for rank in report["ranks"]] == [
        0, 0, -72000, -360000]


@each_mpi
def test_two_jobs_at_once_in_one_folder(tmp_path, mpi):
    command = [*mpirun(mpi, 4), scenes(mpi), "copies"]
    env = harness.environment(**SETTINGS)
    for started in [harness.start(command, tmp_path, env) for _ in range(2)]:
        harness.finish(started)
    files = sorted(tmp_path.iterdir())
    assert len({harness.report(path)["processes"][0]["pid"] for path in files}) == 8
    warnings = harness.clprof_report(*files).stderr
    assert "different runs" in warnings and "No trace" not in warnings
    assert total(harness.report(*files)["barriers"], "matched") == 24


@each_mpi
def test_a_smaller_rerun_and_a_stray_trace(tmp_path, mpi):
    for ranks in 3, 2:
        harness.run(tmp_path, *mpirun(mpi, ranks), calls(mpi), **SETTINGS)
    assert names(tmp_path) == sorted(rank_files(range(2)) + rank_files(range(3), ".old"))
    shutil.copy(tmp_path / "trace.2.bin.old", tmp_path / "trace.2.bin")
    shutil.copy(tmp_path / "trace.1.bin", tmp_path / "copy.bin")
    warnings = harness.clprof_report(tmp_path).stderr
    assert "trace.2.bin" in warnings and "different runs" in warnings and "duplicate" in warnings
    assert_calls(harness.report(tmp_path))


@each_mpi
def test_output_pattern(job, mpi):
    run = job(mpi, 2, calls(mpi), CLPROF_OUTPUT="%h/%j.%r.bin", SLURM_JOB_ID=77)
    [folder] = run.folder.iterdir()
    assert (folder.name, names(folder)) == (os.uname().nodename, ["77.0.bin", "77.1.bin"])
    assert_calls(harness.report(folder))


@each_mpi
@pytest.mark.parametrize("way, depth", [("throw", None), ("longjmp", None), ("longjmp", 0),
                                        ("return", None)])
def test_calls_after_an_error_are_recorded_however_its_handler_left(job, mpi, way, depth):
    report = job(mpi, 2, build(mpi, "mpi/errors.cpp"), way, CLPROF_STACK_DEPTH=depth).report()
    assert total(report["calls"], name="MPI_Barrier") == total(report["barriers"], "matched") == 400
    sends = (total(report["calls"], name="MPI_Send"), report["lost"]["records"])
    assert sends == ((2, 0) if way == "return" else (0, 2))


@each_mpi
@pytest.mark.parametrize("order", ["outside", "inside"])
def test_the_launcher_around_or_under_mpirun(trace, mpi, order):
    starter, launcher = mpirun(mpi, 2), [harness.LAUNCHER]
    words = launcher + starter if order == "outside" else starter + launcher
    run = trace(*words, calls(mpi), via="bare", **SETTINGS)
    assert run.stdout == RESULT
    assert names(run.folder) == rank_files(range(2))
    assert_calls(run.report())
    assert run.stderr.count(", 2 ranks, ") == (order == "outside")


@each_mpi
def test_the_example_has_an_imbalance_to_find(job, mpi, real_driver, tmp_path):
    source = harness.ROOT / "examples/flame/flame.c"
    # These run the slow kernel in less than the scheduler's time slice.
    if rounds := {"intel": 1200, "pocl7": 200}.get(real_driver):
        before, after = source.read_text().split("i < 40;")
        source = tmp_path / "flame.c"
        source.write_text(f"{before}i < {rounds};{after}")
    flame = build(mpi, str(source), opencl=True)
    plain, balanced = (job(mpi, 4, flame, *how, driver=real_driver) for how in ([], ["balanced"]))
    assert plain.stdout == balanced.stdout != ""
    assert names(plain.folder) == rank_files(range(4))
    report = plain.report()
    [react] = [row for row in report["over_ranks"] if row["name"] == "react"]
    assert (react["count"], react["max_rank"]) == (4 * 60, 2)
    [barrier] = report["barriers"]
    assert barrier["last_rank"] == 2
    assert "react" in [excess["name"] for excess in barrier["did_more"]]
