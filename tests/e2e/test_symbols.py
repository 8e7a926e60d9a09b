"""Frames get their function, file and line from wherever the symbols are, or no name at all."""

import json
import os
import shutil

import pytest
from harness import REPORT, build, clprof_report, execute, line_of, need_command

SOURCE = "report_frames.cpp"
NAMED = [("main", line_of(SOURCE, "main")), ("ocean::Grid::step", line_of(SOURCE, "step")),
         ("ocean::launch<int>", line_of(SOURCE, "launch"))]


def frames_of(report, depth):
    (path,) = report["call_paths"]
    return [(frame["function"], frame["line"]) for frame in path["frames"][-depth:]]


def build_id(binary):
    notes = execute(["readelf", "-n", binary]).stdout
    return notes.split("Build ID: ")[1].split()[0]


@pytest.fixture
def app(tmp_path):
    """A copy of the program that a test may strip, replace or move."""
    (tmp_path / "bin").mkdir()
    shutil.copy(build(SOURCE), tmp_path / "bin/app")
    return tmp_path / "bin/app"


def split_symbols(binary, debug_file):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    execute(["objcopy", "--only-keep-debug", binary, debug_file])
    execute(["strip", binary])


@pytest.mark.parametrize("compiler, flags", [
    ("c++", []), ("c++", ["-O0", "-gdwarf-4"]), ("c++", ["-no-pie", "-gz"]), ("c++", ["-flto"]),
    ("c++", ["-gsplit-dwarf"]), ("clang++", [])])
def test_inlined_calls_are_frames_with_readable_names(trace, compiler, flags):
    report = trace(build(SOURCE, *flags, compiler=compiler)).report()
    assert frames_of(report, 3) == NAMED
    assert os.path.samefile(report["call_paths"][0]["frames"][-1]["file"],
                            os.path.dirname(__file__) + "/../programs/" + SOURCE)


def test_fortran_names_and_hiding_a_wrapper_library(trace):
    source, library = "report_frames.f90", build("report_wrapper.c", shared=True)
    run = trace(build(source, "-O0", library))
    fortran = [("model", line_of(source, "model")), ("ocean::step", line_of(source, "step")),
               ("inner", line_of(source, "inner"))]
    wrapper = ("launch", line_of("report_wrapper.c", "launch"))
    assert frames_of(run.report(), 4) == [*fortran, wrapper]
    for pattern in "libreport_wrapper", "*wrapper.c", "launch":
        assert frames_of(run.report("--hide", pattern), 3) == fortran


def test_a_stripped_program_shows_offsets_and_one_hint(trace, app):
    execute(["strip", app])
    run = trace(app)
    assert frames_of(run.report(), 2) == [(None, None)] * 2
    offset = run.report()["call_paths"][0]["frames"][-1]["offset"]
    where = execute(["addr2line", "-e", build(SOURCE), hex(offset)]).stdout
    assert f"{SOURCE}:{line_of(SOURCE, 'launch')}" in where
    text = run.text()
    assert f"app+{offset:#x}" in text and text.count("No debug symbols for app:") == 1


def test_a_debug_file_beside_the_program_is_found(trace, app):
    split_symbols(app, app.parent / ".debug/app.debug")
    execute(["objcopy", f"--add-gnu-debuglink={app.parent}/.debug/app.debug", app])
    assert frames_of(trace(app).report(), 3) == NAMED


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_a_rebuilt_program_gets_a_warning_and_no_names(trace, app, tmp_path, flags):
    shutil.copy(build(SOURCE, *flags), app)
    run = trace(app)
    assert frames_of(run.report(), 3) == NAMED
    (tmp_path / "root").mkdir()
    app.rename(tmp_path / "root/app")
    shutil.copy(build(SOURCE, "-O0", *flags), app)
    assert "app has been rebuilt" in clprof_report(run.folder).stderr
    assert frames_of(run.report(), 2) == [(None, None)] * 2
    report = run.report("--sysroot", tmp_path / "root")
    assert frames_of(report, 3) == NAMED and not report["warnings"]


@pytest.mark.parametrize("removed", [False, True])
def test_a_sysroot_is_searched_by_build_id(trace, app, tmp_path, removed):
    name = build_id(app)
    split_symbols(app, tmp_path / f"root/usr/lib/debug/.build-id/{name[:2]}/{name[2:]}.debug")
    run = trace(app)
    if removed:
        app.unlink()
        assert "app cannot be read" in clprof_report(run.folder).stderr
    assert frames_of(run.report("--sysroot", tmp_path / "root"), 3) == NAMED


def test_debuginfod_is_asked_only_with_the_flag(trace, app, tmp_path):
    need_command("debuginfod-find")
    split_symbols(app, tmp_path / f"server/buildid/{build_id(app)}/debuginfo")
    run = trace(app)
    env = {**os.environ, "DEBUGINFOD_URLS": f"file://{tmp_path}/server",
           "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache")}
    command = [REPORT, "--format", "json", run.folder]
    assert frames_of(json.loads(execute(command, env=env).stdout), 1) == [(None, None)]
    assert not (tmp_path / "cache").exists()
    assert frames_of(json.loads(execute([*command, "--debuginfod"], env=env).stdout), 3) == NAMED
