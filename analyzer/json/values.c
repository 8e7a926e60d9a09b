#include "analyzer/json/values.h"

#include "analyzer/trace/trace.h"

#include <glib.h>
#include <inttypes.h>

void set_number(json_t *object, const char *key, uint64_t value) {
    json_object_set_new(object, key, json_integer((json_int_t)value));
}

/* Paths are the one kind of string that is kept as bytes. */
json_t *text_json(const char *text) {
    return text ? json_string(text) ?: json_string(intern_text(text)) : json_null();
}

void set_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, text_json(text));
}

uint64_t number_of(const json_t *value) {
    if (json_is_integer(value)) return (uint64_t)json_integer_value(value);
    double real = json_real_value(value);
    return real > 0 && real < 0x1p64 ? (uint64_t)real : 0;
}

uint64_t get_number(const json_t *object, const char *key) {
    return number_of(json_object_get(object, key));
}

const char *get_text(const json_t *object, const char *key) {
    return intern_text(json_string_value(json_object_get(object, key)));
}

const char *get_text_or_empty(const json_t *object, const char *key) {
    return get_text(object, key) ?: intern_text("");
}

json_t *add_list(json_t *object, const char *key) {
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

json_t *add_object(json_t *object, const char *key) {
    json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *add_row(json_t *list) {
    json_array_append_new(list, json_object());
    return json_array_get(list, json_array_size(list) - 1);
}

static _Thread_local GHashTable *shared_frames; /* frame -> its object */

static void release(void *value) {
    json_decref(value);
}

void frames_share_begin(void) {
    shared_frames = g_hash_table_new_full(NULL, NULL, NULL, release);
}

void frames_share_end(void) {
    g_clear_pointer(&shared_frames, g_hash_table_unref);
}

static json_t *frame_json(const struct frame *frame) {
    json_t *row = shared_frames ? g_hash_table_lookup(shared_frames, frame) : NULL;
    if (row) return json_incref(row);
    row = json_object();
    set_text(row, "function", frame->function);
    set_text(row, "file", frame->file);
    json_object_set_new(row, "line", frame->line ? json_integer(frame->line) : json_null());
    set_text(row, "module", frame->module);
    if (frame->offset) set_number(row, "offset", frame->offset);
    if (frame->in_library) json_object_set_new(row, "library", json_true());
    if (shared_frames) g_hash_table_insert(shared_frames, (void *)frame, json_incref(row));
    return row;
}

json_t *frames_json(const struct stack *stack) {
    json_t *frames = json_array();
    for (uint32_t i = 0; stack && i < stack->depth; i++)
        json_array_append_new(frames, frame_json(stack->frames[i]));
    return frames;
}

const struct stack *stack_from_json(const json_t *frames) {
    const struct frame *interned[TRACE_MAX_FRAMES];
    uint32_t depth = MIN(json_array_size(frames), TRACE_MAX_FRAMES);
    for (uint32_t i = 0; i < depth; i++) {
        const json_t *row = json_array_get(frames, i);
        struct frame frame = {get_text(row, "function"),
                              get_text(row, "file"),
                              get_text(row, "module"),
                              get_number(row, "offset"),
                              .line = (uint32_t)get_number(row, "line"),
                              .in_library = json_is_true(json_object_get(row, "library"))};
        frame.is_script = frame.file && !frame.module;
        interned[i] = intern(&frame, sizeof frame);
    }
    return intern_stack(interned, depth, false);
}

json_t *region_json(const struct region *region) {
    json_t *path = json_array();
    for (; region; region = region->parent)
        json_array_insert_new(path, 0, json_string(region->name));
    return path;
}

const struct region *region_from_json(const json_t *path) {
    const struct region *region = NULL;
    if (json_array_size(path) > TRACE_MAX_REGION_DEPTH) return NULL;
    FOR_EACH_JSON (name, path) {
        if (!json_is_string(name)) return NULL;
        region = INTERN(struct region, intern_text(json_string_value(name)), region,
                        region ? region->depth + 1 : 1);
    }
    return region;
}
