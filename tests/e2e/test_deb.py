"""The Debian package, made from the build that the other tests run."""

import platform

import pytest

from harness import BUILD, ROOT, build, execute, make, need_command, total


@pytest.fixture(scope="module")
def package():
    need_command("dh")
    make("deb")
    [path] = BUILD.glob("deb/*.deb")
    return path


def field(package, name):
    return execute(["dpkg-deb", "--field", package, name]).stdout.strip()


def test_lintian_has_no_error_or_warning(package):
    done = execute([need_command("lintian"), "--fail-on", "error,warning", package], status=None)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


def test_version_and_dependencies(package):
    assert field(package, "Version") == (ROOT / "VERSION").read_text().strip()
    depends, suggests = field(package, "Depends"), field(package, "Suggests")
    assert "libdw1" in depends and ("libunwind8" in depends) == (platform.machine() == "x86_64")
    for optional in ("mpi", "fortran"):
        assert optional in suggests and optional not in depends


def test_the_unpacked_package_traces_and_reports(package, trace, tmp_path):
    execute(["dpkg-deb", "--extract", package, tmp_path])
    usr = tmp_path / "usr"
    run = trace("ticks.c", driver="pocl", LD_PRELOAD="libclprof.so", LD_LIBRARY_PATH=usr / "lib")
    assert "ticks.c:" in execute([usr / "bin/clprof-report", "trace.bin"], run.folder).stdout
    run = trace(usr / "bin/clprof", build("ticks.c"), via="bare", driver="pocl")
    assert total(run.report()["kernels"], name="tick") == 10 and "scenario.h:" in run.stderr
    assert (usr / "share/bash-completion/completions/clprof-report").is_file()
