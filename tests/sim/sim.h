/* A simulated OpenCL driver whose commands take known times. tests/README.md lists its settings.
 *
 * No kernel runs. A command's stamps are worked out when it is submitted, and it counts as complete
 * once the clock has passed its end. All times are on one device clock; a device's own offset is
 * added when a stamp is read. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 4, MAX_DEVICES = 8, MAX_PATTERN = 32 };
enum { MAX_PROPERTIES = 16, MAX_STALLED_SIZES = 16, SHARDS = 64 };

/* ---- settings.c ---- */

enum mode { MODE_REAL, MODE_VIRTUAL, MODE_LAZY, MODE_FAST };

enum fault {
    FAULT_NONE,
    FAULT_BACKWARDS,
    FAULT_ZERO,
    FAULT_MISSING,
    FAULT_UNFILLED,
    FAULT_HUGE,
    FAULT_FAIL,
    FAULT_REFUSE,
    FAULT_HANG,
    FAULT_LATE,
};

enum stamps { STAMPS_TRUE, STAMPS_DUMMY, STAMPS_BARE_MARKERS, STAMPS_LATE_BUFFERS, STAMPS_FLOAT };

extern struct settings {
    enum mode mode;
    uint64_t transfer_ns, latency_ns, build_ns, release_ns, launch_cost_ns, event_cost_ns;
    uint64_t clock_offset_ns, fault_every, seed;
    double bytes_per_ns, slowdown, drift, run_noise, launch_noise;
    cl_uint platforms, devices;
    cl_device_type device_type;
    bool needs_flush, callbacks_in_wait, builds_on_thread, status_flushes, fresh_handles;
    enum { BLOCKS_NEVER, BLOCKS_ON_QUEUE, BLOCKS_ON_ANY } release_blocks;
    uint64_t profiling_cost_ns, profiling_gap_ns;
    cl_version command_buffer_version, mutable_dispatch_version, unified_svm_version;
    const char *stats_path;

    /* For stamps.c. */
    bool odd_stamps; /* any of the rest is set */
    enum stamps stamps;
    uint64_t first_ns, execution_offset_ns, suspend_ns, wrap_ns;
    double execution_drift, tick_ns, step_ns;
} settings;

void settings_read(void);
/* In a setting such as "5,tick=7": the value for a name, or with NULL the nameless one. The result
 * runs on to the end of the setting; it is NULL when there is none. */
const char *setting_for(const char *setting, const char *name);
enum fault fault_named(const char *text);

/* ---- clock.c ---- */

uint64_t clock_device_ns(void);
void clock_wait_until(uint64_t device_ns);
void clock_spin(uint64_t ns);
void clock_sleep(uint64_t ns);

/* ---- object.c ---- */

enum kind {
    KIND_DEAD,
    KIND_PLATFORM = 0x51b0,
    KIND_DEVICE,
    KIND_CONTEXT,
    KIND_QUEUE,
    KIND_MEMORY,
    KIND_SAMPLER,
    KIND_PROGRAM,
    KIND_KERNEL,
    KIND_EVENT,
    KIND_COMMAND_BUFFER,
    KIND_END,
};

/* The start of every handle. Its memory is reused for the same kind and never freed, so that a
 * stale handle gives an error instead of a crash. */
struct object {
    const cl_icd_dispatch *dispatch;
    enum kind kind;
    atomic_uint references;
    struct object *next;
    struct destructor *destructors;
};

extern cl_icd_dispatch dispatch;

void *allocate(size_t bytes); /* zeroed; never NULL */
void *object_new(enum kind kind, size_t bytes, cl_int *status);
void object_free(struct object *object);
cl_int object_retain(void *handle, enum kind kind, cl_int error);
/* Drops a reference. After the last it runs the destructor callbacks and returns true. */
bool object_release(struct object *object);
void object_add_destructor(struct object *object, void (*function)(void), void *data);
void *refuse(cl_int *status, cl_int error); /* returns NULL */

