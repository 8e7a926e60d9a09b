"""Python frames and the clprof module, on Debian's interpreter and on conda-forge's."""

import collections
import functools
import json
import os
import shutil
from pathlib import Path

import pytest

from harness import (BUILD, PROGRAMS, PYTHON, ROOT, TRACER, build, execute, line_of,
                     need_command, need_conda, need_module, total)

MODULE_FOLDER = BUILD / "lib/clprof/python"
VERSIONS = ["debian", "3.10", "3.11", "3.12", "3.13", "3.14"]


@functools.cache
def interpreter(version):
    if version == "debian":
        need_module("pyopencl")
        return Path(PYTHON)
    return need_conda(f"python-{version}") / "bin/python3"


@pytest.fixture(params=VERSIONS)
def python(request):
    return interpreter(request.param)


@pytest.fixture
def debian():
    return interpreter("debian")


def config(python, *names):
    script = f"import sysconfig; print(*sysconfig.get_config_vars(*{names}), sep='\\n')"
    return execute([python, "-c", script]).stdout.splitlines()


def is_script(frame):
    return (frame["file"] or "").endswith((".py", ">"))


def places(row, script):
    path = str(PROGRAMS / script)
    return [(frame["function"], frame["line"]) for frame in row["frames"] if frame["file"] == path]


def launches_by_place(report, script):
    counts = collections.Counter()
    for row in report["call_paths"]:
        if row["name"] == "tick":
            counts[tuple(places(row, script))] += row["count"]
    return counts


def test_offsets_agree_with_the_headers(python):
    include, = config(python, "INCLUDEPY")
    execute([build("python_layout.c", f"-I{ROOT}", "-isystem", include,
                   "-Wno-deprecated-declarations", opencl=False)])


def check_lines(run):
    script = "python_lines.py"
    report = run.report()

    def path(name):
        return ("<module>", line_of(script, f"call_{name}")), (name, line_of(script, name))

    assert launches_by_place(report, script) == {path("smooth"): 20, path("sharpen"): 40}
    for row in report["call_paths"]:
        assert row["frames"][0]["function"] == "<module>"
        native = [Path(frame["module"]).name for frame in row["frames"] if not is_script(frame)]
        assert native and all(name.startswith("_cl.") for name in native)
    read, = (row for row in report["call_paths"] if row["name"] == "read")
    assert places(read, script)[-1] == ("save", line_of(script, "copy"))
    leak, = (row for row in report["memory"]["leaks"] if row["bytes"] == 12345)
    assert places(leak, script)[-1] == ("save", line_of(script, "leak"))


def test_two_functions_show_their_counts_and_lines(trace, python):
    check_lines(trace(python, PROGRAMS / "python_lines.py"))


@pytest.mark.parametrize("via", ["launcher", "layer"])
def test_on_a_real_driver(trace, debian, via, real_driver):
    check_lines(trace(debian, PROGRAMS / "python_lines.py", via=via, driver=real_driver))


def test_reports_point_at_the_users_line(trace, debian):
    script = "python_lines.py"
    run = trace(debian, PROGRAMS / script, SIM_KERNEL_NS="1e6")
    text = run.text()
    for marker in "smooth", "sharpen", "leak":
        assert f"{script}:{line_of(script, marker)}" in text
    waits = [places(row, script)[-1] for row in run.report()["waits"] if places(row, script)]
    assert ("sharpen", line_of(script, "wait")) in waits


def test_the_interpreter_is_folded_away_at_shutdown_too(trace, debian):
    run = trace(debian, "-c", "from python_setup import *", PYTHONPATH=PROGRAMS)
    timeline = run.text("--format", "perfetto")
    assert "clReleaseMemObject" in timeline and "Py_FinalizeEx" not in timeline


def test_stacks_equal_the_interpreters_own(trace, python):
    run = trace(python, PROGRAMS / "python_paths.py", SIM_KERNEL_NS="1e5")
    expected = {tuple(map(tuple, stack)): count for stack, count in json.loads(run.stdout)}
    recorded = collections.Counter()
    for row in run.report()["call_paths"]:
        stack = ((f["function"], f["file"], f["line"]) for f in row["frames"] if is_script(f))
        recorded[tuple(stack)] += row["count"]
    assert recorded == expected
    assert "clprof" not in run.stderr


