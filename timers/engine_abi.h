/* The table through which clprof.h, GPTL, the Fortran modules and the tracer reach the timers.
 *
 * The libraries that share it may come from different releases. So the layout of this file's
 * structures, and of a REGION_TOTAL in struct record, is fixed. New operations take a new table.
 *
 * Any thread may call. Names are bytes with a length, of any size, and are copied. */
#pragma once

#include "format/records.h"
#include "timers/clprof.h"

enum { ENGINE_MAX_COUNTERS = 8, ENGINE_LARGEST_SITES = 25 };

/* One path of one thread. A name that is already open on the thread makes no new path: it counts as
 * a recursion of the open one. So no path holds a name twice, and a name's rows can be added up. */
struct engine_row {
    const char *name; /* terminated, with prefix and suffix; lives as long as the process */
    size_t name_size;
    int32_t parent;             /* an earlier row of this thread, or -1 */
    uint32_t depth;             /* 1 at the top */
    bool running;               /* a visit is open */
    bool interval;              /* has had add_interval() */
    uint64_t count, recursions; /* ends, and those among them that were not the outermost */
    uint64_t total_ns;          /* of the visits that have ended, less excluded children */
    uint64_t open_ns;           /* of the open visit so far */
    uint64_t self_ns;           /* the part of total_ns + open_ns outside all children */
    uint64_t min_ns, max_ns;    /* 0 while no visit has ended */
    uint64_t operations, bytes; /* counted in the region itself, not in its children */
    int64_t counters[ENGINE_MAX_COUNTERS];
};

/* A thread that has ended leaves its rows to the next new thread, which adds to them. */
struct engine_thread {
    bool is_main;
    int number; /* 0 for the main thread, OpenMP's own for its threads; others come after those */
    size_t row_count;
    struct engine_row *rows; /* in order of first start */
};

struct engine_snapshot {
    size_t thread_count;
    struct engine_thread *threads; /* by number */
    size_t counter_count;
    const char *counter_names[ENGINE_MAX_COUNTERS];
};

struct engine_sum {
    struct clprof_region region;
    int64_t counter;
};

/* One name on one thread, summed over its paths. Times are of the visits that have ended. */
struct engine_thread_sum {
    uint64_t count, total_ns;
    bool running;
    size_t counter_count;
    const char *counter_names[ENGINE_MAX_COUNTERS];
    int64_t counters[ENGINE_MAX_COUNTERS];
};

/* Its strings live as long as the process. */
struct engine_memory {
    struct clprof_memory totals;
    const char *peak_site; /* "" before the first allocation */
    size_t site_count;
    struct engine_site {
        const char *name;
        uint64_t bytes;              /* its largest request */
    } largest[ENGINE_LARGEST_SITES]; /* largest first; the unused ones are zero */
};

enum engine_setting {
    ENGINE_DEPTH_LIMIT,   /* at first INT_MAX */
    ENGINE_DETAIL,        /* at first 0 */
    ENGINE_DETAIL_LIMIT,  /* at first INT_MAX */
    ENGINE_DETAIL_SUFFIX, /* not 0: names end in _NN, the detail level, while that is 0 to 99 */
    ENGINE_DISABLED,      /* disables less enables; never below 0 */
    ENGINE_SETTINGS,
};

/* The tracer's callbacks. The engine holds no lock while it calls them. */
struct engine_tracer {
    uint32_t (*thread)(void); /* the caller's THREAD id; 0 if this process does not record */
    uint32_t (*region)(uint32_t parent, struct string name);
    bool (*span)(uint32_t region, uint64_t begin_ticks, uint64_t end_ticks); /* false: no more */
    void (*pause)(bool paused);
    void (*name_buffer)(const void *buffer, const char *name);
    void *(*opencl)(const char *function); /* the function as it is below the tracer, or NULL */
};

