"""The records of messages, collectives and polls, from real jobs of Open MPI and MPICH."""

import csv
import json
from collections import Counter, namedtuple

import pytest

import harness
from harness import BUILD, ROOT, line_of, total
from mpi_harness import MPIS, SETTINGS, build, mpirun

KINDS = "send receive probe all from_root to_root some".split()
OP_MPI, OP_MPI_POLL = 25, 26
QUIET = "-Wno-stringop-overflow"  # GCC takes MPICH's MPI_STATUSES_IGNORE for an empty array
POLLING_NS = 200_000_000

Call = namedtuple("Call", "name op duration_ns value")
Message = namedtuple("Message", "kind peer number bytes posted done thread done_thread posted_ns "
                                "skipped")

each_mpi = pytest.mark.parametrize("mpi", MPIS)


def dump(*arguments):
    dumper = harness.build("mpi/dump_messages.c", f"-I{ROOT}", BUILD / "obj/libformat.a",
                           opencl=False)
    return harness.execute([dumper, *arguments]).stdout


class Trace:
    """Messages are in the order of their posts, and name the calls that their times are of."""

    def __init__(self, path):
        records = json.loads(f"[{','.join(dump(path).splitlines())}]")

        def of(kind):
            return [record[1:] for record in records if record[0] == kind]

        def name(thread, time_ns):
            return calls[thread, time_ns].name if (thread, time_ns) in calls else time_ns or "-"

        functions = dict(of("function"))
        sites = {site: (functions[function][4:], op) for site, function, op in of("site")}
        calls = {(thread, enter_ns): Call(*sites[site], *rest)
                 for site, thread, enter_ns, *rest in of("call")}
        self.calls = list(calls.values())
        self.polls = [call for call in self.calls if call.op == OP_MPI_POLL]
        self.lost = of("lost")[-1][0]
        self.messages = sorted(
            (Message(KINDS[kind], peer, number, size, name(thread, posted_ns),
                     name(done_thread, done_ns), thread, done_thread, posted_ns, skipped)
             for kind, _, peer, number, size, thread, posted_ns, done_thread, done_ns, skipped
             in of("message")), key=lambda message: message.posted_ns)

    def lines(self):
        return [" ".join(map(str, message[:6])) for message in self.messages]

    def counts(self):
        counts = Counter()
        for message in self.messages:
            counts[message.kind] += message.skipped or 1
        return counts


def row_of(run, name):
    [row] = [row for row in csv.DictReader(run.text("--format=csv").splitlines())
             if row["name"] == name]
    return row


@pytest.fixture
def job(trace):
    def run(mpi, ranks, *command, **options):
        return trace(*mpirun(mpi, ranks), *command, **{**SETTINGS, **options})

    return run


def loner(mpi):
    return build(mpi, "mpi/alone.c", QUIET, *harness.LINK_TIMERS)


@pytest.fixture
def alone(job):
    def run(mpi, *arguments, **options):
        done = job(mpi, 1, loner(mpi), *arguments, **options)
        return done, Trace(done.folder / "trace.0.bin")

    return run


@each_mpi
def test_the_table_of_constants_agrees_with_the_header(job, mpi):
    program = build(mpi, "mpi/constants.c", f"-I{ROOT}", ROOT / "timers/mpi_abi.c",
                    ROOT / "timers/symbols.c")
    assert job(mpi, 1, program, via="bare").stderr == ""


@each_mpi
@pytest.mark.parametrize("form", ["-DSMALL", "-DLARGE"])
@pytest.mark.parametrize("source, ranks", [("point_to_point.c", 2), ("collectives.c", 3)])
def test_each_rank_records_what_it_expects(job, mpi, form, source, ranks):
    """Open MPI has no large-count forms, so there the tracer's stand in."""
    run = job(mpi, ranks, build(mpi, f"mpi/{source}", form, QUIET))
    for rank in range(ranks):
        trace = Trace(run.folder / f"trace.{rank}.bin")
        expected = (run.folder / f"expected.{rank}").read_text().splitlines()
        assert sorted(trace.lines()) == sorted(expected)
        assert sum(call.value for call in trace.calls if call.op == OP_MPI) == sum(
            message.bytes for message in trace.messages)
        assert trace.lost == 0


@each_mpi
@pytest.mark.parametrize("binding", [1, 2, 3])
def test_fortran(job, mpi, binding):
    run = job(mpi, 1, build(mpi, "mpi/messages.F90", f"-DBINDING={binding}", "-w"))
    trace = Trace(run.folder / "trace.0.bin")
    assert trace.lines() == [
        *(line for tag, done in enumerate(["Waitall", "Waitany", "Waitsome", "Test"], 1)
          for line in (f"receive 0 {tag} 0 Irecv {done}", f"send 0 {tag} 8 Send Send")),
        "send 0 5 8 Start Wait", "receive 0 5 0 Recv Recv", "all 0 0 8 Allgather Allgather"]
    assert (total(run.report()["calls"], name="MPI_Waitall"), trace.lost) == (2, 0)
    assert int(row_of(run, "MPI_Send")["line"]) == line_of("mpi/messages.F90", "send")


