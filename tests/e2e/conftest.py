"""Fixtures that several files of end-to-end tests share."""

import pytest

import sampling
from browser import Browser
from harness import patched_loader


@pytest.fixture(scope="module")
def chromium():
    with Browser() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    chromium.resize(1280, 900)
    chromium.emulate("light")
    yield chromium
    assert chromium.errors == []
    assert len(chromium.requests) == 1, "the page loads nothing but itself"


@pytest.fixture(scope="module", params=sampling.MODES)
def host_mode(request):
    """Runs a test for each way of sampling the host. Many a CI machine refuses the first."""
    if not sampling.works_here(request.param):
        pytest.skip(f"this machine does not allow CLPROF_HOST_MODE={request.param}")
    return request.param


@pytest.fixture(scope="module")
def old_loader(tmp_path_factory):
    """The folder of a libOpenCL.so.1 that knows no layers, like CUDA's and ROCm's."""
    folder = tmp_path_factory.mktemp("old")
    patched_loader(folder / "libOpenCL.so.1", b"OPENCL_LAYERS", b"NO_SUCH_THING")
    (folder / "libOpenCL.so").symlink_to("libOpenCL.so.1")
    return folder