def test_code_that_the_jit_compiled_has_the_same_stack(trace):
    script = ("import sys; from python_setup import *\n"
              "def hot(compiled=0):\n"
              "    for _ in range(20000):\n"
              "        compiled += sys._jit.is_active()\n"
              "        cl.enqueue_nd_range_kernel(queue, tick, (1,), None)\n"
              "    return compiled\n"
              "print(hot()); queue.finish()")
    run = trace(interpreter("3.14"), "-c", script, PYTHONPATH=PROGRAMS, PYTHON_JIT=1,
                SIM_MODE="fast")
    assert 1000 < int(run.stdout) < 19000
    row, = run.report()["call_paths"]
    assert row["count"] == 20000
    assert [(frame["function"], frame["line"]) for frame in row["frames"][:2]] == [
        ("<module>", 7), ("hot", 5)]


def test_a_deep_stack_keeps_its_innermost_frames(trace, debian):
    script = ("from python_setup import *\n"
              "def down(n):\n"
              "    down(n - 1) if n else cl.enqueue_nd_range_kernel(queue, tick, (1,), None)\n"
              "down(500); queue.finish()")
    run = trace(debian, "-c", script, PYTHONPATH=PROGRAMS, CLPROF_STACK_DEPTH=20)
    row, = run.report()["call_paths"]
    names = [frame["function"] for frame in row["frames"] if is_script(frame)]
    assert 10 < len(names) < 20 and set(names) == {"down"}


def test_endless_distinct_stacks_are_cut_and_still_counted(trace, debian):
    script = ("from python_setup import *\n"
              "def tree(n):\n"
              "    if not n: return cl.enqueue_nd_range_kernel(queue, tick, (1,), None)\n"
              "    tree(n - 1)\n"
              "    tree(n - 1)\n"
              "def down(n): down(n - 1) if n else tree(15)\n"
              "down(40); queue.finish()")
    run = trace(debian, "-c", script, PYTHONPATH=PROGRAMS, SIM_MODE="fast")
    launches = collections.Counter()
    for line in run.text("--format", "folded").splitlines():
        launches[line.count("tree;")] += int(line.split()[-1]) // 1000
    assert set(launches) == {8, 16} and launches[16] > 10000
    assert sum(launches.values()) == 2**15


def test_shutdown_with_daemon_threads(trace, python):
    script = "python_shutdown.py"
    run = trace(python, PROGRAMS / script, SIM_MODE="virtual")
    counts = launches_by_place(run.report(), script)
    assert {(name.removeprefix("Last."), line): n for ((name, line),), n in counts.items()} == {
        ("at_exit", line_of(script, "at_exit")): 1,
        ("__del__", line_of(script, "last")): 1,
    }


def launches_of_work(report):
    counts = launches_by_place(report, "python_processes.py")
    assert {path[-1] for path in counts} == {("work", line_of("python_processes.py", "work"))}
    return sum(counts.values())


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing(trace, debian, method):
    run = trace(debian, PROGRAMS / "python_processes.py", method, SIM_MODE="virtual")
    assert len(run.traces) == 3
    assert launches_of_work(run.report()) == 13


def test_mpi4py(trace, debian):
    need_module("mpi4py")
    script = "python_processes.py"
    run = trace(need_command("mpirun.openmpi"), "--allow-run-as-root", "--oversubscribe", "-n", 2,
                debian, PROGRAMS / script, "mpi")
    report = run.report()
    assert launches_of_work(report) == 3
    assert [("<module>", line_of(script, "barrier"))] in [
        places(row, script) for row in report["barriers"]]


def check_embedded(run):
    paths = collections.Counter()
    ours = {"main", "run_script", "from_script", "launch", "<module>", "step"}
    for row in run.report()["call_paths"]:
        names = [frame["function"] or "" for frame in row["frames"]]
        assert "_PyEval_EvalFrameDefault" not in names
        paths[tuple(name for name in names if name in ours)] += row["count"]
    assert paths == {
        ("main", "launch"): 4,
        ("main", "run_script", "<module>", "step", "from_script", "launch"): 5,
    }


def test_embedded_as_libpython(trace, python):
    include, folder, version, prefix = config(python, "INCLUDEPY", "LIBDIR", "VERSION", "prefix")
    program = build("python_embed.c", "-isystem", include, f"-L{folder}", f"-lpython{version}",
                    f"-Wl,-rpath,{folder}")
    check_embedded(trace(program, PYTHONHOME=prefix))


