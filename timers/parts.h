/* What the engine's files share. Nothing here is reached from outside the engine but through the
 * table of engine.h, so it may change between releases. */
#ifndef CLPROF_TIMERS_PARTS_H
#define CLPROF_TIMERS_PARTS_H

#include "timers/engine.h"

#include <stdatomic.h>

#pragma GCC visibility push(hidden)

/* A figure has one writer, its thread, and any number of readers. Readers see the stores in the
 * writer's order: each PUT pairs with every GET of the same figure. Both are plain moves on x86. */
#define GET(figure) atomic_load_explicit(&(figure), memory_order_acquire)
#define PUT(figure, value) atomic_store_explicit(&(figure), value, memory_order_release)
#define ADD(figure, change) PUT(figure, GET(figure) + (change))

#define NO_VISIT UINT64_MAX

enum { KEY_SIZE = 32 };

/* There is one for each distinct text, and it is never freed. */
struct clprof_name {
    uint64_t hash;
    size_t size;
    struct clprof_name *next; /* in its bucket */
    struct account *account;  /* of events.c */
    struct node *nodes;       /* of this name, on all threads */
    uint64_t listing;         /* the latest call of engine_thread_names() to meet it */
    bool warned;
    char text[];
};

/* Ticks so far, and when it was started; `since` is 0 while it stands. */
struct watch {
    _Atomic uint64_t since, ticks;
};

enum figure {
    FIGURE_COUNT,
    FIGURE_RECURSIONS,
    FIGURE_TOTAL_TICKS, /* with the open visit */
    FIGURE_SELF_TICKS,
    FIGURE_ADDED_NS,
    FIGURE_OPERATIONS,
    FIGURE_BYTES,
    FIGURE_COUNTERS,
    FIGURES = FIGURE_COUNTERS + ENGINE_MAX_COUNTERS,
};

/* A node's figures since its creation, at one moment. */
struct reading {
    uint64_t figures[FIGURES];
    uint64_t open_ticks;
    bool running;
};

/* Measured visits are kept in ticks and added ones in nanoseconds, so that neither is rounded. All
 * zero means no visit: the minima are stored plus one. */
struct extremes {
    uint64_t min_ticks, max_ticks, min_ns, max_ns;
};

/* Figures only ever grow. A reset and the trace each keep what they need to subtract. Under the
 * engine's lock. */
struct views {
    struct reading at_reset;
    struct extremes since_reset, traced; /* of the visits before the thread's latest sync */
    uint64_t seen[FIGURE_COUNTERS], kept[FIGURE_COUNTERS]; /* kept: outside pauses */
    uint64_t kept_when_sent[FIGURE_COUNTERS];
    bool kept_open;
    struct region_total_record sent;
};

/* What a plain visit of a node does not touch. */
struct node_rest {
    const struct timers *timers;
    struct node *namesake;
    uint32_t index; /* among its thread's nodes, from 1 */
    bool excludes;
    _Atomic bool interval;
    _Atomic uint64_t recursions, operations, bytes;
    _Atomic uint64_t added_ns, latest_ns, min_ns, max_ns;
    uint64_t count_at_add;
    size_t counted; /* how many counters its open visit has read */
    int markers;    /* that its open visit has started */
    int64_t counters_at_begin[ENGINE_MAX_COUNTERS];
    _Atomic uint64_t counters[ENGINE_MAX_COUNTERS];
    struct views views;
};

/* One path of one thread. Nodes are small and lie side by side, so that a thousand of them are
 * nearly as fast as one. */
