"""What a new user does: the demo, and an installation from the release tarball."""

import os
import shutil

import pytest

import harness
from harness import ROOT, build, execute, need, need_command, total

VERSION = (ROOT / "VERSION").read_text().strip()


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """Installed from the tarball through DESTDIR, then moved, with the sources deleted."""
    need((ROOT / ".git").exists(), "a git checkout")
    folder = tmp_path_factory.mktemp("install")
    tarball = ROOT / f"clprof-{VERSION}.tar.gz"
    execute(["make", "dist"], cwd=ROOT)
    execute(["tar", "xf", tarball], cwd=folder)
    tarball.unlink()
    sources = folder / f"clprof-{VERSION}"
    execute([
        "make", f"-j{os.cpu_count()}", "install", "BUILD=build", "CFLAGS=-O1", "PREFIX=/opt/clprof",
        f"DESTDIR={folder}/stage"
    ], cwd=sources, timeout=900)
    shutil.rmtree(sources)
    return (folder / "stage/opt/clprof").rename(folder / "moved")


def test_the_installed_files(tree):
    expected = """bin/clprof bin/clprof-report bin/clprof-report-mpi bin/clprof-replay
        include/clprof.h lib/clprof/clprof-gate
        lib/libclprof.so lib/libclprof-timers.so lib/clprof/libOpenCL.so.1
        lib/pkgconfig/clprof.pc lib/pkgconfig/clprof-fortran.pc lib/cmake/clprof/clprof-config.cmake
        share/bash-completion/completions/clprof""".split()
    expected += [f"share/man/man{page.suffix[1:]}/{page.name}" for page in ROOT.glob("docs/man/*")]
    assert [name for name in expected if not (tree / name).is_file()] == []


@pytest.mark.parametrize("command", ["clprof", "clprof-report", "clprof-replay"])
def test_version_help_and_manual(tree, command):
    assert execute([tree / "bin" / command, "--version"]).stdout == f"{command} {VERSION}\n"
    assert command in execute([tree / "bin" / command, "--help"]).stdout
    assert "SYNOPSIS" in execute([need_command("man"), "-M", tree / "share/man", command]).stdout


@pytest.mark.parametrize("command", ["clprof", "clprof-report"])
def test_only_the_replay_links_opencl(tree, command):
    assert "libOpenCL" not in execute(["ldd", tree / "bin" / command]).stdout


def test_the_two_commands(trace, tree, real_driver):
    run = trace("ticks.c", driver=real_driver, LD_PRELOAD="libclprof.so",
                LD_LIBRARY_PATH=tree / "lib")
    shown = execute([tree / "bin/clprof-report", "trace.bin"], cwd=run.folder).stdout
    assert "tick" in shown and "ticks.c:" in shown


def test_the_launcher_through_a_link(trace, tree, tmp_path):
    (tmp_path / "clprof").symlink_to(tree / "bin/clprof")
    run = trace(tmp_path / "clprof", build("ticks.c"), via="bare")
    assert total(run.report()["kernels"], "total_ns") == 10000
    assert "scenario.h:" in run.stderr


def test_the_demo(real_driver):
    shown = execute([ROOT / "scripts/demo"], env=harness.environment("bare", real_driver),
                    timeout=900).stdout
    for word in ("degrees", "partial_dot", "solve_step", "heat.c:"):
        assert word in shown
