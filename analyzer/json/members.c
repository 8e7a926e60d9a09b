#include "analyzer/json/members.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"
#include "analyzer/trace/trace.h"

#include <inttypes.h>

/* clang-format off */
#define OPTIONAL(tag, name) MEMBER_WITH(IF_SET, tag, name)
#define NEEDED(tag, name) MEMBER_WITH(IF_SET | REQUIRED, tag, name)
#define EXTENT(key, name) MEMBER_AS(key, site, name, IF_SET)
#define LAYOUT(key, tag, ...) {key, sizeof(struct tag), (const struct member[]){__VA_ARGS__, {0}}}

/* By type. Stored profiles depend on these keys. */
static const struct layout {
    const char *key;
    size_t size;
    const struct member *members;
} layouts[ENTITY_TYPES] = {
    LAYOUT("frames", frame, OPTIONAL(frame, function), OPTIONAL(frame, file), OPTIONAL(frame, line),
           OPTIONAL(frame, module), OPTIONAL(frame, offset), OPTIONAL(frame, is_script),
           OPTIONAL(frame, in_library)),
    LAYOUT("stacks", stack, OPTIONAL(stack, cut)),
    LAYOUT("threads", thread, NEEDED(thread, name), OPTIONAL(thread, is_main)),
    LAYOUT("devices", device, NEEDED(device, name), NEEDED(device, vendor), NEEDED(device, driver),
           NEEDED(device, version), NEEDED(device, platform), OPTIONAL(device, type),
           OPTIONAL(device, resolution_ns), OPTIONAL(device, ordinal),
           OPTIONAL(device, compute_units)),
    LAYOUT("programs", program, NEEDED(program, options), OPTIONAL(program, origin), OPTIONAL(program, compile_options),
           MEMBER_WITH(IF_SET | IS_SOURCE, program, source),
           MEMBER_WITH(IF_SET | AS_HEX, program, content_hash)),
    LAYOUT("kernels", kernel, NEEDED(kernel, name), OPTIONAL(kernel, program), OPTIONAL(kernel, contents)),
    LAYOUT("buffers", buffer, NEEDED(buffer, name), NEEDED(buffer, function), NEEDED(buffer, stack),
           OPTIONAL(buffer, kind)),
    LAYOUT("regions", region, NEEDED(region, name), OPTIONAL(region, parent)),
    LAYOUT("sites", site, OPTIONAL(site, function), OPTIONAL(site, op), OPTIONAL(site, stack),
           OPTIONAL(site, region), OPTIONAL(site, device), OPTIONAL(site, kernel),
           OPTIONAL(site, buffer), OPTIONAL(site, source_buffer), OPTIONAL(site, program),
           OPTIONAL(site, blocking), OPTIONAL(site, dimensions), EXTENT("global_x", global[0]),
           EXTENT("global_y", global[1]), EXTENT("global_z", global[2]), EXTENT("local_x", local[0]),
           EXTENT("local_y", local[1]), EXTENT("local_z", local[2]), OPTIONAL(site, local_bytes),
           OPTIONAL(site, private_bytes), OPTIONAL(site, preferred_multiple),
           OPTIONAL(site, argument_bytes)),
};
/* clang-format on */

struct catalog {
    GPtrArray *entities[ENTITY_TYPES]; /* when reading, NULL for one that is not valid */
    /* When writing. */
    GHashTable *indexes[ENTITY_TYPES];
    json_t *object;
    bool with_sources;
};

/* ---- Writing ---- */

static uint64_t load_number(const void *at, size_t size) {
    if (size == sizeof(bool)) return *(const bool *)at;
    if (size == sizeof(uint16_t)) return *(const uint16_t *)at;
    return size == sizeof(uint32_t) ? *(const uint32_t *)at : *(const uint64_t *)at;
}

static json_t *member_json(const struct member *member, const void *at, struct catalog *catalog) {
    if (member->type == MEMBER_REAL) return json_real(*(const double *)at);
    if (member->type == MEMBER_BOOL) return json_boolean(*(const bool *)at);
    if (member->flags & AS_HEX) return json_sprintf("%016" PRIx64, load_number(at, member->size));
    if (member->type == MEMBER_NUMBER)
        return json_integer((json_int_t)load_number(at, member->size));
    const void *pointer = *(const void *const *)at;
    if (member->type == MEMBER_TEXT) return text_json(pointer);
    if (!catalog) return member->type == ENTITY_STACK ? frames_json(pointer) : region_json(pointer);
    return pointer ? json_integer(catalog_add(catalog, member->type, pointer)) : json_null();
}

