"""The build for aarch64, cross-compiled and run under qemu-user."""

import json
import os
import platform
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BUILD, ROOT, build, execute, line_of, make, need, need_command, total

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="cross-compiles from x86-64")

CROSS = BUILD / "aarch64"
SYSROOT = CROSS / "root"
COMPILER = "aarch64-linux-gnu-gcc"
SUITES = sorted(source.stem for source in ROOT.glob("tests/unit/test_*.c"))

NOT_UNDER_QEMU = [
    # qemu-user has no process_vm_readv and process_vm_writev.
    "a_guarded_walk_survives_frames_that_are_gone", "guarded_reads_are_never_stale",
    "a_read_set_notices_any_change",
    # It does not map a library where the last one was.
    "a_library_that_replaces_another"]


@pytest.fixture(scope="module")
def qemu():
    """Builds everything, and gives the command that runs it."""
    emulator, compiler = need_command("qemu-aarch64"), need_command(COMPILER)
    unpacked = execute([ROOT / "tests/install-arm64", SYSROOT], status=None, timeout=900)
    need(unpacked.returncode == 0, f"Debian's arm64 libraries: {unpacked.stderr.strip()}")
    make(f"BUILD={CROSS}", f"CC={compiler} --sysroot={SYSROOT}", "AR=aarch64-linux-gnu-ar",
         "CFLAGS=-O1", "FC=", "MPICC=", "all", "sim", "unit-tests", PKG_CONFIG_SYSROOT_DIR=SYSROOT,
         PKG_CONFIG_LIBDIR=f"{SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig")
    return [emulator, "-L", SYSROOT]


@pytest.fixture(scope="module")
def suites(qemu):
    """They run side by side, since emulation is slow."""
    env = {**os.environ, "SUITE_WITHOUT": " ".join(NOT_UNDER_QEMU)}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return {suite: pool.submit(execute, [*qemu, CROSS / "tests/unit" / suite], ROOT, env, None)
                for suite in SUITES}


@pytest.mark.parametrize("suite", SUITES)
def test_suite_passes(suites, suite):
    done = suites[suite].result()
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Checks: [1-9]\d*, Failures: 0, Errors: 0", done.stdout)


@pytest.mark.parametrize("protection", ["none", "pac-ret"])  # the latter signs return addresses
def test_a_traced_program_has_its_counts_and_whole_stacks(trace, qemu, protection):
    program = build("steps.c", f"--sysroot={SYSROOT}", f"-mbranch-protection={protection}",
                    compiler=COMPILER)
    run = trace(*qemu, "-E", f"LD_PRELOAD={CROSS}/lib/libclprof.so", program, "one_helper",
                via="bare", OCL_ICD_VENDORS=CROSS / "tests/libsim.so", SIM_KERNEL_NS=500)
    assert run.stderr == ""
    report = json.loads(
        execute([*qemu, CROSS / "bin/clprof-report", "--format", "json", run.folder]).stdout)
    assert total(report["kernels"], name="tick") == total(run.sim["kernels"]) == 100
    assert total(report["kernels"], "total_ns") == 50000

    counts = {}
    for path in report["call_paths"]:
        *outer, caller, helper = path["frames"]
        assert [row["function"] for row in outer[-3:]] == ["main", "scenario_run", "one_helper"]
        assert helper["line"] == line_of("steps.c", "helper")
        counts[caller["line"]] = path["count"]
    assert counts == {line_of("steps.c", "slow-caller"): 20, line_of("steps.c", "quick-caller"): 80}
    assert report == run.report("--sysroot", SYSROOT), "as read on x86-64"
