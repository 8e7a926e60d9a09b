"""A capture holds the launch, wherever it is moved, and leaves the program and its report alone."""

import json
import os
import resource
import shutil
import struct

import pytest

import harness
from harness import PYTHON, need_command, need_module, run, total
from mpi_harness import SETTINGS, mpirun
from replays import SOURCE, capture, replay, result, variants

KINDS = ["plain", "aliases", "values", "images", "svm", "unordered", "gated", "linked", "binary",
         "constant_table", "refused_first", "host_memory"]


def floats(path):
    return [value for value, in struct.iter_unpack("f", path.read_bytes())]


def manifest(folder):
    return json.loads((folder / "captures/k/capture.json").read_text())


def check_round_trip(tmp_path, scenario, driver, **settings):
    bare = run(tmp_path / "bare", SOURCE, scenario, driver=driver, via="bare")
    done = capture(tmp_path / "run", scenario, driver=driver, **settings)
    assert done.stdout == bare.stdout != ""
    moved = shutil.move(done.folder / "captures/k", tmp_path / "far away")
    shutil.rmtree(done.folder)
    replayed = result(moved, driver=driver)
    assert [row["matches"] for row in replayed["variants"]] == [True]
    return moved, replayed


@pytest.mark.parametrize("scenario", KINDS)
def test_every_kind_of_argument_comes_back(tmp_path, scenario, real_driver):
    assert check_round_trip(tmp_path, scenario, real_driver)[1]["caveats"] == []


def test_usm_is_replayed_on_a_driver_without_it(tmp_path):
    harness.need("intel" in harness.REAL_DRIVERS, "Intel's runtime")
    moved, _ = check_round_trip(tmp_path, "usm", "intel")
    assert variants(moved, driver="pocl")[0]["matches"]


def test_il_is_saved_and_a_pipe_refused(tmp_path):
    harness.need("intel" in harness.REAL_DRIVERS, "Intel's runtime")
    moved, _ = check_round_trip(tmp_path, "il", "intel")
    assert (moved / "kernel.spv").exists() and floats(moved / "memory0.after")[0] == 7
    assert "has only IL" in replay(moved, status=2).stderr
    assert "argument 0 is a pipe" in capture(tmp_path, "into_pipe", driver="intel").stderr


def test_outputs_that_a_later_command_may_have_changed_are_left_out(tmp_path):
    moved, replayed = check_round_trip(tmp_path, "gated_unordered", "pocl")
    assert "no outputs" in replayed["caveats"][0]
    assert floats(moved / "memory0.before")[0] == 1024 * 37 % 101 + 0.25


def test_memory_that_the_program_may_free_is_not_read(tmp_path, real_driver):
    _, replayed = check_round_trip(tmp_path, "gated_and_freed", real_driver)
    assert "no outputs" in replayed["caveats"][0]


@pytest.mark.parametrize("pattern, launch", [("k", 1), (" no*, [k] @ 3\r\n", 3)])
@pytest.mark.parametrize("via", ["preload", "layer", "launcher"])
def test_the_chosen_launch_is_saved(tmp_path, pattern, launch, via):
    capture(tmp_path, "plain", pattern, via=via)
    before = 1.25 * 2 ** (launch - 1) - 1
    assert floats(tmp_path / "captures/k/memory0.before")[0] == before
    assert floats(tmp_path / "captures/k/memory0.after")[0] == 2 * before + 1
    assert (tmp_path / "captures/k/kernel.cl").read_text().startswith("kernel void k(")


def test_only_the_parts_of_a_buffer_that_are_passed_are_saved(tmp_path):
    capture(tmp_path, "aliases")
    assert [(row.get("memory"), row.get("offset")) for row in manifest(tmp_path)["arguments"]] == [
        (0, 0), (0, 1024), (0, 1024), (1, 0), (None, None)]
    assert (tmp_path / "captures/k/memory0.before").stat().st_size == 1024 + 4096


