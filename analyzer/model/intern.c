/* The pool that gives equal content one address. */
#include "analyzer/model/model.h"
#include "format/hash.h"

#include <glib.h>

/* In the pool, the bytes follow their key. */
struct key {
    const void *data;
    size_t size;
};

static GMutex lock;
static GHashTable *pool;

static guint key_hash(const void *data) {
    const struct key *key = data;
    return (guint)hash_bytes(0, key->data, key->size);
}

static gboolean key_equal(const void *left, const void *right) {
    const struct key *a = left, *b = right;
    return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

const void *intern(const void *data, size_t size) {
    if (!size) data = "";
    g_mutex_lock(&lock);
    if (!pool) pool = g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
    struct key *key = g_hash_table_lookup(pool, &(struct key){data, size});
    if (!key) {
        key = g_malloc0(sizeof *key + size + 1);
        *key = (struct key){memcpy(key + 1, data, size), size};
        g_hash_table_add(pool, key);
    }
    g_mutex_unlock(&lock);
    return key->data;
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
    g_autofree struct stack *stack = g_malloc(size);
    stack->depth = depth;
    stack->cut = cut;
    for (uint32_t i = 0; i < depth; i++) stack->frames[i] = frames[i];
    return intern(stack, size);
}

void intern_reset(void) {
    g_clear_pointer(&pool, g_hash_table_unref);
}
