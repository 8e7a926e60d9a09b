"""What tracing adds to a launch on this machine's first device, and what the report says of it.

It has no target: the driver decides most of it. OCL_ICD_VENDORS chooses another device.
"""

import re
import statistics
import tempfile

import harness
from _runs import PEER, bare, interleaved, peer, program, spread, traced

ROUNDS = 41
# Title, and the arguments of launch_storm.
CASES = [
    ("1 item, 100 a wait", (50000, 100, 1, 1)),
    ("1 item, each waited for", (30000, 1, 1, 1)),
    ("4 M items, 100 a wait", (2000, 100, 1, 1 << 22)),
    ("32 M items, 100 a wait", (300, 100, 1, 1 << 25)),
]


def stated_cost(command, env):
    """For each launch, by the first screen."""
    with tempfile.TemporaryDirectory() as folder:
        harness.execute(command, folder, env)
        text = " ".join(harness.clprof_report("--brief", folder).stdout.split())
    found = re.search(r"Timing the launches took about ([\d.]+) (m?)s", text)
    return f"{float(found[1]) * (1e3 if found[2] else 1e6) / command[1]:.1f}" if found else "-"


def main():
    with tempfile.TemporaryDirectory() as cache:
        own = {"driver": "own", "XDG_CACHE_HOME": cache}
        print(harness.execute([harness.LAUNCHER, "--doctor"], env=bare(**own)).stdout)
        environments = {"bare": bare(**own), "clprof": traced(**own),
                        "budget of 5": traced(CLPROF_OVERHEAD=5, **own)}
        if PEER:
            environments["peer"] = peer(**own)
        print(f"us per launch: median (quartiles) of {ROUNDS} interleaved runs, and over bare")
        print(f"{'':24}" + "".join(f"{name:>31}" for name in environments) + "  report says")
        for title, arguments in CASES:
            command = [program("launch_storm.c"), *arguments]
            samples = interleaved(command, environments, ROUNDS)
            times = {name: [run.launch_ns / 1000 for run in runs] for name, runs in samples.items()}
            base = statistics.median(times["bare"])
            print(f"{title:24}" + "".join(f"{spread(us, 1):>26}{statistics.median(us) / base:5.2f}"
                                          for us in times.values()),
                  f"{stated_cost(command, environments['clprof']):>12}")
            print(f"{'  context switches':24}" + "".join(
                f"{spread([run.switches / command[1] for run in runs], 1):>26}{'':5}"
                for runs in samples.values()))


if __name__ == "__main__":
    main()