json_t *members_write(json_t *object, const struct member *members, const void *from,
                      struct catalog *catalog) {
    static const char zeros[sizeof(uint64_t)];
    for (const struct member *member = members; member->key; member++) {
        const char *at = (const char *)from + member->offset;
        if (member->flags & IF_SET && memcmp(at, zeros, member->size) == 0) continue;
        if (member->flags & IS_SOURCE && !(catalog && catalog->with_sources)) continue;
        json_object_set_new(object, member->key, member_json(member, at, catalog));
    }
    return object;
}

json_t *struct_save(const void *from, size_t size, const struct member *pointers,
                    struct catalog *catalog) {
    g_autofree char *bytes = g_base64_encode(from, size);
    json_t *saved = json_pack("{ss}", "bytes", bytes);
    return pointers ? members_write(saved, pointers, from, catalog) : saved;
}

struct catalog *catalog_for_writing(json_t *object, bool with_sources) {
    struct catalog *catalog = g_new0(struct catalog, 1);
    catalog->object = json_incref(object);
    catalog->with_sources = with_sources;
    for (enum member_type type = 0; type < ENTITY_TYPES; type++) {
        catalog->entities[type] = g_ptr_array_new();
        catalog->indexes[type] = g_hash_table_new(NULL, NULL);
    }
    return catalog;
}

/* What an entity refers to is numbered before it. */
guint catalog_add(struct catalog *catalog, enum member_type type, const void *entity) {
    void *index;
    if (g_hash_table_lookup_extended(catalog->indexes[type], entity, NULL, &index))
        return GPOINTER_TO_UINT(index);
    for (const struct member *member = layouts[type].members; member->key; member++) {
        const void *part = member->type < ENTITY_TYPES
                               ? G_STRUCT_MEMBER(const void *, entity, member->offset)
                               : NULL;
        if (part) catalog_add(catalog, member->type, part);
    }
    const struct stack *stack = entity;
    for (uint32_t i = 0; type == ENTITY_STACK && i < stack->depth; i++)
        catalog_add(catalog, ENTITY_FRAME, stack->frames[i]);
    guint next = catalog->entities[type]->len;
    g_ptr_array_add(catalog->entities[type], (void *)entity);
    g_hash_table_insert(catalog->indexes[type], (void *)entity, GUINT_TO_POINTER(next));
    return next;
}

void catalog_write(struct catalog *catalog, struct sink *sink) {
    for (enum member_type type = 0; type < ENTITY_TYPES; type++) {
        sink_open(sink, layouts[type].key, json_array());
        FOR_EACH (const void, entity, catalog->entities[type]) {
            json_t *object = members_write(json_object(), layouts[type].members, entity, catalog);
            json_t *frames = type == ENTITY_STACK ? add_list(object, "frames") : NULL;
            const struct stack *stack = entity;
            for (uint32_t i = 0; frames && i < stack->depth; i++)
                json_array_append_new(
                    frames, json_integer(catalog_add(catalog, ENTITY_FRAME, stack->frames[i])));
            sink_put(sink, NULL, object);
        }
        sink_close(sink);
    }
}

void catalog_free(struct catalog *catalog) {
    if (catalog->object) {
        struct sink sink = {0};
        sink_open(&sink, NULL, catalog->object);
        catalog_write(catalog, &sink);
        sink_close(&sink);
        json_decref(sink.built);
    }
    for (enum member_type type = 0; type < ENTITY_TYPES; type++) {
        g_clear_pointer(&catalog->indexes[type], g_hash_table_unref);
        g_ptr_array_unref(catalog->entities[type]);
    }
    g_free(catalog);
}

/* ---- Reading ---- */

