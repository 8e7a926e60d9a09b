#include "timers/gptl/options.h"

#include "timers/engine.h"
#include "timers/gptl/status.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* X(name, kind, initial value, why it can have no other or NULL). Without a reason an option takes
 * effect, or is a size that never runs out here. */
#define EACH_OPTION(X)                                                                             \
    X(sync_mpi, LOGICAL, 0, "MPI calls have no timers; run under clprof for their times")          \
    X(wall, LOGICAL, 1, "timers always have wall times")                                           \
    X(cpu, LOGICAL, 0, "timers have no CPU times; GPTLstamp gives the process's")                  \
    X(abort_on_error, LOGICAL, 0, NULL)                                                            \
    X(overhead, LOGICAL, 1, NULL)                                                                  \
    X(depthlimit, INTEGER, INT_MAX, NULL)                                                          \
    X(verbose, LOGICAL, 0, NULL)                                                                   \
    X(narrowprint, LOGICAL, 0, needs_papi)                                                         \
    X(percent, LOGICAL, 0, NULL)                                                                   \
    X(persec, LOGICAL, 0, needs_papi)                                                              \
    X(multiplex, LOGICAL, 0, needs_papi)                                                           \
    X(dopr_preamble, LOGICAL, 1, NULL)                                                             \
    X(dopr_threadsort, LOGICAL, 1, NULL)                                                           \
    X(dopr_multparent, LOGICAL, 1, NULL)                                                           \
    X(dopr_collision, LOGICAL, 0, "there are no statistics of hash collisions")                    \
    X(print_method, INTEGER, GPTLfull_tree, "every tree is a full one")                            \
    X(profile_ovhd, LOGICAL, 0, NULL)                                                              \
    X(dopr_quotes, LOGICAL, 1, "names are always quoted")                                          \
    X(print_mode, INTEGER, GPTLprint_write, NULL)                                                  \
    X(tablesize, INTEGER, 0, NULL)                                                                 \
    X(maxthreads, INTEGER, 0, NULL)                                                                \
    X(mem_growth, INTEGER, 0, NULL)                                                                \
    X(dopr_memusage, LOGICAL, 0, NULL)                                                             \
    X(onlyprint_rank0, LOGICAL, 0, NULL)

static const char needs_papi[] =
    "it is part of GPTL's PAPI interface; only plain events are counted";

#define ROW(name, kind, initial, fixed)                                                            \
    [GPTL##name] = {"GPTL" #name, SETTING_##kind, initial, fixed},
#define INITIAL(name, kind, initial, fixed) [GPTL##name] = (initial),

static const struct option {
    const char *name;
    enum setting_kind kind;
    int initial;
    const char *fixed;
} table[OPTIONS] = {EACH_OPTION(ROW)};

static const struct option derived = {"a derived event", SETTING_LOGICAL, 0, needs_papi};

int options[OPTIONS] = {EACH_OPTION(INITIAL)};

struct namelist_variable options_variable(int option) {
    const char *name = table[option].name;
    return (struct namelist_variable){name ? name + strlen("GPTL") : NULL, table[option].kind,
                                      (size_t)option * sizeof(int), 0};
}

/* ---- PAPI's events ---- */

/* Those whose code the program has asked for, in that order. */
static struct event {
    struct event *next;
    int code;
    bool wanted;
    char name[];
} * events;

/* The link to the event, or the last one. */
static struct event **link_to(int code) {
    struct event **link = &events;
    while (*link && (*link)->code != code) link = &(*link)->next;
    return link;
}

/* The engine starts PAPI to look an event up. Every PAPI knows this name. */
int GPTL_PAPIlibraryinit(void) {
    int code = 0;
    return status_result(engine->find_counter("PAPI_TOT_CYC", &code) == -ENOSYS);
}

int GPTLevent_name_to_code(const char *name, int *code) {
    if (engine->find_counter(name, code)) return status_result(-1);
    struct event **link = link_to(*code);
    if (*link) return 0;
    size_t name_size = strlen(name) + 1;
    *link = calloc(1, sizeof(struct event) + name_size);
    if (!*link) return status_result(-1);
    (*link)->code = *code;
    memcpy((*link)->name, name, name_size);
    return 0;
}

int GPTLevent_code_to_name(int code, char *name) {
    const struct event *event = *link_to(code);
    if (!event)
        return STATUS_ERROR("%s: %d is no code from GPTLevent_name_to_code", __func__, code);
    *stpncpy(name, event->name, strnlen(event->name, GPTL_EVENT_NAME_SIZE - 1)) = '\0';
    return 0;
}

int options_counter_count(void) {
    int count = 0;
    for (const struct event *event = events; event; event = event->next) count += event->wanted;
    return count;
}

void options_start_counters(void) {
    for (const struct event *event = events; event; event = event->next)
        if (event->wanted) engine->add_counter(event->name);
}

/* ---- Setting ---- */

static void store(int option, int value) {
    options[option] = value;
    if (option == GPTLabort_on_error) status.aborts = value;
    if (option == GPTLdepthlimit) engine->set(ENGINE_DEPTH_LIMIT, value);
    if (option == GPTLonlyprint_rank0 && engine_v2) engine_v2->warn_on_rank0_only(value);
}

void options_reset(void) {
    for (int option = 0; option < OPTIONS; option++) store(option, table[option].initial);
    for (struct event *next; events; events = next) {
        next = events->next;
        free(events);
    }
}

static bool is_print_mode(int mode) {
    return mode == GPTLprint_write || mode == GPTLprint_append;
}

int GPTLprint_mode_query(void) {
    return options[GPTLprint_mode];
}

int GPTLprint_mode_set(int mode) {
    if (!is_print_mode(mode)) return STATUS_ERROR("GPTLprint_mode_set: there is no mode %d", mode);
    store(GPTLprint_mode, mode);
    return 0;
}

/* A GPTL that is built without PAPI fails for its options, and one without MPI's timers only warns.
 * The other options work in every build, so programs count on success. None ends the run. */
static int refuse(const struct option *row) {
    STATUS_WARN("GPTLsetoption: %s has no effect: %s", row->name, row->fixed);
    if (row->fixed != needs_papi) return 0;
    status.errors++;
    return -1;
}

int GPTLsetoption(int option, int value) {
    if (status_require_uninitialized(__func__)) return -1;
    struct event *event = *link_to(option);
    if (event) {
        event->wanted = value;
        return 0;
    }
    if (option >= GPTL_IPC && option <= GPTL_L3MRT) return value ? refuse(&derived) : 0;
    if (option < 0 || option >= OPTIONS || !table[option].name)
        return STATUS_ERROR(
            "GPTLsetoption: %d is neither an option nor a code from GPTLevent_name_to_code",
            option);
    const struct option *row = &table[option];
    if (row->kind == SETTING_LOGICAL) value = value != 0;
    if (row->fixed && value != row->initial) return refuse(row);
    if (option == GPTLmem_growth && (value < 0 || value > 100))
        return STATUS_ERROR("GPTLsetoption: GPTLmem_growth is from 0 to 100, not %d", value);
    if (option == GPTLonlyprint_rank0 && value && status_require_v2(row->name)) return -1;
    /* Outside the fork this number is the table's size. */
    if (option == GPTLprint_mode && !is_print_mode(value)) return 0;
    store(option, value);
    if (options[GPTLverbose]) STATUS_WARN("GPTLsetoption: %s = %d", row->name, value);
    return 0;
}