struct node {
    /* Its bare name in two halves, and a bit for each of their bytes up to the terminator. */
    _Alignas(64) char key[KEY_SIZE];
    uint32_t key_mask;
    _Atomic uint32_t level; /* begins less ends */
    struct node *parent;
    struct node *first, *following; /* begun last time after its begin, and after its end */
    struct watch total, self;
    _Atomic uint64_t ended_ticks; /* total.ticks at the latest end */
    _Atomic uint64_t count;
    uint64_t begin_ticks;
    /* Since the thread's latest sync. The latest visit can still be extended, so it stays out of
     * the extremes until the next one. */
    _Atomic uint64_t latest_ticks, min_ticks, max_ticks;
    /* Its name as it was last begun: without prefix and suffix, and what stands for those. */
    const struct clprof_name *bare, *affix;
    size_t bare_size;
    uint32_t spans;
    uint32_t tail_mask; /* 0 for a name that is too long */
    _Atomic uint32_t trace_id;
    uint32_t depth;
    struct clprof_name *name;
    _Alignas(16) char tail[KEY_SIZE];
    struct node *_Atomic next; /* of the thread, in order of creation */
    struct node_rest *rest;
};

/* Ends of one name that will come with no open region to match. */
struct expected_ends {
    uint64_t ignored;     /* begins that were not recorded, */
    struct node *ignorer; /* the latest of them under this region */
    uint64_t late;        /* begins that the end of an outer region cut off: */
    struct node *cut;     /* of this region, */
    uint64_t cut_ticks, cut_count;
};

struct slot {
    const struct node *parent; /* NULL: the value is a struct expected_ends */
    uint64_t hash;
    const struct clprof_name *name;
    void *value; /* the child, or the ancestor of that name */
};

struct text {
    char *data;
    size_t size, capacity;
};

struct settings {
    int values[ENGINE_SETTINGS];
    uint64_t resets, pauses; /* an odd number of pauses: the trace is paused */
    size_t counter_count;
    int markers;
};

/* The timers of one thread. Never freed. */
struct timers {
    /* Equal to engine_version while nothing but the plain path is needed. */
    uint64_t plain_version;
    struct node *current;
    struct node **guess;             /* where the next begin is predicted, and will be remembered */
    const struct clprof_name *affix; /* stands for its prefixes and suffix; NULL without any */
    bool traced;
    /* Where to look when the guess is wrong: see plain_hint(). Never empty. */
    struct node **hints, *first_hint;
    size_t hint_mask;

    uint64_t synced_version;
    struct settings settings; /* as of the latest sync; changed under the lock */
    struct text process_prefix, prefix, full_name;
    char suffix[4];
    uint64_t ignored; /* summed over the expected ends */
    uint32_t unusual; /* open visits that are excluded, counted or marked */
    struct slot *slots;
    size_t slot_count, slots_used;
    struct node *last;
    struct node *spare, *spare_end; /* room for further nodes */
    _Atomic uint32_t trace_thread;
    struct hardware *hardware; /* of counters.c */
    bool is_main, in_use, uncollected;
    int omp_number; /* at its first call; 0 without OpenMP, or if another thread has that one */
    int number;     /* as in struct engine_thread; under the lock */

    struct timers *_Atomic next;
    struct node root;
    struct node_rest root_rest;
};

/* ---- state.c: settings and threads ---- */

/* Changes with every setting, and is never 0. */
extern _Atomic uint64_t engine_version;
extern struct settings engine_settings; /* under the lock */
extern struct timers *_Atomic engine_threads;
extern const struct engine_tracer *_Atomic engine_tracer;

/* NULL before the thread's first call, and always in the copy of the engine that is not in use. */
extern _Thread_local struct timers *engine_self __attribute__((tls_model("initial-exec")));

/* The engine's only lock. Nothing that can block or call back runs under it. */
void engine_lock(void);
void engine_unlock(void);

/* This thread's timers, up to date with the settings; NULL when out of memory. */
struct timers *engine_enter(void);
void engine_update_plain(struct timers *timers);

void engine_set(enum engine_setting setting, int value);
int engine_adjust(enum engine_setting setting, int change);
void engine_set_prefix(const char *prefix, size_t size);
void engine_set_thread_prefix(const char *prefix, size_t size);

/* ---- names.c ---- */

uint64_t engine_hash(const char *text, size_t size);
struct clprof_name *engine_intern(const char *text, size_t size);     /* NULL when out of memory */
struct clprof_name *engine_known_name(const char *text, size_t size); /* under the lock */
bool engine_append(struct text *text, const char *data, size_t size);