static void store_number(void *at, size_t size, uint64_t value) {
    if (size == sizeof(uint16_t)) *(uint16_t *)at = (uint16_t)value;
    if (size == sizeof(uint32_t)) *(uint32_t *)at = (uint32_t)value;
    if (size == sizeof(uint64_t)) *(uint64_t *)at = value;
}

/* NULL for anything but a valid index. */
static const void *catalog_get(const struct catalog *catalog, enum member_type type,
                               const json_t *reference) {
    const GPtrArray *entities = catalog->entities[type];
    uint64_t index = number_of(reference);
    return json_is_number(reference) && index < entities->len ? entities->pdata[index] : NULL;
}

static const void *read_pointer(const json_t *value, const struct member *member,
                                const struct catalog *catalog) {
    if (member->type == MEMBER_TEXT)
        return intern_text(json_string_value(value) ?: member->flags & OR_EMPTY ? "" : NULL);
    if (catalog) return catalog_get(catalog, member->type, value);
    return member->type == ENTITY_STACK ? (const void *)stack_from_json(value)
                                        : region_from_json(value);
}

static bool read_member(const json_t *value, const struct member *member, void *at,
                        const struct catalog *catalog) {
    if (member->type == MEMBER_REAL) {
        *(double *)at = json_number_value(value);
    } else if (member->type == MEMBER_BOOL) {
        *(bool *)at = json_is_true(value);
    } else if (member->flags & AS_HEX) {
        store_number(at, member->size, g_ascii_strtoull(json_string_value(value) ?: "", NULL, 16));
    } else if (member->type == MEMBER_NUMBER) {
        store_number(at, member->size, number_of(value));
        return !value || json_is_number(value);
    } else {
        return (*(const void **)at = read_pointer(value, member, catalog)) ||
               (!value && !(member->flags & REQUIRED));
    }
    return true;
}

bool members_read(const json_t *object, const struct member *members, void *to,
                  const struct catalog *catalog) {
    bool valid = true;
    for (const struct member *member = members; member->key; member++)
        valid &= read_member(json_object_get(object, member->key), member,
                             (char *)to + member->offset, catalog);
    return valid;
}

void *struct_load(const json_t *saved, void *to, size_t size, const struct member *pointers,
                  const struct catalog *catalog) {
    gsize length = 0;
    g_autofree guchar *bytes =
        g_base64_decode(json_string_value(json_object_get(saved, "bytes")), &length);
    g_assert(length == size);
    if (size) memcpy(to, bytes, size);
    if (pointers) members_read(saved, pointers, to, catalog);
    return to;
}

static const struct stack *read_stack(const struct catalog *catalog, const json_t *object) {
    const json_t *list = json_object_get(object, "frames");
    const struct frame *frames[TRACE_MAX_FRAMES];
    size_t depth = json_array_size(list);
    if (depth > TRACE_MAX_FRAMES) return NULL;
    for (size_t i = 0; i < depth; i++)
        if (!(frames[i] = catalog_get(catalog, ENTITY_FRAME, json_array_get(list, i)))) return NULL;
    return intern_stack(frames, depth, get_number(object, "cut"));
}

static const void *read_entity(const struct catalog *catalog, enum member_type type,
                               const json_t *object) {
    if (type == ENTITY_STACK) return read_stack(catalog, object);
    void *entity = g_alloca0(layouts[type].size);
    if (!members_read(object, layouts[type].members, entity, catalog)) return NULL;
    if (type == ENTITY_REGION) {
        struct region *region = entity;
        region->depth = region->parent ? region->parent->depth + 1 : 1;
        if (region->depth > TRACE_MAX_REGION_DEPTH) return NULL;
    }
    if (type == ENTITY_SITE && ((const struct site *)entity)->dimensions > 3) return NULL;
    return type == ENTITY_PROGRAM ? intern_program(entity) : intern(entity, layouts[type].size);
}

struct catalog *catalog_for_reading(const json_t *object) {
    struct catalog *catalog = g_new0(struct catalog, 1);
    for (enum member_type type = 0; type < ENTITY_TYPES; type++) {
        catalog->entities[type] = g_ptr_array_new();
        FOR_EACH_JSON (row, json_object_get(object, layouts[type].key))
            g_ptr_array_add(catalog->entities[type], (void *)read_entity(catalog, type, row));
    }
    return catalog;
}
