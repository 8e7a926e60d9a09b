"""Runs the programs in programs/fronts, and reads GPTL's and Octopus's files as their users do."""

import functools
import json
import re
import subprocess

import harness
from harness import BUILD

MPIS = ["openmpi", "mpich"]
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "OMPI_MCA_mpi_yield_when_idle": 1,
    "OMPI_MCA_hwloc_base_binding_policy": "none",
}


@functools.cache
def flags(package, prefix=BUILD):
    harness.need((prefix / f"lib/pkgconfig/{package}.pc").exists(), package)
    return subprocess.run(["pkg-config", "--cflags", "--libs", package], check=True, text=True,
                          env=harness.environment("bare", "pocl",
                                                  PKG_CONFIG_PATH=prefix / "lib/pkgconfig"),
                          capture_output=True).stdout.split()


def build(source, *extra, mpi=None, opencl=False):
    is_c = str(source).endswith(".c")
    libraries = flags("clprof" if is_c else "clprof-fortran")
    compiler = mpi and f"{'mpicc' if is_c else 'mpif90'}.{mpi}"
    extra += ("-DWITH_MPI",) if mpi else ()
    return harness.build(harness.PROGRAMS / "fronts" / source, "-fopenmp", "-rdynamic", *extra,
                         *libraries, compiler=compiler, opencl=opencl)


def stand_in():
    """A library to preload in place of PAPI and LIKWID. Event Xn counts n for each unit of work."""
    return harness.build("regions_stand_in.c", shared=True, opencl=False)


def run(folder, command, mpi=None, ranks=3, status=0, **settings):
    launcher = [harness.need_command(f"mpirun.{mpi}"), "-n", ranks] if mpi else []
    env = harness.environment("bare", "pocl", OMP_WAIT_POLICY="passive", **MPI_SETTINGS, **settings)
    return harness.execute([*launcher, *command], folder, env, status)


def script(folder, commands, mpi=None, **options):
    """Runs script.F90 with commands that blanks separate, or with a list of them."""
    commands = commands.split() if isinstance(commands, str) else commands
    return run(folder, [build("script.F90", mpi=mpi), *commands], mpi, **options)


# ---- GPTL, by the rules of PACE's parser ----

TREE_COLUMNS = "on called recurse wall max min overhead".split()
STATS_COLUMNS = ("on processes threads count total max max_rank max_thread "
                 "min min_rank min_thread").split()


def blocks(text, markers, words, start, distance):
    lines = text.split("\n")
    header = next(n for n, line in enumerate(lines) if all(word in line for word in words))
    for marker in markers:
        assert sum(marker in line for line in lines[:header]) == 1, marker
    firsts = [n + distance for n, line in enumerate(lines) if line.startswith(start)]
    return [lines[first:lines.index("", first)] for first in firsts]


def row(line, columns):
    lead, name, rest = line.split('"', 2)
    assert json.loads(f'"{name}"') == name and name[0] not in " *"
    tokens = [token.strip("()") for token in rest.split(" ") if token.strip("()")]
    assert len(tokens) == len(columns), line
    values = [{"-": 0, "y": 1}[token] if token in "-y" else float(token) for token in tokens]
    return lead, name, dict(zip(columns, values))


def trees(text):
    """For each thread, its rows by path, as in "ocean/halo"."""
    words = ["On", "Called", "Recurse", "Wallclock", "max", "min", "UTR Overhead"]
    threads = []
    for block in blocks(text, ["Stats for thread"], words, "Stats for thread", 2):
        rows, path = {}, []
        for lead, name, values in (row(line, TREE_COLUMNS) for line in block):
            assert re.fullmatch(r"[* ] (  )*", lead) and len(lead) // 2 <= len(path) + 1
            path[len(lead) // 2 - 1:] = [name]
            assert "/".join(path) not in rows
            rows["/".join(path)] = {**values, "starred": lead[0] == "*"}
        threads.append(rows)
    return threads


def stats(text):
    """The rows by name. CIME's patterns must find the same figures in each."""
    markers = ["GLOBAL STATISTICS", "'on' indicates whether the timer was active during output"]
    words = ["on", "process", "threads", "count", "walltotal", "wallmax", "wallmin"]
    block, = blocks(text, markers, words, "name", 1)
    rows = {}
    for lead, name, values in (row(line, STATS_COLUMNS) for line in block):
        assert lead == "" and name not in rows
        rows[name] = values
        start = rf'(?m)^\s*"{re.escape(name)}"\s+\S\s+'
        extreme = r"\s*(\d*\.\d+)\s*\(.*\)"
        times = re.search(start + r"\d+\s*\d+\s*\S+\s*\S+" + extreme + extreme, text)
        counts = re.search(start + r"(\d+)\s*\d+\s*(\S+)", text)
        assert [float(found) for found in times.groups() + counts.groups()] == [
            values[key] for key in ("max", "min", "processes", "count")]
    return rows


def further(text, title):
    """The numbers by name in one of the tables that follow GPTL's own."""
    header, *lines = text.split(title, 1)[1].split("\n\n")[0].strip("\n").split("\n")[1:]
    width = header.index("Timer")
    return {line[width:].strip(): [float(n) for n in re.findall(r"[\d.]+", line[:width])]
            for line in lines}


def pick(values, keys):
    return [values[key] for key in keys.split()]


# ---- Octopus ----

TIME_COLUMNS = ("calls total mean min mflops mbytes percent "
                "self self_mean self_mflops self_mbytes self_percent").split()


def octopus_time(text):
    rows = {}
    for line in text.splitlines()[4:]:
        if not line.startswith("//"):
            label, *tokens = line.rsplit(None, 13)
            assert tokens.pop(7) == "|"
            rows[label] = dict(zip(TIME_COLUMNS, map(float, tokens)))
    return rows


def octopus_tree(text):
    """(percent of the run, percent of the parent, seconds) by path."""
    rows, path = {}, []
    for line in text.splitlines()[1:]:
        if not line.startswith("//"):
            dashes, label, *numbers = re.fullmatch(
                r"(-*)\| (.*?) +([\d.]+)% +([\d.]+)% +([\d.]+)", line).groups()
            path[len(dashes):] = [label]
            rows["/".join(path)] = tuple(map(float, numbers))
    return rows