/* With the thread's prefixes and suffix, until its next call; no data when out of memory. */
struct string engine_full_name(struct timers *timers, struct string bare);

/* Writes a name with its control characters escaped. Returns the columns taken; with a NULL stream
 * only that. */
size_t engine_print_name(FILE *stream, const char *text, size_t size);

/* One line on stderr, in which each % stands for the next name. At most once for `subject`. */
void engine_warn(struct string subject, const char *message, const struct string *names);
int engine_out_of_memory(void);

/* ---- tree.c ---- */

/* The region that a begin under `parent` means: an ancestor of that name, else a child. */
struct node *engine_node(struct timers *timers, struct node *parent, struct string name,
                         uint64_t hash);
/* The same if it has been asked for before and the hash tells it, else NULL or another region. */
struct node *engine_likely_node(const struct timers *timers, uint64_t hash);
void engine_set_key(struct node *node, const struct clprof_name *bare);
void engine_forget_guesses(struct timers *timers);
struct expected_ends *engine_expected(struct timers *timers, struct string name, bool create);

/* ---- visits.c ---- */

int engine_begin(const char *name, size_t size);
int engine_begin_excluded(const char *name, size_t size);
int engine_end(const char *name, size_t size);
int engine_begin_terminated(const char *name);
int engine_end_terminated(const char *name);
int engine_begin_handle(clprof_handle handle);
int engine_end_handle(clprof_handle handle);
int engine_add_time(const char *name, size_t size, double seconds, uint64_t calls);
int engine_add_interval(const char *name, size_t size, double start);
void engine_count(uint64_t operations, uint64_t bytes);
void engine_end_all(void);

/* ---- snapshot.c: all but the last two under the lock ---- */

struct reading engine_read(const struct node *node);
void engine_add_recent(struct extremes *extremes, const struct node *node);
void engine_extremes_ns(const struct extremes *extremes, double ns_per_tick, uint64_t *min_ns,
                        uint64_t *max_ns);
void engine_settle_extremes(struct timers *timers);
struct engine_row engine_read_row(const struct node *node, double ns_per_tick);
bool engine_has_figures(const struct engine_row *row);
struct engine_snapshot *engine_snapshot(void);
void engine_reset(void);

/* ---- sums.c ---- */

int engine_sum(const char *const *path, size_t depth, const char *event, struct engine_sum *sum);
int engine_thread_sum(int thread, const char *name, struct engine_thread_sum *sum);
size_t engine_thread_names(int thread, size_t index, const char **name);
int engine_last_thread(void);

/* ---- traced.c ---- */

void engine_span(struct node *node, uint64_t begin_ticks, uint64_t end_ticks);
void engine_attach(const struct engine_tracer *tracer);
uint32_t engine_current_region(void);
void engine_trace_paused(bool paused);
void engine_collect(void (*emit)(const struct record *));
void engine_forget_trace(void);

enum { MAX_SPANS_OF_PATH = 10000 }; /* on each thread */

/* ---- counters.c ---- */

extern const char *engine_counter_names[ENGINE_MAX_COUNTERS];
int engine_find_counter(const char *event, int *code);
int engine_add_counter(const char *event);
int engine_use_markers(int markers);
void engine_counters_from_environment(void);
void engine_counters_begin(struct timers *timers, struct node *node);
void engine_counters_end(struct timers *timers, struct node *node);
void engine_counters_leave(struct timers *timers);
void engine_forget_counters(struct timers *timers); /* in a forked child */

/* ---- report.c ---- */

int engine_flush(FILE *stream); /* 0, or a negative errno value if any write has failed */

/* ---- memory.c ---- */

int64_t engine_allocated(const char *site, size_t size, uint64_t bytes);
int64_t engine_freed(uint64_t bytes);
void engine_memory(struct engine_memory *memory);

/* ---- events.c ---- */

int engine_charge_event(const char *name, void *event);
int engine_query_events(const char *name, struct clprof_events *events);
int engine_report_events(FILE *stream);
void engine_reset_events(void);
void engine_forget_events(void); /* in a forked child */

#pragma GCC visibility pop
#endif
