"""However a program reaches OpenCL, each call is seen, and seen once."""

import os
import shutil

import pytest

from harness import (DRIVERS, LAUNCHER, PYTHON, REAL_DRIVERS, TRACER, build, driver_settings,
                     line_of, need_command, need_module, patched_loader, total)

VIAS = ["preload", "layer", "launcher"]


@pytest.fixture(scope="module")
def strict_loader(tmp_path_factory):
    """The folder of a libOpenCL.so.1 that starts and ends layers as Khronos's does."""
    folder = tmp_path_factory.mktemp("strict")
    shutil.copy(build("strict_loader.c", shared=True, opencl=False), folder / "libOpenCL.so.1")
    return folder


@pytest.fixture(scope="module")
def own_loader_plugin(tmp_path_factory):
    """A plugin that brings a loader under a name of its own, like PyOpenCL's wheel."""
    folder = tmp_path_factory.mktemp("own")
    loader = patched_loader(folder / "libMyOwnL.so.1", b"libOpenCL.so.1", b"libMyOwnL.so.1")
    return build("plugin.c", loader, f"-Wl,-rpath,{folder}", shared=True, opencl=False)


def host():
    return build("plugin_host.c", opencl=False)


def by_dlsym():
    return build("by_dlsym.c", opencl=False)


def calling_at_load():
    return build("plugin_host.c", "-Wl,--no-as-needed", build("plugin.c", "-DAT_LOAD", shared=True),
                 opencl=False)


def check_ticks(run, count=10, source=None):
    report = run.report()
    assert total(report["kernels"], name="tick") == count
    assert total(report["kernels"], "total_ns") == count * 1000
    assert total(report["calls"], name="clEnqueueNDRangeKernel") == count
    assert total(report["calls"], name="clCreateContext") == count // 10
    frames = [row["frames"] for row in report["call_paths"] if row["name"] == "tick"]
    modules = {os.path.basename(frame["module"]) for stack in frames for frame in stack}
    assert not [
        name for name in modules if name.startswith(("libclprof", "libOpenCL", "libMyOwnL"))
    ]
    if source:
        assert {stack[-1]["line"] for stack in frames} == {line_of(source, "launch")}


@pytest.mark.parametrize("via", VIAS)
def test_linked(trace, via):
    check_ticks(trace("ticks.c", via=via))


@pytest.mark.parametrize("via", VIAS)
def test_local_plugin(trace, via):
    check_ticks(trace(host(), build("plugin.c", shared=True), via=via), source="plugin.c")


@pytest.mark.parametrize("via", VIAS)
def test_plugin_with_its_own_loader(trace, own_loader_plugin, via):
    check_ticks(trace(host(), own_loader_plugin, via=via), source="plugin.c")


@pytest.mark.parametrize("via", VIAS)
def test_dlsym(trace, via):
    check_ticks(trace(by_dlsym(), via=via), source="by_dlsym.c")


def test_dlsym_in_the_child_of_a_program_that_has_another_layer(trace):
    script = f"import pyopencl, os; pyopencl.get_platforms(); os.system('{by_dlsym()}')"
    need_module("pyopencl")
    check_ticks(
        trace(PYTHON, "-c", script, OPENCL_LAYERS=build("other_layer.c", shared=True,
                                                        opencl=False)))


def test_by_bare_name(trace):
    for variable in ("LD_PRELOAD", "OPENCL_LAYERS"):
        check_ticks(
            trace(by_dlsym(), via="bare", LD_LIBRARY_PATH=TRACER.parent, **{variable: TRACER.name}))


@pytest.mark.parametrize("via, layers", [("layer", "{other}:{ours}"), ("layer", "{ours}:{other}"),
                                         ("preload", "{other}"), ("preload", "{ours}:{other}"),
                                         ("launcher", "{other}")])
@pytest.mark.parametrize("linked", [True, False])
def test_beside_another_layer(trace, via, layers, linked):
    other = build("other_layer.c", shared=True, opencl=False)
    run = trace("ticks.c" if linked else by_dlsym(), via=via,
                OPENCL_LAYERS=layers.format(other=other, ours=TRACER))
    check_ticks(run)
    assert "the other layer saw 10\n" in run.stdout


def test_a_short_dispatch_table_is_not_overrun(trace):
    assert trace(build("short_table.c", opencl=False), TRACER, via="bare").stdout == "-77\n"


@pytest.mark.parametrize("via", ["preload", "launcher"])
def test_constructor(trace, via):
    check_ticks(trace(calling_at_load(), via=via), source="plugin.c")


def test_constructor_that_uses_dlsym(trace):
    library = build("by_dlsym.c", "-DAT_LOAD", shared=True, opencl=False)
    program = build("plugin_host.c", "-Wl,--no-as-needed", library, opencl=False)
    check_ticks(trace(program, via="launcher"), source="by_dlsym.c")


def test_destructor(trace):
    library = build("plugin.c", "-DAT_LOAD", "-DAT_UNLOAD", shared=True)
    check_ticks(trace(build("plugin_host.c", "-Wl,--no-as-needed", library, opencl=False)), 20)


def test_without_layers_dlsym_is_unseen_by_a_plain_preload(trace, old_loader):
    assert not trace(by_dlsym(), LD_LIBRARY_PATH=old_loader).traces


@pytest.mark.parametrize("kind",
                         ["linked", "plugin", "dlsym", "dlsym of .so", "constructor", "script"])
