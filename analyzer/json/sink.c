#include "analyzer/json/sink.h"

#include <glib.h>

static void new_line(const struct sink *sink) {
    putc_unlocked('\n', sink->out);
    for (unsigned i = 0; i < sink->depth; i++) putc_unlocked(' ', sink->out);
}

/* Within strings, line ends are escaped. */
static int write_indented(const char *text, size_t size, void *data) {
    const struct sink *sink = data;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n')
            new_line(sink);
        else
            putc_unlocked(text[i], sink->out);
    }
    return 0;
}

static void write_key(struct sink *sink, const char *key) {
    if (!sink->depth) return;
    if (sink->open[sink->depth - 1].has_members) fputc(',', sink->out);
    sink->open[sink->depth - 1].has_members = true;
    new_line(sink);
    if (key) fprintf(sink->out, "\"%s\": ", key);
}

void sink_put(struct sink *sink, const char *key, json_t *value) {
    if (sink->out) {
        write_key(sink, key);
        /* Escaping all but ASCII keeps control characters of any kind off a terminal. */
        json_dump_callback(value, write_indented, sink,
                           JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
        json_decref(value);
    } else if (!sink->depth) {
        sink->built = value;
    } else if (key) {
        json_object_set_new(sink->open[sink->depth - 1].container, key, value);
    } else {
        json_array_append_new(sink->open[sink->depth - 1].container, value);
    }
}

void sink_put_members(struct sink *sink, json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) sink_put(sink, key, json_incref(value));
    json_decref(object);
}

void sink_open(struct sink *sink, const char *key, json_t *container) {
    g_assert(sink->depth < SINK_MAX_DEPTH && !json_array_size(container));
    if (sink->out) {
        write_key(sink, key);
        fputc(json_is_array(container) ? '[' : '{', sink->out);
    } else {
        sink_put(sink, key, json_incref(container));
    }
    sink->open[sink->depth].container = container;
    sink->open[sink->depth++].has_members = false;
    if (sink->out) sink_put_members(sink, json_incref(container));
}

void sink_close(struct sink *sink) {
    json_t *container = sink->open[--sink->depth].container;
    if (sink->out) {
        if (sink->open[sink->depth].has_members) new_line(sink);
        fputc(json_is_array(container) ? ']' : '}', sink->out);
    }
    json_decref(container);
}