struct engine {
    /* An end stops its region even while timing is disabled, and the end of a region whose begin
     * was ignored is ignored. Any other bad end warns once per name. These return 0, or -1 if the
     * name was not open or memory ran out: GPTL's results, so that its calls can jump here. */
    int (*begin)(const char *name, size_t size);
    int (*begin_excluded)(const char *name, size_t size);
    int (*end)(const char *name, size_t size);
    int (*begin_terminated)(const char *name);
    int (*end_terminated)(const char *name);
    clprof_handle (*handle)(const char *name, size_t size); /* NULL when out of memory */
    int (*begin_handle)(clprof_handle handle);
    int (*end_handle)(clprof_handle handle);
    void (*end_all)(void); /* all that is open on this thread, without a warning */

    /* As in clprof.h. Negative times count as 0. `start` comes from clprof_now(). */
    int (*add_time)(const char *name, size_t size, double seconds, uint64_t calls);
    int (*add_interval)(const char *name, size_t size, double start);
    void (*count)(uint64_t operations, uint64_t bytes);

    /* Settings apply to the whole process, and take effect also while timing is disabled. */
    void (*set)(enum engine_setting setting, int value);
    int (*adjust)(enum engine_setting setting, int change); /* returns the new value; 0 reads it */
    void (*set_prefix)(const char *prefix, size_t size);
    void (*set_thread_prefix)(const char *prefix, size_t size);

    /* One block for the caller to free(), or NULL when out of memory. */
    struct engine_snapshot *(*snapshot)(void);

    /* Adds up a path on all threads; with a depth of 0, all paths that end in path[0]. `event`
     * names a counter, or is NULL. Returns 0 or -ENOENT. */
    int (*sum)(const char *const *path, size_t depth, const char *event, struct engine_sum *sum);

    /* `thread` is a thread's number, or negative for the caller. thread_sum() tries the name with
     * the caller's prefixes and then without, and returns 0 or -ENOENT. thread_names() counts the
     * names, and gives the one at `index` in order of first start, if there is one. */
    int (*thread_sum)(int thread, const char *name, struct engine_thread_sum *sum);
    size_t (*thread_names)(int thread, size_t index, const char **name);
    int (*last_thread)(void); /* the highest number */

    /* Sets all figures to zero. Snapshots leave out paths that have been idle since. */
    void (*reset)(void);

    /* These two return the bytes that are live afterwards. */
    int64_t (*allocated)(const char *site, size_t size, uint64_t bytes);
    int64_t (*freed)(uint64_t bytes);
    void (*memory)(struct engine_memory *memory);

    /* These return 0, or a negative errno value after saying why, once. find_counter() only asks
     * PAPI for the event's code. use_markers() takes all that are wanted from now on; dropping
     * CLPROF_LIKWID calls likwid_markerClose(), as the end of the process does. */
    int (*find_counter)(const char *event, int *code);
    int (*add_counter)(const char *event);
    int (*use_markers)(int markers);

    /* As in clprof.h. */
    int (*charge_event)(const char *name, void *event);
    int (*query_events)(const char *name, struct clprof_events *events);
    int (*report_events)(FILE *stream);
    void (*reset_events)(void);
    const struct engine_tracer *(*tracer)(void); /* NULL without one */

    /* For the tracer alone. */
    void (*attach)(const struct engine_tracer *tracer);
    uint32_t (*current_region)(void);
    void (*trace_paused)(bool paused);
    void (*collect)(void (*emit)(const struct record *)); /* REGION_TOTALs since the last time */
    void (*forget_trace)(void);                           /* in a forked child */
};

/* Further operations, which the first release's engine lacks. */
struct engine_v2 {
    /* The latest visit that has ended, or 0 without one; the rest is as in thread_sum(). A name
     * that is open gives its previous visit under the same parent, if it has had one. */
    int (*latest)(int thread, const char *name, uint64_t *ns);

    /* As reset(), for one name on all threads, or for all with NULL. thread_sum() and latest()
     * still find what had figures, until reset(). */
    void (*zero)(const char *name);

    /* In the whole process so far. */
    uint64_t (*failed_ends)(void);
    uint64_t (*ends_out_of_order)(void);

    /* While that is set, may_warn() is false and the engine is silent on MPI's other ranks. */
    void (*warn_on_rank0_only)(bool only);
    bool (*may_warn)(void);
};
