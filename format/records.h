/* The records of a trace. docs/trace-format.md describes their bytes.
 *
 * Stored traces must open in every later release: never renumber an enum, and add fields only at
 * the end of a record. A field that a trace lacks reads as zero.
 *
 * Each kind of definition numbers its ids from 1 upwards; 0 means none. Host times are nanoseconds
 * on the process's monotonic clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TRACE_VERSION = 2,
    TRACE_MAX_ID = 1 << 24,     /* of any kind of definition */
    TRACE_MAX_STRING = 8192,    /* bytes; the encoder cuts longer ones, and adds a hash */
    TRACE_MAX_LIST = 24 * 1024, /* bytes of a packed list or of a piece of text */
    TRACE_MAX_FRAMES = 1024,    /* of one stack */
    TRACE_MAX_TEXT = 16 << 20,  /* bytes of one source or build log */
};

/* Bytes that belong to someone else: to the chunk after decoding, to the caller for encoding.
 * A string has no terminator and is in no particular encoding. */
struct string {
    const char *data;
    size_t size;
};

/* Varints, one after the other. Borrowed like a string. */
struct list {
    const uint8_t *data;
    size_t size;
};

/* What a site does. */
enum op {
    OP_OTHER_CALL = 0,
    /* Commands. */
    OP_KERNEL = 1, /* also a task, a native kernel and a whole command buffer */
    OP_WRITE = 2,
    OP_READ = 3,
    OP_COPY = 4,
    OP_FILL = 5,
    OP_MAP = 6,
    OP_UNMAP = 7,
    OP_MIGRATE = 8,
    OP_MARKER = 9, /* markers and barriers, which do no work on the device */
    OP_OTHER_COMMAND = 10,
    /* Host calls. */
    OP_WAIT = 16, /* clFinish, clWaitForEvents */
    OP_POLL = 17, /* a loop of status queries for one event; its calls are in FUNCTION_TOTAL */
    OP_FLUSH = 18,
    OP_BUILD = 19,   /* build, compile, link */
    OP_CREATE = 20,  /* of a context, queue or program */
    OP_DESTROY = 21, /* a release of a context or queue */
    OP_ALLOCATE = 22,
    OP_FREE = 23, /* a release of a memory object, the last or not */
    OP_MPI_BARRIER = 24,
    OP_MPI = 25,
    OP_MPI_POLL = 26, /* a run of tests or probes with no work between them; see OP_POLL */
};

static inline bool op_is_command(uint32_t op) {
    return op >= OP_KERNEL && op <= OP_OTHER_COMMAND;
}

static inline bool op_is_transfer(uint32_t op) {
    return op >= OP_WRITE && op <= OP_MIGRATE;
}

/* Of host calls. A blocking command waits too. */
static inline bool op_is_wait(uint32_t op) {
    return op == OP_WAIT || op == OP_POLL;
}

static inline bool op_is_poll(uint32_t op) {
    return op == OP_POLL || op == OP_MPI_POLL;
}

/* Whether the value of its call records is a number of bytes. */
static inline bool op_has_bytes(uint32_t op) {
    return op == OP_ALLOCATE || op == OP_FREE || op == OP_MPI;
}

static inline bool op_is_mpi(uint32_t op) {
    return op >= OP_MPI_BARRIER && op <= OP_MPI_POLL;
}

/* ---- Definitions: each stands in two definition chunks, the first before any use. ---- */

struct process_record {
    uint64_t nonce; /* random: tells a copy of a trace from another trace */
    uint32_t pid, parent_pid;
    uint64_t start_ns;      /* when the tracer was loaded, or the process forked */
    uint64_t start_unix_ns; /* the same moment on the calendar's clock */
    struct string host, command, run_id, tracer_version;
    uint32_t stack_depth;
    uint32_t host_only;         /* CLPROF_DEVICE=0: every command is untimed */
    uint32_t overhead_permille; /* CLPROF_OVERHEAD, or 0 */
    uint32_t cpu_count;
    struct string window; /* CLPROF_WINDOW as it was given, or empty */
};

struct rank_record {
    uint32_t rank, size;
    struct string library;
};

enum sampling_mode { SAMPLING_PERF = 0, SAMPLING_TIMER = 1 };