static inline void lock(atomic_bool *held) {
    while (atomic_exchange_explicit(held, true, memory_order_acquire)) sched_yield();
}

static inline void unlock(atomic_bool *held) {
    atomic_store_explicit(held, false, memory_order_release);
}

/* Guards all that is shared and off the launch path. Taken after a shard's lock, never before. */
extern atomic_bool objects_lock;

/* The last three parameters of every clGet*Info, and the ways to answer through them. */
#define QUERY size_t capacity, void *value, size_t *size_out
#define ANSWER_BYTES(data, bytes) answer(data, bytes, capacity, value, size_out)
#define ANSWER(type, result) ANSWER_BYTES(&(type){result}, sizeof(type))
#define ANSWER_TEXT(text) ANSWER_BYTES(text, strlen(text) + 1)
cl_int answer(const void *data, size_t bytes, QUERY);

/* ---- stats.c ---- */

#define COUNTERS(X)                                                                                \
    X(bad_handles);                                                                                \
    X(flushes);                                                                                    \
    X(finishes);                                                                                   \
    X(waits);                                                                                      \
    X(queues);                                                                                     \
    X(profiling_queues);                                                                           \
    X(callbacks);                                                                                  \
    X(events);                                                                                     \
    X(events_freed);                                                                               \
    X(commands);                                                                                   \
    X(objects);                                                                                    \
    X(objects_freed);

extern struct counters {
#define X(name) atomic_ulong name
    COUNTERS(X)
#undef X
} counters;

/* Shared counters would slow threads down, so they are kept only when asked for. */
#define COUNT(name) (settings.stats_path ? (void)counters.name++ : (void)0)

static inline bool is(const void *handle, enum kind kind) {
    if (handle && ((const struct object *)handle)->kind == kind) return true;
    COUNT(bad_handles);
    return false;
}

/* ---- Handles ---- */

struct _cl_device_id {
    struct object object;
    cl_platform_id platform;
    uint64_t offset_ns;
    char name[32];
};

struct _cl_platform_id {
    struct object object;
    unsigned index;
    char name[32];
    struct _cl_device_id devices[MAX_DEVICES];
};

struct _cl_context {
    struct object object;
    cl_uint device_count;
    cl_device_id devices[MAX_DEVICES];
};

/* A lock and a store of free events, shared by every SHARDS-th queue. */
struct shard {
    _Alignas(128) atomic_bool lock;
    struct object *free_events;
    unsigned free_count;
};

struct _cl_command_queue {
    struct object object;
    cl_context context;
    cl_device_id device;
    struct shard *shard;
    cl_command_queue_properties properties;
    cl_queue_properties list[MAX_PROPERTIES];
    size_t list_length;
    /* Under the shard's lock. */
    size_t holders;       /* live events, and one for all of the program's references */
    uint64_t end_ns;      /* of the command that ends last */
    uint64_t barrier_ns;  /* out of order: nothing starts earlier */
    size_t held_barriers; /* out of order: barriers among the held */
    cl_event first_held, last_held;
    atomic_uint finishers;  /* threads in clFinish, with SIM_RELEASE_BLOCKS */
    atomic_ulong waited_ns; /* MODE_LAZY: what ends by now is complete */
    cl_command_queue next_queue, previous_queue;
};

/* What an enqueue asks of the device. */
struct command {
    cl_command_type type;
    enum fault fault;
    uint64_t duration_ns, stall_ns;
    struct definition *kernel;
};

enum event_state { EVENT_UNFLUSHED, EVENT_HELD, EVENT_SUBMITTED };

struct _cl_event {
    struct object object;
    cl_command_queue queue; /* NULL for a user event */
    cl_context context;
    struct command command;
    _Atomic enum event_state state;
    cl_int error;
    bool profiled;
    uint64_t queued_ns, submit_ns, start_ns, end_ns;
    /* While it is held back. */
    cl_event next_held;
    cl_uint wait_count;
    cl_event *wait_list;
};

