"""The simulated driver keeps the promises that other tests rest on. No tracer takes part."""

import statistics
from collections import namedtuple

import pytest

Launch = namedtuple("Launch", "enter back awaited queued submit start end")


@pytest.fixture
def launches(trace):
    def run(count, **settings):
        printed = trace("stamps.c", count, via="bare", **settings).stdout
        return [Launch(*map(int, line.split())) for line in printed.splitlines()]

    return run


def durations(launches):
    return [launch.end - launch.start for launch in launches]


@pytest.mark.parametrize("mode", ["real", "virtual", "lazy"])
def test_queued_lies_within_the_enqueue_on_the_devices_clock(launches, mode):
    for launch in launches(50, SIM_MODE=mode, SIM_CLOCK_OFFSET_NS=5e9, SIM_CLOCK_DRIFT_PPM=100):
        assert launch.enter - 2 <= (launch.queued - 5e9) / 1.0001 <= launch.back + 2


def test_waits_block_in_real_time_only(launches):
    real, = launches(1, SIM_KERNEL_NS=2e7, SIM_CLOCK_OFFSET_NS=0)
    virtual, = launches(1, SIM_KERNEL_NS=1e12, SIM_CLOCK_OFFSET_NS=0, SIM_MODE="virtual")
    assert real.awaited >= real.end and virtual.awaited < virtual.end


def test_durations_follow_name_pattern_items_and_slowdown(launches):
    found = launches(4, SIM_KERNEL_NS="9,tock=8,tick=100/300/500", SIM_ITEM_NS=2, SIM_SLOWDOWN=10)
    assert durations(found) == [1200, 3200, 5200, 1200]


def test_only_the_first_launch_stalls(launches):
    assert [each.start - each.submit for each in launches(2, SIM_STALL_NS=7000)] == [7000, 0]


def test_host_costs_add_up(launches):
    launch, = launches(1, SIM_LAUNCH_COST_NS=2e6, SIM_EVENT_COST_NS=3e6)
    assert launch.back - launch.enter >= 5e6


def test_a_profiling_queue_can_wait_after_each_command(launches):
    first, second = launches(2, SIM_PROFILING_GAP_NS=1e12, SIM_MODE="virtual")
    assert second.start - first.end == 1e12


@pytest.mark.parametrize("setting", ["SIM_PROFILING_COST_NS", "SIM_PROFILING_GAP_NS"])
def test_the_profiling_flag_costs_without_an_event_and_only_where_it_is_set(trace, setting):
    def elapsed_ns(flag, cost):
        return int(trace("flag_cost.c", flag, via="bare", **{setting: cost}).stdout)

    assert elapsed_ns(1, 1e7) >= 9e7
    assert elapsed_ns(0, 1e9) < 1e9


def test_noise_is_seeded_and_of_the_stated_size(launches):
    one, again, other = (durations(launches(2000, SIM_LAUNCH_NOISE=10, SIM_SEED=seed))
                         for seed in (1, 1, 2))
    assert one == again != other
    assert statistics.mean(one) == pytest.approx(1000, rel=0.01)
    assert statistics.stdev(one) == pytest.approx(100, rel=0.1)


def test_counted_runs_differ_while_their_launches_agree(launches, tmp_path):
    runs = [set(durations(launches(5, SIM_RUN_NOISE=10, SIM_RUN_COUNTER=tmp_path / "counter")))
            for _ in range(2)]
    assert len(runs[0]) == len(runs[1]) == 1 and runs[0] != runs[1]


def test_leaks_and_double_releases_are_counted(trace):
    sim = trace("stamps.c", 3, via="bare").sim
    assert (sim["bad_handles"], sim["waits"], sim["events"], sim["events_freed"]) == (3, 3, 3, 3)
    assert sim["objects"] - sim["objects_freed"] == 6
