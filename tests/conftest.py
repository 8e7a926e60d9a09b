import pytest

import harness


@pytest.fixture(scope="session")
def trace(tmp_path_factory):
    """harness.run in a fresh folder each time; usable from fixtures of any scope."""

    def run(*command, **options):
        return harness.run(tmp_path_factory.mktemp("run"), *command, **options)

    return run


@pytest.fixture(scope="module", params=harness.REAL_DRIVERS)
def real_driver(request):
    """Runs a test once for each driver that executes kernels and times them."""
    return request.param