/* Why there are no host samples, although they were asked for. */
enum sampling_refusal {
    REFUSAL_NONE = 0,
    /* SAMPLING_TIMER may work in spite of these four. */
    REFUSAL_PARANOID = 1, /* kernel.perf_event_paranoid is above 2; `detail` is its value */
    REFUSAL_FILTER = 2,   /* a seccomp filter or security module forbids perf_event_open */
    REFUSAL_KERNEL = 3,   /* perf_event_open fails otherwise; `detail` is errno */
    REFUSAL_MEMORY = 4,   /* no buffer could be locked: ulimit -l, kernel.perf_event_mlock_kb */
    /* These two are of SAMPLING_TIMER only. */
    REFUSAL_SIGNAL = 5, /* the program has its own use for SIGURG */
    REFUSAL_TIMER = 6,  /* timer_create is forbidden or fails */
    /* No mode works. */
    REFUSAL_READING = 7,   /* process_vm_readv or /proc/PID/task is forbidden or missing */
    REFUSAL_PROCESSOR = 8, /* it is not x86-64 */
    REFUSAL_THREAD = 9,    /* no thread, and `detail` is errno; or no descriptor table for it */
};

/* How the host is sampled. A process has one, with id 1, if samples were asked for. */
struct sampling_record {
    uint32_t id;
    uint32_t mode, rate; /* samples a second for each thread */
    uint64_t start_ns;   /* time before this has no samples; 0 if refused */
    uint32_t refusal, detail;
};

/* A thread that was started within a traced call, or by such a thread, is that library's. */
enum thread_owner { OWNER_PROGRAM = 0, OWNER_DRIVER = 1, OWNER_MPI = 2 };

/* A later record with the same id replaces this one. */
struct thread_record {
    uint32_t id, tid;
    uint32_t is_main;
    struct string name;
    uint32_t owner; /* known only while the host is sampled */
};

struct function_record {
    uint32_t id;
    struct string name;
};

struct module_record {
    uint32_t id;
    struct string path, build_id;
    uint64_t load_bias;
    uint64_t file_size, file_mtime_ns; /* identify a file that has no build id */
};

/* A frame of an interpreted language. */
struct script_frame_record {
    uint32_t id;
    struct string function, file;
    uint32_t line;
    uint32_t in_library; /* belongs to an installed package, not to the user's script */
};

enum { FRAME_UNKNOWN = 0, FRAME_SCRIPT = TRACE_MAX_ID + 1 };

/* Frames are (module, value) pairs, innermost first, without clprof's and the ICD loader's own.
 * The value is a return address less the module's load bias; for FRAME_UNKNOWN the address itself;
 * for FRAME_SCRIPT the id of a script frame. In a host sample's innermost frame, the address of the
 * instruction plus 1 stands in for a return address. */
struct stack_record {
    uint32_t id;
    uint32_t cut; /* outer frames are missing */
    struct list frames;
    uint32_t callers; /* a stack with a lower id, whose frames follow these; or 0 */
};

/* What `clprof --doctor` has measured of a device and its driver. A figure that it could not
 * measure is 0, and all are where it has not been run. Rates are in bytes a second. */
#define CALIBRATION_FIGURES(X)                                                                     \
    X(launch_ns)          /* of an empty kernel, with no profiling flag and no event */            \
    X(flag_ns)            /* what the flag adds to that */                                         \
    X(event_ns)           /* what an event adds to both, with reading its stamps */                \
    X(flag_with_event_ns) /* what the flag adds to a launch that has an event anyway */            \
    X(floor_ns)           /* END less START of an empty kernel */                                  \
    X(write_rate)                                                                                  \
    X(read_rate)                                                                                   \
    X(copy_rate)

struct calibration {
#define X(name) uint64_t name;
    CALIBRATION_FIGURES(X)
#undef X
};

struct device_record {
    uint32_t id;
    uint64_t type;    /* cl_device_type */
    uint32_t ordinal; /* among the process's devices, in order of first use */
    struct string name, vendor, driver, version, platform;
    uint32_t compute_units;
    uint64_t resolution_ns;
    struct calibration calibration;
};

struct queue_record {
    uint32_t id, device;
    uint32_t out_of_order;
};

/* One piece of a kernel source or build log. */
struct text_record {
    uint32_t id;
    uint64_t size, offset;
    struct list piece; /* raw bytes */
};

enum program_origin {
    PROGRAM_UNKNOWN = 0,
    PROGRAM_SOURCE = 1,
    PROGRAM_BINARY = 2,
    PROGRAM_IL = 3,
    PROGRAM_BUILT_IN = 4,
    PROGRAM_LINKED = 5,
};

/* Equal content built with equal options is one program, however often it is created. */
struct program_record {
    uint32_t id;
    uint32_t origin;
    uint64_t content_hash;
    struct string options;
    uint32_t source; /* a text */
    uint32_t input;  /* of a linked program: the first that it was linked from */
};

