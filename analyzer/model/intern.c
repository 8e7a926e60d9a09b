/* The pool that gives equal content one address. */
#include "analyzer/base/index.h"
#include "analyzer/model/model.h"

#include <glib.h>

static GMutex lock;
static GHashTable *pool;
static GPtrArray *copies;

const void *intern(const void *data, size_t size) {
    g_mutex_lock(&lock);
    if (!pool) {
        pool = index_new();
        copies = g_ptr_array_new_with_free_func(g_free);
    }
    const void *copy = index_row(pool, copies, size ? data : "", size, size + 1);
    g_mutex_unlock(&lock);
    return copy;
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
    g_clear_pointer(&copies, g_ptr_array_unref);
}