def test_without_layers_through_the_launcher(trace, old_loader, kind):
    command = {
        "linked": lambda: ["ticks.c"],
        "plugin": lambda: [host(), build("plugin.c", shared=True)],
        "dlsym": lambda: [by_dlsym()],
        "dlsym of .so": lambda: [by_dlsym(), "libOpenCL.so"],
        "constructor": lambda: [calling_at_load()],
        "script": lambda: ["sh", "-c", by_dlsym()],
    }[kind]()
    run = trace(*command, via="launcher", LD_LIBRARY_PATH=old_loader)
    check_ticks(run)
    assert "version information" not in run.stderr


def test_without_layers_in_the_programs_runpath(trace, old_loader):
    program = build("by_dlsym.c", f"-Wl,--enable-new-dtags,-rpath,{old_loader}", opencl=False)
    check_ticks(trace(program, via="launcher"))


@pytest.mark.parametrize("via", VIAS)
def test_a_loader_that_knows_only_the_newer_entry_point(trace, strict_loader, via):
    run = trace(by_dlsym(), strict_loader / "libOpenCL.so.1", via=via,
                LD_LIBRARY_PATH=strict_loader)
    check_ticks(run, source="by_dlsym.c")


def test_events_are_read_before_the_loader_unloads_the_driver(trace, strict_loader):
    # An exit handler that dates from a constructor comes after the loader's destructor.
    library = build("by_dlsym.c", "-DAT_LOAD", "-DNO_WAIT", shared=True, opencl=False)
    program = build("plugin_host.c", "-Wl,--no-as-needed", library, opencl=False)
    check_ticks(trace(program, via="layer", LD_LIBRARY_PATH=strict_loader, SIM_MODE="virtual"))


def test_the_launcher_finds_out_that_a_loader_refuses_the_layer(trace, strict_loader):
    refusing = {"via": "launcher", "LD_LIBRARY_PATH": strict_loader, "LAYER_PROPERTY": 1}
    check_ticks(trace(by_dlsym(), **refusing))
    path = strict_loader / "libOpenCL.so.1"
    assert f"{path} does not load clprof as a layer" in trace(by_dlsym(), path, **refusing).stderr


def test_plugins_are_still_found_through_runpath(trace):
    plugin = build("plugin.c", shared=True)
    program = build("plugin_host.c", f"-Wl,--enable-new-dtags,-rpath,{plugin.parent}", opencl=False)
    check_ticks(trace(program, plugin.name))


@pytest.mark.parametrize("via", ["preload", "layer"])
def test_extensions_on_several_platforms_and_devices(trace, via):
    run = trace("extensions.c", via=via, SIM_PLATFORMS=3, SIM_DEVICES=2)
    report = run.report()
    ticks = [row for row in report["kernels"] if row["name"] == "tick"]
    assert sorted(
        (row["count"], row["total_ns"]) for row in ticks) == [(n, n * 1000) for n in (1, 2, 3, 4)]
    for marker, each_ns in (("own-queue", 3000), ("named-queue", 3000), ("copy", 1500)):
        rows = [
            row for row in report["call_paths"]
            if row["frames"][-1]["line"] == line_of("extensions.c", marker)
        ]
        assert (total(rows), total(rows, "total_ns")) == (4, 4 * each_ns), marker
    moved = {
        kind: total(report["transfers"], "bytes", kind=kind)
        for kind in ("copy", "fill", "migrate")
    }
    assert moved == {"copy": 4 * 500, "fill": 4 * 67, "migrate": 4 * 800}
    assert total(report["calls"], name="clEnqueueMemAdviseINTEL") == 4
    assert (report["memory"]["peak_bytes"], report["memory"]["leaked_bytes"]) == (4 * 4096 + 123000,
                                                                                  0)
    assert run.sim["events"] == run.sim["events_freed"]


@pytest.mark.parametrize("via", ["preload", "layer"])
@pytest.mark.parametrize("driver", [*REAL_DRIVERS, "oclgrind"])
def test_real_drivers(trace, driver, via):
    run = trace("ticks.c", 20, 5, driver=driver, via=via)
    report = run.report()
    assert (run.stdout, run.stderr) == ("result 20\n", "")
    assert total(report["kernels"], name="tick") == 20
    assert total(report["kernels"], "total_ns") > 0
    assert not any(report["lost"].values())


def test_a_real_and_the_simulated_driver_at_once(trace, tmp_path, real_driver):
    shutil.copy(driver_settings(real_driver)["OCL_ICD_VENDORS"], tmp_path)
    (tmp_path / "sim.icd").write_text(f"{DRIVERS['sim']}\n")
    need_module("pyopencl")
    script = """if True:
        import pyopencl as cl
        for platform in cl.get_platforms():
            context = cl.Context(platform.get_devices())
            queue = cl.CommandQueue(context)
            program = cl.Program(context, "kernel void tick(global int *x) {}").build()
            program.tick(queue, (1,), None, None).wait()"""
    kernels = trace(PYTHON, "-c", script, driver=real_driver, OCL_ICD_VENDORS=tmp_path,
                    PYOPENCL_NO_CACHE=1).report()["kernels"]
    assert [(row["name"], row["count"]) for row in kernels] == [("tick", 1)] * 2
    assert kernels[0]["device"] != kernels[1]["device"]


def test_inside_oclgrinds_own_launcher(trace):
    run = trace(need_command("oclgrind"), LAUNCHER, build("ticks.c"), via="bare")
    assert total(run.report()["kernels"], name="tick") == 10