struct build_log_record {
    uint32_t id, program, device;
    uint32_t log; /* a text */
};

struct kernel_record {
    uint32_t id, program;
    struct string name;
    /* Of a command buffer: the kernels in it, in the order of their first launches, such as
     * "advect x3, diffuse". Empty if it has none, or they are not known. */
    struct string contents;
};

enum buffer_kind {
    BUFFER_PLAIN = 0,
    BUFFER_VIEW = 1, /* a sub-buffer, or an image over a buffer: it holds no memory of its own */
    BUFFER_IMAGE = 2,
    BUFFER_PIPE = 3,
    BUFFER_SVM = 4,
    BUFFER_USM = 5,
};

/* Stands for all memory objects made by one function at one stack, under one name. */
struct buffer_record {
    uint32_t id, kind, function, stack;
    struct string name;
};

/* The function of a site that no call has. Its stack is where a region's first visit ended. */
#define REGION_SITE_FUNCTION "(region)"

/* A path of regions: the same name under another parent is another record. parent < id. */
struct region_record {
    uint32_t id, parent;
    struct string name;
};

/* Members are (first world rank, count, stride) triples, in rising order. Ranks
 * mean the same communicator when its members and ordinal are equal. */
struct communicator_record {
    uint32_t id;
    uint32_t ordinal;
    struct list members, remote_members; /* the latter for an intercommunicator */
    struct string name;
};

/* What repeats from one command or call to the next. */
struct site_record {
    uint32_t id, function, op, stack, region;
    uint32_t device;
    uint32_t kernel;
    uint32_t buffer; /* read, written, mapped, allocated or released; of a copy, the target */
    uint32_t source_buffer; /* of a copy */
    uint32_t program;       /* created or built */
    uint32_t communicator;
    uint32_t blocking;            /* the enqueue returns when the command has finished */
    uint32_t dimensions;          /* 0: no work size, or too many distinct ones to keep apart */
    uint64_t global[3], local[3]; /* local[0] is 0 when the driver chose */
    /* As they were at the site's first launch. */
    uint64_t local_bytes, private_bytes, preferred_multiple;
    uint64_t argument_bytes; /* of the distinct memory objects among the kernel's arguments */
};

/* ---- Events: in event chunks, in the order they were collected. ---- */

enum command_state {
    COMMAND_DONE = 0,    /* has the driver's stamps, unchecked; zero where it gave none */
    COMMAND_SAMPLED = 1, /* the same, picked at random to stand for untimed ones of its site */
    COMMAND_UNTIMED = 2, /* enqueued with no event */
    COMMAND_FAILED = 3,  /* enqueued, but ended with the negative status in `error` */
    COMMAND_REFUSED = 4, /* the enqueue call returned `error`; not a command */
};

struct stamps {
    uint64_t queued_ns, submit_ns, start_ns, end_ns; /* on the device's clock */
};

/* One clEnqueue* call and its outcome, written once that is known. */
struct command_record {
    uint32_t site, thread, queue, state;
    int32_t error;
    /* Its place among its queue's commands, from 1, in the order of their enqueues. With the queue
     * it is the command's identity. 0 for a refused enqueue, and in format 1. */
    uint64_t number;
    uint64_t enter_ns, return_ns;
    uint64_t bytes;
    struct stamps stamps;
};

enum dependency_kind {
    DEPENDENCY_LISTED = 0,   /* the call that the thread entered then has the event in its list */
    DEPENDENCY_CALLBACK = 1, /* the thread entered a callback for the event's completion */
    DEPENDENCY_SET = 2,      /* the thread set the status of this user event */
};

/* An event is named by its command's queue and number. User events have queue 0 and numbers of
 * their own. A number of 0 is an event that the tracer does not know. */
struct dependency_record {
    uint32_t kind, thread;
    uint64_t time_ns;
    uint32_t queue;
    uint64_t number;
};

/* Comes before a COMMAND_SAMPLED: it was picked with a chance of 1 in `odds` + 1, and so stands for
 * that many untimed ones. Without this record the odds are 1. */
struct odds_record {
    uint32_t odds;
};

/* A host call that has a site. */
struct call_record {
    uint32_t site, thread;
    uint32_t queue; /* waited for, flushed or made; 0 for none or several */
    int32_t error;
    uint64_t enter_ns, duration_ns;
    /* OP_ALLOCATE, OP_FREE: the object's bytes. Polls: the number of queries.
     * OP_MPI: the bytes that it sends. OP_MPI_BARRIER: its `number`, as in a message_record. */
    uint64_t value;
};

