#include "analyzer/trace/definitions.h"

#include "format/schema.h"

/* Ids count up from 1, so a file cannot need many more than it has bytes. This keeps a tiny file
 * from asking for huge arrays. */
enum { SPARE_IDS = 4096, BYTES_PER_ID = 4 };

static void free_text(void *text) {
    if (text) g_string_free(text, TRUE);
}

void definitions_start(struct definitions *definitions, uint64_t file_size) {
    for (size_t kind = 0; kind < RECORD_FIRST_EVENT; kind++)
        definitions->records[kind] = g_ptr_array_new_with_free_func(g_free);
    definitions->texts = g_ptr_array_new_with_free_func(free_text);
    definitions->bytes = g_string_chunk_new(4096);
    definitions->max_id = MIN(TRACE_MAX_ID, SPARE_IDS + file_size / BYTES_PER_ID);
}

void definitions_clear(struct definitions *definitions) {
    for (size_t kind = 0; kind < RECORD_FIRST_EVENT; kind++)
        g_ptr_array_unref(definitions->records[kind]);
    g_ptr_array_unref(definitions->texts);
    g_string_chunk_free(definitions->bytes);
}

static void **slot_of(GPtrArray *array, uint32_t id) {
    if (id >= array->len) g_ptr_array_set_size(array, (int)id + 1);
    return &array->pdata[id];
}

/* Each copy of a text comes in order, so the piece that fits the end is the only one needed. */
static bool add_piece(struct definitions *definitions, const struct text_record *record) {
    if (record->size > TRACE_MAX_TEXT || record->offset > record->size ||
        record->piece.size > record->size - record->offset)
        return false;
    GString **text = (GString **)slot_of(definitions->texts, record->id);
    if (!*text) *text = g_string_new("");
    if (record->offset == (*text)->len)
        g_string_append_len(*text, (const char *)record->piece.data, (gssize)record->piece.size);
    return true;
}

static const void *keep(struct definitions *definitions, const void *data, size_t size) {
    return size ? g_string_chunk_insert_len(definitions->bytes, data, (gssize)size) : "";
}

bool definitions_add(struct definitions *definitions, const struct record *record) {
    if (!record->id || record->id > definitions->max_id) return false;
    if (record->kind == RECORD_TEXT) return add_piece(definitions, &record->text);
    void **slot = slot_of(definitions->records[record->kind], record->id);
    if (*slot && record->kind != RECORD_THREAD) return true;
    g_free(*slot);
    char *copy = *slot = g_memdup2(record, sizeof *record);
    for (const struct field *field = schema_fields(record->kind); field->type; field++) {
        if (field->type == FIELD_STRING) {
            struct string *string = (struct string *)(copy + field->offset);
            string->data = keep(definitions, string->data, string->size);
        } else if (field->type == FIELD_LIST) {
            struct list *list = (struct list *)(copy + field->offset);
            list->data = keep(definitions, list->data, list->size);
        }
    }
    return true;
}
