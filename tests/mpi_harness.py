"""Builds MPI programs and starts them with a real mpirun, on this machine."""

import functools

import harness

MPIS = ("openmpi", "mpich")

# Tests run as root in containers, with more ranks than cores, and use shared memory only.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": 1,
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": 0,
    "UCX_TLS": "self,sm",
}


def build(mpi, source, *flags, **options):
    compiler = {"c": "mpicc", "cpp": "mpicxx", "F90": "mpifort"}[source.rpartition(".")[2]]
    options.setdefault("opencl", False)
    return harness.build(source, *flags, compiler=f"{compiler}.{mpi}", **options)


def mpirun(mpi, ranks=None):
    return [harness.need_command(f"mpirun.{mpi}"), *(["-n", ranks] if ranks else [])]


def report_mpi(mpi):
    harness.need_command(f"mpicc.{mpi}")
    return harness.BUILD / f"tests/{mpi}/clprof-report-mpi"


@functools.cache
def job_maker():
    """tests/programs/mpi/make_job.c, which writes the traces of a job of any size."""
    sources = [harness.ROOT / "tests/support/builder.c", harness.ROOT / "tests/support/job.c",
               harness.BUILD / "obj/libformat.a"]
    return harness.build("mpi/make_job.c", f"-I{harness.ROOT}", *sources, opencl=False)


def make_job(folder, ranks, steps, launches=50, peers=0, barrier_every=1):
    folder.mkdir(exist_ok=True)
    harness.execute([job_maker(), folder, ranks, steps, launches, peers, barrier_every])
    return folder