enum message_kind {
    MESSAGE_SEND = 0,
    MESSAGE_RECEIVE = 1, /* also a matched probe, which takes its message */
    MESSAGE_PROBE = 2,   /* it found the message that the next receive of its envelope gets */
    /* A member's part in a collective, by who cannot finish before whom has begun. */
    MESSAGE_ALL = 3,       /* each before any other */
    MESSAGE_FROM_ROOT = 4, /* the others before the root */
    MESSAGE_TO_ROOT = 5,   /* the root before any other */
    MESSAGE_SOME = 6,      /* not known, as where some of the counts can be 0 */
};

/* One rank's side of a message or collective, written once its outcome is known. A blocking
 * MPI_Barrier has none, since its call tells as much. What failed or was cancelled has none. */
struct message_record {
    uint32_t kind, communicator;
    uint32_t peer;   /* or the root: a rank of MPI_COMM_WORLD, and never a wildcard */
    uint64_t number; /* the tag; of a collective, how many its communicator had before */
    uint64_t bytes;  /* sent */
    /* The thread and entry of the call that began it, and of the one in which the program learnt
     * that it was over. The latter are 0 if the trace has no such call. */
    uint32_t thread, done_thread;
    uint64_t posted_ns, done_ns;
    /* Unless 0, it stands for so many sends or receives that are not in the timeline, and
     * `posted_ns` lies in that gap. They keep later ones in step with their partners. */
    uint64_t skipped;
};

/* A change in the memory that the program holds: one object's, or in totals mode the sum of many.
 * Naming a buffer moves its allocation, by a negative count and a positive one. */
struct memory_record {
    uint32_t buffer;
    uint64_t time_ns;
    int64_t allocated, allocated_bytes;
    uint64_t freed, freed_bytes;
    uint64_t largest_bytes;
    uint64_t live_bytes; /* in the whole process afterwards, without views */
};

/* One visit of a region, for timelines. Tables come from the totals, which include it. */
struct region_span_record {
    uint32_t region, thread;
    uint64_t begin_ns, duration_ns;
};

enum host_state {
    HOST_RUNNING = 0,
    HOST_KERNEL = 1,    /* running in a system call or page fault */
    HOST_PREEMPTED = 2, /* ready to run, but waiting for a core */
    HOST_BLOCKED = 3,
};

/* What a thread was found doing at `time_ns`, which stands for `duration_ns` of its time. Those
 * stretches do not overlap, and leave no gap but for pauses and lost samples. */
struct host_sample_record {
    uint32_t thread;
    uint64_t time_ns, duration_ns;
    uint32_t state;
    uint32_t stack;    /* 0: not known. Not taken within a call, nor of a library's own thread. */
    uint32_t in_call;  /* it was within a traced call, with a record or not, or in the tracer */
    int64_t to_end_ns; /* from `time_ns` to the end of its stretch: a few periods at most */
};

static inline uint64_t host_sample_end_ns(const struct host_sample_record *sample) {
    return sample->time_ns + (uint64_t)sample->to_end_ns;
}

/* All totals cover what happened since the previous one with the same key: readers add them. */
struct region_total_record {
    uint32_t region, thread;
    uint64_t count, recursions;
    uint64_t total_ns, self_ns;
    uint64_t min_ns, max_ns;    /* 0 when count is */
    uint64_t operations, bytes; /* counted in the region itself, not in its children */
    int64_t open; /* change in the number of visits under way; their time so far is in total_ns */
    uint32_t interval; /* named only at its end, so no site has it: spans tell its commands */
};

/* Calls of a function that have no record of their own. */
struct function_total_record {
    uint32_t function;
    uint64_t count, errors, total_ns;
};

/* Commands or calls of one site that are not in the timeline. */
struct site_total_record {
    uint32_t site, thread;
    uint32_t odds;                     /* of the timed commands, if they are COMMAND_SAMPLED */
    uint64_t calls, errors, host_ns;   /* calls includes errors, the refused enqueues */
    uint64_t untimed, failed, invalid; /* commands with no usable times */
    uint64_t bytes;
    uint64_t delay_ns; /* START less QUEUED, summed */
    uint64_t first_ns; /* duration of the first timed command */
    /* Durations of the timed commands; for a host call, of the calls. See format/total.h. */
    uint64_t count, sum_ns, min_ns, max_ns;
    struct list histogram;
};