def test_headers_go_with_the_source(tmp_path, real_driver):
    home, outside = tmp_path / "run", tmp_path / "outside.h"
    files = {
        "main.cl": f'#include "a.h"\n # include <sub/b.h>\r\n#include "{outside}"\n'
                   '#if 0\n#include "missing.h"\n#endif\n'
                   "kernel void k(global float *x) { x[get_global_id(0)] = A + B + C + D + E; }\n",
        "one/a.h": '#pragma once\n#include "c.h"\nconstant int A = 1;\n',
        "one/c.h": "#define C 20\n",
        "two/sub/b.h": '#include "c.h"\n#include "../../one/a.h"\n#define B 300\n',
        "two/sub/c.h": "#define D 4000\n",
        outside: "#define E 50000\n",
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    capture(home, "from_file", driver=real_driver, OPTIONS=f"-I one -I{home}/two")
    moved = shutil.move(home / "captures/k", tmp_path / "far away")
    shutil.rmtree(home)
    outside.unlink()
    assert floats(moved / "memory0.after")[0] == 54321
    assert variants(moved, driver=real_driver)[0]["matches"]


def test_headers_in_the_current_folder_do_not_replace_the_captured_ones(tmp_path, real_driver):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/a.h").write_text("#define A 3\n")
    (tmp_path / "main.cl").write_text('#include "a.h"\nkernel void k(global float *x) { *x = A; }')
    (tmp_path / "a.h").write_text("#define A 1\n")
    capture(tmp_path, "from_file", driver=real_driver, OPTIONS="-I other")
    (tmp_path / "a.h").write_text("#define A 2\n")
    rows = variants("captures/k", "--source", "main.cl", cwd=tmp_path, driver=real_driver, status=1)
    assert [row["matches"] for row in rows] == [True, False]


@pytest.mark.parametrize("scenario, pattern, settings, cause", [
    ("pointer_in_data", "k", {}, "the data of argument 0 holds SVM"),
    ("pointer_in_data", "k", {"DECLARED": 1}, "clSetKernelExecInfo"),
    ("pointer_by_value", "k", {}, "argument 0 holds an SVM or USM pointer by value"),
    ("program_scope", "k", {}, "program-scope variable calls"),
    ("image_of_buffer", "k", {}, "argument 1 has the bytes of another"),
    ("gate_fails", "k", {}, "failed with error"),
    ("never_opened", "k", {}, "ended before that launch"),
    ("plain", "k", {"CLPROF_CAPTURE_SIZE": "4095"}, "4096 bytes are more than"),
    ("plain", "k@4", {}, "launch 4 of k: it had 3"),
    ("plain", "K?", {}, "no kernel called K? was launched"),
])
def test_what_cannot_be_captured_is_refused_by_name(tmp_path, scenario, pattern, settings, cause):
    done = capture(tmp_path, scenario, pattern, **settings)
    assert cause in done.stderr and not (tmp_path / "captures").exists()
    assert done.stdout == run(tmp_path, SOURCE, scenario, driver="pocl", via="bare").stdout


def test_a_failed_write_leaves_nothing_and_spares_the_program(tmp_path):
    done = harness.execute(
        [harness.build(SOURCE), "large"], tmp_path,
        harness.environment(driver="pocl", CLPROF_CAPTURE="k"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (32 << 20, 32 << 20)))
    assert "File too large" in done.stderr and os.listdir(tmp_path / "captures") == []


def test_an_earlier_capture_is_kept(tmp_path):
    for launch in 1, 2, 3:
        capture(tmp_path, "plain", f"k@{launch}")
    launches = {path.parent.name: json.loads(path.read_text())["launch"]
                for path in tmp_path.glob("captures/*/capture.json")}
    assert launches == {"k.old": 1, "k.old2": 2, "k": 3}


def test_the_ranks_of_a_job_make_one_capture(tmp_path):
    run(tmp_path, *mpirun("mpich", 3), harness.build(SOURCE), "plain", via="launcher",
        driver="pocl", CLPROF_CAPTURE="k", **SETTINGS)
    assert os.listdir(tmp_path / "captures") == ["k"]


def test_the_report_leaves_the_capture_out(tmp_path):
    plain = run(tmp_path / "plain", SOURCE, "large", driver="pocl").report()
    done = capture(tmp_path / "captured", "large", "k@2")
    captured = done.report()
    for table in "kernels", "transfers", "calls":
        assert total(captured[table]) == total(plain[table])
    assert total(captured["transfers"], "bytes") == total(plain["transfers"], "bytes")
    added_ns = captured["processes"][0]["capture_ns"]
    assert plain["processes"][0]["capture_ns"] == 0
    assert total(captured["calls"], "total_ns", name="clEnqueueNDRangeKernel") < added_ns / 4
    assert total(captured["idle"], "total_ns") < added_ns / 2
    assert "Saving captures" in done.text()


def test_the_advice_gives_the_command(tmp_path):
    assert "clprof --capture k\n" in run(tmp_path, SOURCE, "tunable", driver="pocl").text()


BLUR = "format=yuv420p,hwupload,avgblur_opencl=2,hwdownload,format=yuv420p"
ARRAYS = ("import numpy, pyopencl as cl, pyopencl.array as a\n"
          "q = cl.CommandQueue(cl.create_some_context(False))\n"
          "x = a.to_device(q, numpy.arange(9999, dtype='f')); print((2 * x + x).get().sum())")


@pytest.mark.parametrize("command", [
    ["ffmpeg", "-nostdin", "-v", "error", "-init_hw_device", "opencl=d:0.0", "-filter_hw_device",
     "d", "-f", "lavfi", "-i", "testsrc=s=64x48", "-frames:v", "2", "-vf", BLUR, "-f", "md5", "-"],
    ["clFFT-client", "-c", "-x", "1024", "-p", "1"],
    [PYTHON, "-c", ARRAYS],
], ids=["ffmpeg", "clFFT", "PyOpenCL"])
def test_real_programs(tmp_path, command):
    need_command(command[0])
    need_module("pyopencl")
    run(tmp_path, *command, driver="pocl", CLPROF_CAPTURE="*")
    folders = list(tmp_path.glob("captures/*"))
    assert folders
    for folder in folders:
        assert " match\n" in replay(folder).stdout
