#include "timers/allocations.h"

#include "timers/lock.h"
#include "timers/messages.h"

static struct engine_memory memory = {.peak_site = ""};

/* A site's largest request only grows, so a site that drops off the list can be forgotten. */
static void rank_site(const char *name, uint64_t bytes) {
    struct engine_site *sites = memory.largest;
    size_t i = 0;
    while (i < ENGINE_LARGEST_SITES - 1 && sites[i].name && sites[i].name != name) i++;
    if (sites[i].name && sites[i].bytes >= bytes) return;
    for (; i > 0 && sites[i - 1].bytes < bytes; i--) sites[i] = sites[i - 1];
    sites[i] = (struct engine_site){name, bytes};
}

static int64_t change_live(uint64_t change) {
    return memory.totals.live_bytes = (int64_t)((uint64_t)memory.totals.live_bytes + change);
}

int64_t engine_allocated(const char *site, size_t size, uint64_t bytes) {
    const struct clprof_name *name = engine_intern((struct string){site, size});
    if (!name) engine_out_of_memory();
    engine_lock();
    memory.totals.allocations++;
    int64_t live_bytes = change_live(bytes);
    if (live_bytes > memory.totals.peak_bytes) {
        memory.totals.peak_bytes = live_bytes;
        memory.peak_site = name ? name->text : "";
    }
    if (name) rank_site(name->text, bytes);
    engine_unlock();
    return live_bytes;
}

int64_t engine_freed(uint64_t bytes) {
    engine_lock();
    memory.totals.frees++;
    int64_t live_bytes = change_live(-bytes);
    engine_unlock();
    return live_bytes;
}

void engine_memory(struct engine_memory *result) {
    engine_lock();
    *result = memory;
    engine_unlock();
    /* Counted here, so that a forked child finds no site that is counted and not yet named. */
    while (result->site_count < ENGINE_LARGEST_SITES && result->largest[result->site_count].name)
        result->site_count++;
}
