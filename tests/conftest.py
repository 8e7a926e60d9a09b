import pytest

import harness


@pytest.fixture(scope="session")
def trace(tmp_path_factory):
    """harness.run in a fresh folder each time; usable from fixtures of any scope."""

    def run(*command, **options):
        return harness.run(tmp_path_factory.mktemp("run"), *command, **options)

    return run
