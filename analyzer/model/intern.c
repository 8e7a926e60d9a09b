/* The pool that gives equal content one address. */
#include "analyzer/base/index.h"
#include "analyzer/model/model.h"

#include <glib.h>

static GMutex lock;
static GHashTable *pool, *programs;
static GPtrArray *copies;

/* With the lock held. */
static void *row_in(GHashTable **index, const void *key, size_t key_size, size_t row_size) {
    if (!*index) *index = index_new();
    if (!copies) copies = g_ptr_array_new_with_free_func(g_free);
    return index_row(*index, copies, key, key_size, row_size);
}

const void *intern(const void *data, size_t size) {
    g_mutex_lock(&lock);
    const void *copy = row_in(&pool, size ? data : "", size, size + 1);
    g_mutex_unlock(&lock);
    return copy;
}

/* The hash of a linked program is not that of its text, so it cannot stand for that. */
const struct program *intern_program(const struct program *program) {
    if (program->origin != PROGRAM_SOURCE) return intern(program, sizeof *program);
    g_mutex_lock(&lock);
    struct program *known =
        row_in(&programs, program, offsetof(struct program, source), sizeof *program);
    if (!known->source && program->source) known->source = program->source;
    g_mutex_unlock(&lock);
    return known;
}

const char *intern_string(struct string string) {
    if (!string.size || g_utf8_validate_len(string.data, string.size, NULL))
        return intern(string.data, string.size);
    g_autofree char *valid = g_utf8_make_valid(string.data, (gssize)string.size);
    return intern(valid, strlen(valid));
}

const char *intern_text(const char *text) {
    return text ? intern_string((struct string){text, strlen(text)}) : NULL;
}

const char *intern_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return intern_text(text);
}

const struct stack *intern_stack(const struct frame *const *frames, uint32_t depth, bool cut) {
    size_t size = sizeof(struct stack) + depth * sizeof(void *);
    struct stack *stack = g_alloca(size);
    stack->depth = depth;
    stack->cut = cut;
    for (uint32_t i = 0; i < depth; i++) stack->frames[i] = frames[i];
    return intern(stack, size);
}

void intern_reset(void) {
    g_clear_pointer(&pool, g_hash_table_unref);
    g_clear_pointer(&programs, g_hash_table_unref);
    g_clear_pointer(&copies, g_ptr_array_unref);
}