def test_mpi4py(job):
    harness.need_module("mpi4py")
    run = job("openmpi", 1, harness.PYTHON, harness.PROGRAMS / "mpi/messages.py")
    assert [(m.kind, m.number, m.done) for m in Trace(run.folder / "trace.0.bin").messages] == [
        ("send", 1, "Wait"), ("receive", 1, "Mprobe"),
        ("receive", 2, "Waitall"), ("send", 2, "Waitall")]


@each_mpi
@pytest.mark.parametrize("between", ["spin", "nap", "work"])
def test_polls_are_a_wait_unless_there_is_work_between_them(alone, mpi, between):
    run, trace = alone(mpi, between)
    rounds, calls = int(run.stdout), run.report()["calls"]
    assert [total(calls, name=f"MPI_{name}") for name in ("Test", "Testany", "Iprobe")] == [
        rounds, rounds + 1, rounds]
    assert trace.lines()[0] == "receive 0 1 0 Irecv Testany"
    # Time outside any run needs the machine's interference, and so does each further record.
    share = sum(poll.duration_ns for poll in trace.polls) / POLLING_NS
    assert share < 0.3 if between == "work" else share > 0.7
    assert len(trace.polls) < 40


def test_a_thread_that_ends_after_polling_has_its_wait(alone):
    _, trace = alone("mpich", "in-vain")
    assert sum(poll.duration_ns for poll in trace.polls) > 0.7 * POLLING_NS


@each_mpi
def test_threads_keep_their_own_requests(alone, mpi):
    _, trace = alone(mpi, "threads")
    seen = Counter((m.kind, m.number, m.thread, m.done_thread, m.done) for m in trace.messages)
    assert (sorted(seen.values()), trace.lost) == ([2000] * 8, 0)
    assert all(thread == done_thread and done == "Waitall"
               for *_, thread, done_thread, done in seen)


@each_mpi
def test_pauses_leave_counts_in_their_places(alone, mpi):
    _, trace = alone(mpi, "pauses")

    def sequence(kind, tag):
        """0 for each message, and the count of each gap."""
        counts = []
        for message in trace.messages:
            if (message.kind, message.number) != (kind, tag):
                continue
            if message.skipped and counts and counts[-1]:
                counts[-1] += message.skipped
            else:
                counts.append(message.skipped)
        return counts

    assert sequence("send", 1) == sequence("receive", 1) == [0, 1000, 0, 2000]
    assert (sequence("send", 3), sequence("receive", 3)) == ([0, 0], [2])
    assert sequence("send", 2) == [1] and "receive 0 2 0 Irecv -" in trace.lines()
    assert [m.number for m in trace.messages if m.kind == "all"] == [4]
    assert len(trace.messages) < 100 and trace.lost == 0


def test_a_pause_with_many_envelopes_is_counted_or_lost(alone):
    _, trace = alone("mpich", "tags")
    assert (trace.counts(), trace.lost) == ({"send": 20001, "receive": 20001}, 0)
    _, trace = alone("mpich", "tags", CLPROF_MAX_SIZE="400K")
    assert trace.lost > 0


def test_nothing_is_counted_after_the_window(alone):
    _, trace = alone("mpich", "tags", CLPROF_WINDOW="0s-1ms")
    assert (trace.messages, trace.lost) == ([], 0)


def test_messages_are_counted_while_writes_are_blocked(job):
    preload = f"{harness.TRACER}:{harness.build('bad_disk.c', shared=True, opencl=False)}"
    run = job("openmpi", 1, "env", f"LD_PRELOAD={preload}", loner("openmpi"), "stalled", via="bare",
              DISK_BYTES=100000, DISK_HANG_MS=2000)
    written, skipped = map(int, dump(run.traces[0], "counts").split())
    assert skipped > 0 and written + skipped == 2 * 250001


@each_mpi
def test_sends_whose_handles_are_dropped_are_all_written(alone, mpi):
    _, trace = alone(mpi, "dropped")
    assert Counter((m.kind, m.done) for m in trace.messages) == {
        ("send", "-"): 40000, ("receive", "Wait"): 40000}


@each_mpi
def test_a_truncated_receive_is_a_lost_record(alone, mpi):
    _, trace = alone(mpi, "truncated")
    assert (trace.lines(), trace.lost) == (["send 0 1 8 Isend Wait"], 1)


@pytest.mark.parametrize("budget", [None, "0"])
def test_bytes_reach_the_rows_and_totals_stay_small(alone, budget):
    run, trace = alone("mpich", "exchange", 20000, CLPROF_MAX_SIZE=budget)
    assert row_of(run, "MPI_Send")["bytes"] == "80000"
    assert len(trace.messages) == (0 if budget else 40000)
    assert not budget or run.traces[0].stat().st_size < 20000
