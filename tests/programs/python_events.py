"""Charges events to names, on a queue with profiling unless there is an argument."""

import sys

import pyopencl as cl

import clprof
from python_setup import buffer, context, tick

profiling = 0 if sys.argv[1:] else cl.command_queue_properties.PROFILING_ENABLE
queue = cl.CommandQueue(context, properties=profiling)
for _ in range(6):
    event = clprof.charge_event("größe", tick(queue, (1,), None, buffer))
event.wait()
print(*clprof.query_events("größe"))
clprof.reset_events()
print(*clprof.query_events("größe"))
clprof.charge_event("unwaited", tick(queue, (1,), None, buffer))
clprof.report_events()
try:
    clprof.charge_event("wrong", buffer)
except TypeError as error:
    print(error)
