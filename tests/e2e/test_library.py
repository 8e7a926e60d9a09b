"""The tracer as a library: what it exports, and that its threads do not race."""

import re
import subprocess
from pathlib import Path

import pytest

import harness
from harness import BUILD, ROOT, TRACER, build, execute, exports, make, total

FROM_LIBC = {"dlclose", "_exit", "_Exit", "execl", "execle", "execlp", "execv", "execve",
             "execveat", "execvp", "execvpe", "fexecve", "daemon", "pthread_create",
             "__asan_default_options"}
LAYER = {"clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer",
         "clprof_layer_is_loaded"}


def test_exports_are_the_loaders_the_headers_the_mpi_tables_and_a_few_of_libc():
    loader = execute(["cc", "-print-file-name=libOpenCL.so.1"]).stdout.strip()
    opencl = {name.split("@")[0] for name in exports(loader)}
    header = (ROOT / "timers/clprof.h").read_text()
    regions = set(re.findall(r"^(?!static)\w.*?\b(clprof_\w+)\(", header, re.M))
    in_table = set(re.findall(r"\w+", (ROOT / "preload/mpi/table.h").read_text().lower()))

    found = exports(TRACER)
    mpi = {name for name in found if re.match("p?mpi_", name, re.I)}
    assert found - mpi == opencl | LAYER | FROM_LIBC | regions | {
        "clprof_engine_v1", "clprof_engine_v2"}
    stems = {re.sub("^p?mpi_|_f08(ts)?_(large_)?$|_c$|_+$", "", name.lower()) for name in mpi}
    assert "barrier" in stems and stems <= in_table


@pytest.fixture(scope="module")
def tsan():
    folder = BUILD / "tsan"
    make(f"BUILD={folder}", "SANITIZE=thread", "CFLAGS=-O1 -g", folder / "lib/libclprof.so",
         folder / "tests/libsim.so", folder / "tests/unit/test_ring")
    return folder


def without_randomisation(*command):
    """ThreadSanitizer cannot place its memory under the wide randomisation of newer kernels."""
    return ["setarch", "-R", *command]


def test_the_ring_under_thread_sanitizer(tsan):
    done = execute(without_randomisation(tsan / "tests/unit/test_ring"))
    assert "Failures: 0, Errors: 0" in done.stdout and "ThreadSanitizer" not in done.stderr


def run_sanitized(tsan, folder, source, *arguments, **settings):
    program = build(source, "-fsanitize=thread")
    runtime = subprocess.check_output(["cc", "-print-file-name=libtsan.so"], text=True).strip()
    preload = f"LD_PRELOAD={Path(runtime).resolve()}:{tsan}/lib/libclprof.so"
    run = harness.run(folder, *without_randomisation("env", preload, program, *arguments),
                      via="bare", OCL_ICD_VENDORS=tsan / "tests/libsim.so", SIM_MODE="virtual",
                      **settings)
    assert run.stderr == ""
    return run.report()


@pytest.mark.parametrize("settings", [{}, {"CLPROF_MAX_SIZE": "100K"}, {"CLPROF_OVERHEAD": 5}])
def test_the_whole_tracer_under_thread_sanitizer(tsan, tmp_path, settings):
    report = run_sanitized(tsan, tmp_path, ROOT / "tests/bench/launch_storm.c", 20000, 700, 4,
                           **settings)
    assert total(report["kernels"], name="tick") == 80000


def test_threads_on_one_queue_under_thread_sanitizer(tsan, tmp_path):
    report = run_sanitized(tsan, tmp_path, "numbers.c", "threads_on_one_queue")
    assert total(report["transfers"], kind="read") == 16000