def test_embedded_statically(trace, debian):
    include, folder, library = config(debian, "INCLUDEPY", "LIBPL", "LIBRARY")
    program = build("python_embed.c", "-isystem", include, "-no-pie", "-rdynamic",
                    f"{folder}/{library}", "-lexpat", "-lz", "-lm")
    check_embedded(trace(program, PYTHONHOME="/usr"))


@pytest.mark.parametrize("version, said", [
    ("3.9", "Python 3.9."), ("3.13t", "(free-threaded build)")])
def test_an_unknown_version_gets_native_stacks_and_one_line(trace, version, said):
    run = trace(interpreter(version), PROGRAMS / "python_ctypes.py")
    line, = run.stderr.splitlines()
    assert said in line and "native stacks only" in line
    leak, = run.report()["memory"]["leaks"]
    assert leak["frames"] and not any(map(is_script, leak["frames"]))


@pytest.mark.parametrize("version, exported, said", [
    ("3.99.0", "_Py_ForgetReference", "3.99.0"),
    ("3.99.0", "_Py_NegativeRefcount", "3.99.0"),
    ("3.99.0", "_Py_MergeZeroLocalRefcount", "3.99.0"),
    ("3.14.0rc1", "_Py_ForgetReference", "3.14.0rc1"),
    ("3.14.0", "_Py_NegativeRefcount", "3.14.0 (debug build)"),
    ("3.12.0", "_Py_ForgetReference", "3.12.0 (built with trace-refs)")])
def test_a_build_is_named_only_by_what_is_known_of_its_version(trace, version, exported, said):
    run = trace(build("python_stand_in.c", "-rdynamic", f'-DVERSION="{version}"',
                      f"-DEXPORTED={exported}"))
    assert run.stderr == (
        f"clprof: cannot read the frames of Python {said}; recording native stacks only\n")


@pytest.mark.parametrize("version, via", [
    ("debian", "launcher"), ("debian", "layer"), ("3.10", "preload"), ("3.13", "preload"),
    ("3.14", "preload")])
def test_regions_and_buffer_names(trace, version, via):
    run = trace(interpreter(version), PROGRAMS / "python_regions.py", via=via,
                PYTHONPATH=None if via == "launcher" else MODULE_FOLDER)
    assert run.stdout == "end\n[1, 2]\n"
    report = run.report()
    assert {tuple(row["path"]): (row["count"], row["device_ns"]) for row in report["regions"]} == {
        ("set-up",): (1, 0),
        ("step",): (3, 3000),
        ("step", "größe"): (3, 3000),
        ("produce",): (3, 2000),
        ("task",): (4, 4000),
    }
    assert total(report["kernels"], name="tick") == 10
    files = {frame["file"] for row in report["call_paths"] for frame in row["frames"]}
    assert str(MODULE_FOLDER / "clprof.py") not in files
    assert "pressure" in run.text() and "velocity" in run.text()


def test_the_module_does_nothing_without_the_tracer(trace, debian, tmp_path):
    shutil.copy(MODULE_FOLDER / "clprof.py", tmp_path)
    run = trace(debian, PROGRAMS / "python_regions.py", via="bare", PYTHONPATH=tmp_path)
    assert (run.stdout, run.stderr, os.listdir(run.folder)) == ("end\n[1, 2]\n", "", [])


@pytest.mark.parametrize("via, hidden", [("bare", []), ("preload", ["hidden"]),
                                         ("layer", ["hidden"])])
def test_events_are_charged_to_names(trace, debian, via, hidden):
    run = trace(debian, PROGRAMS / "python_events.py", *hidden, via=via, PYTHONPATH=MODULE_FOLDER,
                SIM_KERNEL_NS="100/200/600")
    sums, after_reset, _, printed, refusal = run.stdout.splitlines()
    assert (sums, after_reset, run.stderr) == ("6 1800 100 600 0 0", "0 0 0 0 0 0", "")
    assert printed.split() == ["1", "0", *["0.000000100"] * 4, "unwaited"]
    assert refusal == "clprof: Buffer is not an OpenCL event"


def test_the_tracer_needs_no_symbol_of_python():
    assert "Py" not in execute(["nm", "--dynamic", "--undefined-only", TRACER]).stdout
