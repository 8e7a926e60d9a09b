#include "analyzer/export/links.h"

#include "analyzer/base/each.h"
#include "format/hash.h"

enum { REMEMBERED = 1 << 16 };

/* A command or user event. Until the latter is set, it keeps the first that depends on it. */
struct named {
    uint64_t queue, number;
    struct link link;
};

/* An event in the list of a call that has yet to come. */
struct listed {
    uint32_t thread, queue;
    uint64_t time_ns, number;
};

struct links {
    void (*visit)(void *data, const struct link *link);
    void *data;
    GArray *listed;
    struct named *named;
};

struct links *links_new(void (*visit)(void *data, const struct link *link), void *data) {
    struct links links = {visit, data, g_array_new(false, false, sizeof(struct listed)),
                          g_new0(struct named, REMEMBERED)};
    return g_memdup2(&links, sizeof links);
}

void links_free(struct links *links) {
    g_array_unref(links->listed);
    g_free(links->named);
    g_free(links);
}

static struct link *link_of(struct links *links, uint32_t queue, uint64_t number) {
    struct named *named = &links->named[(hash_word(0, queue) + number) % REMEMBERED];
    if (named->queue != queue || named->number != number)
        *named = (struct named){queue, .number = number};
    return &named->link;
}

static void add_target(struct links *links, uint32_t queue, uint64_t number, struct slice to,
                       bool waits) {
    if (!number || !to.track) return;
    struct link *known = link_of(links, queue, number), link = {known->from, to, waits};
    if (link.from.track)
        links->visit(links->data, &link);
    else if (!known->to.track)
        *known = link;
}

static void add_source(struct links *links, uint32_t queue, uint64_t number, struct slice from) {
    struct link *known = link_of(links, queue, number);
    known->from = from;
    if (!queue && known->to.track && from.track) links->visit(links->data, known);
}

void links_take(struct links *links, const struct event *event, struct slice slice) {
    const struct dependency_record *dependency = &event->record.dependency;
    if (event->site) {
        guint kept = 0;
        FOR_EACH_IN (const struct listed, listed, links->listed) {
            if (listed->time_ns == event->start_ns && listed->thread == event->thread)
                add_target(links, listed->queue, listed->number, slice,
                           event->record.kind == RECORD_CALL);
            else if (listed->time_ns >= event->start_ns)
                g_array_index(links->listed, struct listed, kept++) = *listed;
        }
        if (links->listed->len) g_array_set_size(links->listed, kept);
        if (event->record.kind == RECORD_COMMAND && event->queue)
            add_source(links, event->queue, event->record.command.number, slice);
    } else if (dependency->kind == DEPENDENCY_LISTED) {
        g_array_append_vals(
            links->listed,
            &(struct listed){event->thread, event->queue, dependency->time_ns, dependency->number},
            1);
    } else if (dependency->kind == DEPENDENCY_CALLBACK) {
        add_target(links, event->queue, dependency->number, slice, false);
    } else {
        add_source(links, 0, dependency->number, slice);
    }
}

const struct site *dependency_site(const struct event *event) {
    uint32_t kind = event->record.dependency.kind;
    if (kind == DEPENDENCY_LISTED) return NULL;
    return INTERN(struct site,
                  intern_text(kind == DEPENDENCY_SET ? "clSetUserEventStatus" : "callback"),
                  .stack = intern_stack(NULL, 0, false));
}
