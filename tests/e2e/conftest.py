"""Fixtures of the tests of the HTML page."""

import pytest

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
