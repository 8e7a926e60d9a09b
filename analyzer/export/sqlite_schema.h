/* The tables of --format sqlite. docs/scripting.md describes them, and users' queries rely on them:
 * add tables, and add columns at the end. */
#pragma once

/* X(name, columns) */
#define SQLITE_TABLES(X)                                                                           \
    X(processes, "id INTEGER PRIMARY KEY, pid INTEGER, rank INTEGER, host TEXT, command TEXT, "    \
                 "start_ns INTEGER, wall_ns INTEGER, complete INTEGER, summed INTEGER")            \
    X(threads, "id INTEGER PRIMARY KEY, process_id INTEGER REFERENCES processes, tid INTEGER, "    \
               "name TEXT, owner TEXT")                                                            \
    X(devices, "id INTEGER PRIMARY KEY, name TEXT, vendor TEXT, driver TEXT, platform TEXT, "      \
               "compute_units INTEGER")                                                            \
    X(queues, "id INTEGER PRIMARY KEY, process_id INTEGER REFERENCES processes, "                  \
              "device_id INTEGER REFERENCES devices, out_of_order INTEGER")                        \
    X(stacks, "id INTEGER PRIMARY KEY, caller TEXT, cut INTEGER")                                  \
    X(frames, "stack_id INTEGER REFERENCES stacks, depth INTEGER, function TEXT, file TEXT, "      \
              "line INTEGER, module TEXT, module_offset INTEGER, PRIMARY KEY (stack_id, depth)")   \
    X(sites, "id INTEGER PRIMARY KEY, kind TEXT, name TEXT, label TEXT, function TEXT, "           \
             "caller TEXT, stack_id INTEGER REFERENCES stacks, "                                   \
             "device_id INTEGER REFERENCES devices, region TEXT, buffer TEXT, size TEXT, "         \
             "items INTEGER, blocking INTEGER")                                                    \
    X(commands, "site_id INTEGER REFERENCES sites, thread_id INTEGER REFERENCES threads, "         \
                "queue_id INTEGER REFERENCES queues, state TEXT, error INTEGER, bytes INTEGER, "   \
                "enter_ns INTEGER, return_ns INTEGER, queued_ns INTEGER, submit_ns INTEGER, "      \
                "start_ns INTEGER, end_ns INTEGER, duration_ns INTEGER")                           \
    X(calls, "site_id INTEGER REFERENCES sites, thread_id INTEGER REFERENCES threads, "            \
             "queue_id INTEGER REFERENCES queues, error INTEGER, bytes INTEGER, "                  \
             "enter_ns INTEGER, duration_ns INTEGER")                                              \
    X(region_visits, "path TEXT, thread_id INTEGER REFERENCES threads, enter_ns INTEGER, "         \
                     "duration_ns INTEGER")                                                        \
    X(samples, "thread_id INTEGER REFERENCES threads, stack_id INTEGER REFERENCES stacks, "        \
               "state TEXT, in_call INTEGER, time_ns INTEGER, duration_ns INTEGER")                \
    X(memory, "process_id INTEGER REFERENCES processes, time_ns INTEGER, live_bytes INTEGER")      \
    X(totals, "site_id INTEGER REFERENCES sites, thread TEXT, count INTEGER, errors INTEGER, "     \
              "untimed INTEGER, bytes INTEGER, host_ns INTEGER, total_ns INTEGER, "                \
              "estimated_ns INTEGER, min_ns INTEGER, median_ns INTEGER, max_ns INTEGER, "          \
              "total_error_ns INTEGER, invalid INTEGER")                                           \
    X(functions, "name TEXT, count INTEGER, errors INTEGER, total_ns INTEGER")                     \
    X(regions, "path TEXT, count INTEGER, wall_ns INTEGER, self_ns INTEGER, device_ns INTEGER, "   \
               "device_estimated_ns INTEGER, device_incomplete INTEGER")                           \
    X(idle, "stack_id INTEGER REFERENCES stacks, total_ns INTEGER")                                \
    X(waits, "stack_id INTEGER REFERENCES stacks, name TEXT, total_ns INTEGER")                    \
    X(host, "stack_id INTEGER REFERENCES stacks, thread TEXT, running_ns INTEGER, "                \
            "blocked_ns INTEGER, device_idle_ns INTEGER")                                          \
    X(leaks, "stack_id INTEGER REFERENCES stacks, bytes INTEGER")                                  \
    X(warnings, "text TEXT")
