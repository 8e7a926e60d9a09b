"""The slowdown of real programs on this machine's first device, with a warm kernel cache.

It has no target.
"""

import statistics

import harness
from _runs import HERE, PEER, bare, interleaved, peer, sample, spread, traced
from packaged import CLFFT, CLPEAK, FFMPEG

ROUNDS = 21
PROGRAMS = {"clpeak": CLPEAK, "clFFT": CLFFT, "ffmpeg": FFMPEG}


def main():
    flag_only = harness.build(HERE / "flag_only.c", shared=True, opencl=False)
    environments = {"bare": bare("own"), "flag alone": bare("own", LD_PRELOAD=flag_only),
                    "clprof": traced("own")}
    if PEER:
        environments["peer"] = peer("own")
    print(f"wall time in ms: median (quartiles) of {ROUNDS} interleaved runs, and over bare")
    print(f"{'':8}" + "".join(f"{name:>23}" for name in environments))
    for title, command in PROGRAMS.items():
        sample(command, environments["bare"])
        times = {name: [1000 * run.wall_s for run in runs]
                 for name, runs in interleaved(command, environments, ROUNDS).items()}
        base = statistics.median(times["bare"])
        print(f"{title:8}" + "".join(f"{spread(ms):>17} {statistics.median(ms) / base:5.2f}"
                                     for ms in times.values()))


if __name__ == "__main__":
    main()
