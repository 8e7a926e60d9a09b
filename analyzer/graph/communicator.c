#include "analyzer/graph/communicator.h"

#include "format/varint.h"

#include <glib.h>
#include <inttypes.h>

/* NULL when the list makes no sense. */
static char *members_text(struct list members, uint64_t *size) {
    g_autoptr(GString) text = g_string_new("");
    for (struct cursor in = cursor_over(members.data, members.size); in.at < in.end;) {
        uint64_t first = varint_get(&in), count = varint_get(&in), stride = varint_get(&in);
        if (in.bad || !count || first > INT_MAX || count > INT_MAX || stride > INT_MAX) return NULL;
        uint64_t last = first + (count - 1) * stride;
        *size += count;
        g_string_append_printf(text, "%s%" PRIu64, text->len ? "," : "", first);
        if (count == 1) continue;
        g_string_append_printf(text, "%c%" PRIu64, count == 2 && stride != 1 ? ',' : '-', last);
        if (count > 2 && stride != 1) g_string_append_printf(text, " by %" PRIu64, stride);
    }
    return g_strdup(text->str);
}

struct communicator communicator_of(const struct communicator_record *record) {
    uint64_t size = 0;
    g_autofree char *own = members_text(record->members, &size);
    g_autofree char *remote = members_text(record->remote_members, &size);
    if (!own || !remote || !*own) return (struct communicator){0};
    /* Each side of an intercommunicator calls the other one remote. */
    bool own_first = strverscmp(own, remote) < 0;
    g_autofree char *both =
        g_strdup_printf("%s with %s", own_first ? own : remote, own_first ? remote : own);
    return (struct communicator){intern_text(*remote ? both : own), record->ordinal, size};
}

void members_each(const char *members,
                  void (*visit)(void *data, int64_t first, int64_t last, int64_t stride),
                  void *data) {
    for (char *rest = (char *)members; (rest = strpbrk(rest, "0123456789"));) {
        int64_t first = strtoll(rest, &rest, 10);
        int64_t last = *rest == '-' ? strtoll(rest + 1, &rest, 10) : first;
        int64_t stride = g_str_has_prefix(rest, " by ") ? strtoll(rest + 4, &rest, 10) : 1;
        visit(data, first, last, MAX(stride, 1));
    }
}
