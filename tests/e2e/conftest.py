"""Fixtures of the tests of the HTML page and of host samples."""

import pytest

import sampling
from browser import Browser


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