struct _cl_mem {
    struct object object;
    cl_context context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    cl_mem parent;
    size_t size, offset;
    char *data;
    bool owns_data;
    atomic_uint maps;
    cl_image_format format;
    size_t element_size, extent[3];
};

/* A kernel function of a built program. Lives until the process ends. */
struct definition {
    char *name;
    cl_uint argument_count;
    int duration_argument; /* the index of `sim_ns`, or -1 */
    uint64_t pattern_ns[MAX_PATTERN], item_ns, stall_ns, local_bytes, private_bytes;
    unsigned pattern_length;
    enum fault fault;
    double run_factor;
    uint64_t seed;
    bool varies;      /* launches must be numbered */
    bool is_constant; /* every launch is `constant` */
    struct command constant;
    atomic_ulong turn, launches, with_event, total_ns;
    size_t stalled_sizes[MAX_STALLED_SIZES];
    struct definition *next_in_program, *next_in_process;
};

struct _cl_program {
    struct object object;
    cl_context context;
    char *source, *options;
    cl_build_status status;
    struct definition *definitions;
    atomic_uint kernels;
};

struct _cl_kernel {
    struct object object;
    cl_program program;
    struct definition *definition;
    uint64_t argument_ns;
};

/* The last three parameters of every clEnqueue*. */
#define WAITS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define PASS_WAITS wait_count, wait_list, event

/* ---- definition.c ---- */

extern struct definition *all_definitions;
struct definition *definitions_parse(const char *source, const char *options);
void definition_launch(cl_kernel kernel, size_t items, struct command *command);

/* ---- stamps.c ---- */

uint64_t stamp_of(cl_event event, cl_profiling_info name);

/* ---- schedule.c ---- */

cl_int enqueue(cl_command_queue queue, const struct command *command, bool blocking, WAITS);
cl_int enqueue_transfer(cl_command_queue queue, cl_command_type type, size_t bytes, bool blocking,
                        WAITS);
cl_int enqueue_map(cl_command_queue queue, cl_command_type type, cl_map_flags flags, size_t bytes,
                   bool blocking, WAITS);
void schedule_flush(cl_command_queue queue);
void schedule_held(void); /* submits whatever no longer has to wait */
void schedule_finish(cl_command_queue queue);
cl_int schedule_wait(cl_event event);

/* ---- The rest, by object ---- */

extern struct shard shards[SHARDS];
extern atomic_bool queues_lock; /* guards the list; taken before a shard's lock */
extern cl_command_queue all_queues;
cl_command_queue queue_create(cl_context context, cl_device_id device,
                              const cl_queue_properties *list, cl_int *status);
void queue_destroy(cl_command_queue queue);
void queue_await_finishers(cl_command_queue queue);
void context_release(cl_context context);
cl_event event_new(cl_command_queue queue); /* under the shard's lock */
cl_int event_status(cl_event event);
cl_int event_release(cl_event event);
void callbacks_run_due(void);
void callbacks_forget(void);
cl_int kernel_command(cl_kernel kernel, cl_uint dimensions, const size_t *global,
                      const size_t *local, struct command *command);
cl_int kernel_set_pointer(cl_kernel kernel, cl_uint index, const void *pointer);
void program_release(cl_program program);
cl_mem memory_new(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_mem parent,
                  cl_int *status);
void memory_fill(void *target, size_t size, const void *pattern, size_t pattern_size);
void *extension_for(cl_platform_id platform, const char *name);

/* Each file enters its functions into the dispatch table. */
void platform_install(void);
void context_install(void);
void queue_install(void);
void event_install(void);
void callback_install(void);
void memory_install(void);
void image_install(void);
void transfer_install(void);
void svm_install(void);
void program_install(void);
void kernel_install(void);
