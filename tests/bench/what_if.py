"""Sets what --what-if predicts beside the wall time of random programs that were really changed."""

import random
import statistics
import sys
import tempfile
from pathlib import Path

import harness
import mpi_harness
from _runs import Targets

SEEDS, ROUNDS, MAX_ERROR_PERCENT = 24, 3, 2
SHAPES = [(1, 1), (1, 3), (2, 1), (2, 2)]  # ranks and threads
SUBJECTS = ["kernel:k0", "kernel:k1", "kernel:k2", "transfer:write", "transfer:read",
            "host:prepare", "region:sum", "wait:pause_for"]


def changes_of(seed: int) -> list[str]:
    chance = random.Random(seed)
    return [f"{subject}={0 if subject.startswith('wait') else chance.choice([0, 0.25, 0.5, 2])}"
            for subject in chance.sample(SUBJECTS, chance.randint(1, 4))]


def run(folder: Path, seed: int, *changes: str) -> harness.Run:
    ranks, threads = SHAPES[seed % len(SHAPES)]
    program = mpi_harness.build("mpich", "mpi/random_program.c", *harness.LINK_TIMERS, opencl=True)
    return harness.run(folder, *mpi_harness.mpirun("mpich", ranks), program, seed, threads,
                       *changes, SIM_BYTES_PER_NS=0.001, SIM_LATENCY_NS=20000, SIM_STATS=None,
                       CLPROF_HOST_RATE=1000, **mpi_harness.SETTINGS)


def measure(folder: Path, seed: int) -> list[float]:
    """Medians, in ms: as it is, predicted, and really changed."""
    changes = changes_of(seed)
    rounds = []
    for number in range(ROUNDS):
        answer = run(folder / f"{number}", seed).report(
            *(f"--what-if={change}" for change in changes))["what_if"]
        changed = run(folder / f"changed-{number}", seed, *changes).report()["processes"]
        rounds.append([answer["measured_ns"], answer["predicted_ns"],
                       max(process["wall_ns"] for process in changed)])
    return [statistics.median(column) / 1e6 for column in zip(*rounds)]


def main() -> int:
    print(f"Random programs on the simulated driver, in ms, medians of {ROUNDS}")
    print("seed ranks threads   before predicted  changed   error  changes")
    errors = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(SEEDS):
            before, predicted, changed = measure(Path(folder) / str(seed), seed)
            errors.append(100 * (predicted / changed - 1))
            ranks, threads = SHAPES[seed % len(SHAPES)]
            print(f"{seed:4}{ranks:6}{threads:8}{before:9.0f}{predicted:10.0f}{changed:9.0f}"
                  f"{errors[-1]:+7.1f}%  {' '.join(changes_of(seed))}")
    targets = Targets()
    targets.check("largest error, percent", max(map(abs, errors)), MAX_ERROR_PERCENT, 1)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
