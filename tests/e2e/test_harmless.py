"""Moments at which the tracer could hang or kill a program."""

import pytest

from harness import REAL_DRIVERS, build, total


@pytest.mark.parametrize("via", ["preload", "layer"])
def test_a_constructor_may_wait_for_a_thread_that_launches(trace, via):
    library = build("loading.c", "-DLIBRARY", shared=True)
    run = trace(build("loading.c", "-rdynamic"), library, via=via)
    assert total(run.report()["kernels"]) == 2


@pytest.mark.parametrize("driver", ["sim", *REAL_DRIVERS])
def test_callbacks_may_poll_and_launch(trace, driver):
    report = trace("chained.c", driver=driver).report()
    assert total(report["kernels"]) == 4000
    assert not any(report["lost"].values())


def test_a_warning_does_not_break_the_file_size_limit(trace):
    script = 'ulimit -f 0; exec "$0" worker 2>log'
    run = trace("sh", "-c", script, build("process_trees.c"), SIM_STATS=None)
    assert [path.name for path in run.folder.iterdir()] == ["log"]
