"""Runs each Check suite, as built and under ASan and UBSan."""

import re
from pathlib import Path

import pytest

from harness import BUILD, ROOT, execute, need

SUITES = sorted(source.stem for source in Path(__file__).parent.glob("test_*.c"))


@pytest.mark.parametrize("folder", [BUILD, BUILD / "asan"], ids=["plain", "sanitized"])
@pytest.mark.parametrize("suite", SUITES)
def test_suite_passes(suite, folder):
    program = folder / "tests/unit" / suite
    need(program.exists(), f"{program}, which scripts/test builds")
    done = execute([program], cwd=ROOT, status=None)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Checks: [1-9]\d*, Failures: 0, Errors: 0", done.stdout)
