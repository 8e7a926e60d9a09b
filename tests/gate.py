"""What the tests and the benchmark of `clprof-report compare` share."""

import json

from harness import LAUNCHER, build, clprof_report, environment, execute


def record(folder, runs, driver="sim", **settings):
    """Runs programs/gate.c into a folder of runs; each gets other noise, if there is any."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    settings = {"SIM_MODE": "virtual", "SIM_RUN_COUNTER": f"{folder}.count", **settings}
    execute([LAUNCHER, "--runs", runs, "-o", folder, build("gate.c")], folder.parent,
            environment("launcher", driver, **settings))
    return folder


def compare(*arguments, status):
    done = clprof_report("compare", "--format", "json", *arguments, status=status)
    result = json.loads(done.stdout)
    assert result["regressed"] == (done.returncode == 1)
    return result


def rows_with(result, verdict):
    return [row for row in result["rows"] if row["verdict"] == verdict]


def regressions(result):
    return [(row["name"], row["metric"]) for row in rows_with(result, "regressed")]
