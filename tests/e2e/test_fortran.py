"""The Fortran modules clprof and profiler, and how the modules are installed."""

import re
import shutil

import pytest

import harness
import timed
from timed import script


def test_the_module_clprof_reaches_the_timers(tmp_path):
    done = timed.run(tmp_path, [timed.build("module_calls.f90")])
    assert [" ".join(line.split()) for line in done.stdout.splitlines()] == [
        "path 3 15000000006 24", "halo 5 0", "dump 1 0", "a:b:c 1 0", "hidden 0 -2",
        "forgotten 0 -2", "interval 1", "memory 2 2 60 5000000100", "add_counter T", "counter 0 -2",
        "markers 0", "events 0 -2"]
    lines = (tmp_path / "unit.txt").read_text().splitlines()
    assert (lines[0], lines[-1]) == ("before", "after") and any("ocean" in line for line in lines)
    assert len(lines) == len((tmp_path / "file.txt").read_text().splitlines()) + 2


def test_a_macro_compiles_the_calls_out(tmp_path):
    assert "added" in timed.run(tmp_path, [timed.build("macros.F90")]).stdout
    includes = [flag for flag in timed.flags("clprof-fortran") if flag.startswith("-I")]
    without = harness.build("timers/macros.F90", "-DCLPROF_DISABLE", *includes, opencl=False)
    assert timed.run(tmp_path, [without]).stdout == "done\n"


def profile(path):
    """(name, average, total, calls) of each row."""
    lines = path.read_text().splitlines()
    assert lines[:4] + lines[-1:] == [
        "before", "", "  *** Code Profile Information",
        "Symbol Name" + " " * 59 + "Average Time  TotalTime     Num Calls", "after"]
    number = r"   (\d\.\d{5}E[-+]\d\d)"
    layout = rf"(.{{68,}}){number}{number}  ([ \d]{{9}})"
    rows = [re.fullmatch(layout, line) for line in lines[4:-1]]
    return [(row[1].rstrip(), float(row[2]), float(row[3]), int(row[4])) for row in rows]


def test_intervals_are_merged_over_threads_and_sorted_by_average(tmp_path):
    done = script(tmp_path, "v_construct parallel v_took|often|20 join v_took|slow|30 "
                            "v_start|1 v_start|2 v_stop|1|overlap v_stop|2|overlap "
                            "init_quiet|nl val|other v_destruct v_write|out v_sort")
    rows = profile(tmp_path / "out")
    assert [(name, calls) for name, _, _, calls in rows] == [
        ("slow", 1), ("often", 3), ("overlap", 2)]
    assert rows[1][1:3] == pytest.approx((20, 60), abs=3)
    assert [line.split()[:2] for line in done.stdout.splitlines()[1:]] == [
        ["slow", "1"], ["often", "3"]]


def test_the_table_has_no_limit_and_writing_leaves_it_whole(tmp_path):
    long = "n" * 100
    script(tmp_path, f"v_many|1500 v_took|{long}|1 v_write|first v_many|1500 v_took|{long}|1 "
                     "v_write|out")
    rows = profile(tmp_path / "out")
    assert len(rows) == 1501 and {row[3] for row in rows} == {2}
    assert long in [row[0] for row in rows]


def test_an_interval_may_span_mpi_init(tmp_path):
    script(tmp_path, "v_start|1 spin|0.01 v_stop|1|start-up v_write|out", mpi="openmpi", ranks=1)
    assert 0.01 <= profile(tmp_path / "out")[0][2] < harness.TIMEOUT_S


def test_the_hash_function(tmp_path):
    def expected(name):
        value = 5381
        for character in name:
            value = (33 * value + ord(character) + 2**63) % 2**64 - 2**63
        return str(abs(value) % 1000 + 1)

    names = ["a", "equilibrium_converge", "signal_get_modeled", *("z" * n for n in range(10, 20))]
    done = script(tmp_path, [f"v_hash|{name}" for name in names])
    assert done.stdout.split() == [expected(name) for name in names]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An installed tree that has been moved."""
    timed.flags("clprof-fortran")
    folder = tmp_path_factory.mktemp("install")
    harness.execute(["make", "-s", "-o", "all", f"BUILD={harness.BUILD}", f"DESTDIR={folder}",
                     "PREFIX=/first", "install-timers", "install-gptl", "install-fortran"],
                    cwd=harness.ROOT)
    return shutil.move(folder / "first", folder / "moved")


def test_a_moved_tree_builds_programs_that_need_neither_mpi_nor_opencl(tmp_path, installed):
    source = harness.PROGRAMS / "timers/macros.F90"
    harness.execute(["gfortran", source, *timed.flags("clprof-fortran", installed)], cwd=tmp_path)
    assert "added" in timed.run(tmp_path, ["./a.out"]).stdout
    libraries = harness.execute(["ldd", tmp_path / "a.out"]).stdout
    assert all(str(installed) in line for line in libraries.splitlines() if "clprof" in line)
    assert "libmpi" not in libraries and "OpenCL" not in libraries


def test_the_installed_sources_build_against_the_timers_and_the_glue(tmp_path, installed):
    sources = installed / "share/clprof/fortran"
    names = ["clprof_c.f90", "clprof_text.f90", "clprof.f90", "perf_mod.f90", "profiling_oct_m.f90",
             "profiler.F90", "gptl.f90"]
    assert sorted(names) == sorted(path.name for path in sources.iterdir())
    libraries = [flag for flag in timed.flags("clprof-fortran", installed) if flag[1] != "I"]
    harness.execute(["gfortran", "-DPROFILE_ON", *(sources / name for name in names),
                     harness.PROGRAMS / "timers/profile_off.f90", *libraries], cwd=tmp_path)
    assert "work" in timed.run(tmp_path, ["./a.out"]).stdout


def test_without_profile_on_nothing_is_recorded_or_linked(tmp_path, installed):
    harness.execute(["gfortran", installed / "share/clprof/fortran/profiler.F90",
                     harness.PROGRAMS / "timers/profile_off.f90"], cwd=tmp_path)
    assert timed.run(tmp_path, ["./a.out"]).stdout == "0.0\n"


def test_the_example(tmp_path):
    done = timed.run(tmp_path, [timed.build(harness.ROOT / "examples/climate.f90")])
    assert done.stdout.count(" halo ") == 3 and "400 halo exchanges" in done.stdout


def test_the_modules_timers_gain_device_time(trace):
    program = timed.build("device.f90", harness.build("timers/device.c", shared=True))
    run = trace(program, SIM_KERNEL_NS=5000, OCT_PARSE_ENV=1, OCT_ProfilingMode="prof_time")
    step_ns = 5000 + 1004
    assert {row["path"][-1]: row["device_ns"] for row in run.report()["regions"]} == {
        "COMPLETE_RUN": 2 * step_ns, "ocean": 2 * step_ns, "HPSI": step_ns}
    assert "steps" in run.stdout and run.stdout.endswith("events 0 2 10000\n")
    assert harness.total(run.report("--buffer", "density")["transfers"], kind="read") == 2
