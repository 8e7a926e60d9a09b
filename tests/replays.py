"""Captures kernels and replays them."""

import json

from harness import REPLAY, environment, execute, run

SOURCE = "captured.c"


def capture(folder, scenario, pattern="k", driver="pocl", **settings):
    return run(folder, SOURCE, scenario, driver=driver, CLPROF_CAPTURE=pattern, **settings)


def replay(folder, *options, driver="pocl", status=0, cwd=None, **settings):
    budget = [] if "--budget" in options else ["--budget", "300ms"]
    return execute([REPLAY, *budget, *options, folder], cwd,
                   environment("bare", driver, **settings), status)


def result(folder, *options, **settings):
    return json.loads(replay(folder, "--format", "json", *options, **settings).stdout)


def variants(folder, *options, **settings):
    return result(folder, *options, **settings)["variants"]