enum timeline_state {
    TIMELINE_ON = 0,
    TIMELINE_OVER_BUDGET = 1, /* totals only, from here on */
    TIMELINE_BLOCKED = 2,     /* totals only, until writes go through again */
    TIMELINE_PAUSED = 3,      /* nothing but memory: outside CLPROF_WINDOW, or paused by a call */
    TIMELINE_CAPTURING = 4,   /* everything, but a thread is held up in saving a capture */
};

/* A trace starts in TIMELINE_ON. */
struct timeline_record {
    uint64_t time_ns;
    uint32_t state;
};

/* The rows below describe the moment of the checkpoint that follows them. They hold until the next
 * checkpoint that does not keep them, or the next command or site total. */

/* Commands that have been enqueued and have not finished. They are in no other record. */
struct pending_record {
    uint32_t site, thread, queue;
    uint64_t count, bytes, host_ns;
    uint64_t oldest_enter_ns;
};

/* A thread that is inside a call which can block. A second row of the same thread is a call that a
 * callback has made within the first. */
struct blocked_record {
    uint32_t thread, function, stack;
    uint64_t enter_ns;
};

enum process_end { END_NOT_YET = 0, END_EXIT = 1, END_EXEC = 2 };
enum route { ROUTE_SYMBOLS = 1, ROUTE_LAYER = 2 };

/* Closes a round of the collector. Its figures are for the whole run so far. */
struct checkpoint_record {
    uint64_t time_ns;
    uint32_t end;                /* the last checkpoint's tells whether the run ended in order */
    uint32_t keeps_rows;         /* pending and blocked rows are as at the previous checkpoint */
    uint32_t routes;             /* by which calls arrived */
    uint64_t user_ns, system_ns; /* CPU time of the process, the collector's included */
    uint64_t collector_ns;       /* CPU time of the tracer's own threads */
    uint64_t overhead_ns;        /* estimated time of the tracer on the program's threads */
    uint64_t peak_bytes;
    uint64_t lost_records;
    uint64_t lost_samples; /* host samples that are missing, or whose stack is */
    /* The driver's work for the events and profiling flags that the tracer has added, by each
     * device's calibration. Much of it may have overlapped the device's work. */
    uint64_t events_ns, flags_ns;
};

/* X(KIND, number, member). Numbers below RECORD_FIRST_EVENT are definitions. */
#define RECORD_KINDS(X)                                                                            \
    X(PROCESS, 1, process)                                                                         \
    X(RANK, 2, rank)                                                                               \
    X(THREAD, 3, thread)                                                                           \
    X(FUNCTION, 4, function)                                                                       \
    X(MODULE, 5, module)                                                                           \
    X(SCRIPT_FRAME, 6, script_frame)                                                               \
    X(STACK, 7, stack)                                                                             \
    X(DEVICE, 8, device)                                                                           \
    X(QUEUE, 9, queue)                                                                             \
    X(TEXT, 10, text)                                                                              \
    X(PROGRAM, 11, program)                                                                        \
    X(BUILD_LOG, 12, build_log)                                                                    \
    X(KERNEL, 13, kernel)                                                                          \
    X(BUFFER, 14, buffer)                                                                          \
    X(REGION, 15, region)                                                                          \
    X(COMMUNICATOR, 16, communicator)                                                              \
    X(SITE, 17, site)                                                                              \
    X(SAMPLING, 18, sampling)                                                                      \
    X(CALL, 64, call)                                                                              \
    X(MEMORY, 65, memory)                                                                          \
    X(REGION_SPAN, 66, region_span)                                                                \
    X(REGION_TOTAL, 67, region_total)                                                              \
    X(FUNCTION_TOTAL, 68, function_total)                                                          \
    X(SITE_TOTAL, 69, site_total)                                                                  \
    X(TIMELINE, 70, timeline)                                                                      \
    X(PENDING, 71, pending)                                                                        \
    X(BLOCKED, 72, blocked)                                                                        \
    X(CHECKPOINT, 73, checkpoint)                                                                  \
    X(ODDS, 74, odds)                                                                              \
    X(HOST_SAMPLE, 75, host_sample)                                                                \
    X(MESSAGE, 76, message)                                                                        \
    X(DEPENDENCY, 77, dependency)

enum record_kind {
    RECORD_FIRST_EVENT = 64,
    RECORD_COMMAND = 128, /* has an encoding of its own */
#define X(kind, number, member) RECORD_##kind = (number),
    RECORD_KINDS(X)
#undef X
};

struct record {
    enum record_kind kind;
    union {
        uint32_t id; /* of a definition that has one */
        struct command_record command;
#define X(kind, number, member) struct member##_record member;
        RECORD_KINDS(X)
#undef X
    };
};
