"""Builds programs that link the timers, and runs those in programs/timers."""

import functools

import harness
import mpi_harness
from harness import BUILD

TIMERS = BUILD / "lib/libclprof-timers.so"


@functools.cache
def flags(package, prefix=BUILD):
    harness.need((prefix / f"lib/pkgconfig/{package}.pc").exists(), package)
    env = harness.environment("bare", "pocl", PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    return harness.execute(["pkg-config", "--cflags", "--libs", package], env=env).stdout.split()


def with_timers(source, *extra, **options):
    """A C program, built as the manual says."""
    return harness.build(source, *extra, *flags("clprof"), **options)


def build(source, *extra, mpi=None, opencl=False):
    is_c = str(source).endswith(".c")
    libraries = flags("clprof" if is_c else "clprof-fortran")
    compiler = mpi and f"{'mpicc' if is_c else 'mpif90'}.{mpi}"
    extra += ("-DWITH_MPI",) if mpi else ()
    return harness.build(harness.PROGRAMS / "timers" / source, "-fopenmp", "-rdynamic", *extra,
                         *libraries, compiler=compiler, opencl=opencl)


def stand_in():
    """A library in place of PAPI, LIKWID and NVTX. Event Xn counts n for each unit of work."""
    return harness.build("regions_stand_in.c", shared=True, opencl=False)


def run(folder, command, mpi=None, ranks=3, status=0, **settings):
    launcher = mpi_harness.mpirun(mpi, ranks) if mpi else []
    env = harness.environment("bare", "pocl", OMP_WAIT_POLICY="passive", **mpi_harness.SETTINGS,
                              **settings)
    return harness.execute([*launcher, *command], folder, env, status)


def script(folder, commands, mpi=None, **options):
    """Runs script.F90 with commands that blanks separate, or with a list of them."""
    commands = commands.split() if isinstance(commands, str) else commands
    return run(folder, [build("script.F90", mpi=mpi), *commands], mpi, **options)
