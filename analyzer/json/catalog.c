#include "analyzer/json/catalog.h"

#include "analyzer/json/values.h"
#include "analyzer/trace/trace.h"

#include <string.h>

enum member_type { NUMBER, HASH, TEXT, SOURCE, THING };

struct member {
    const char *key;
    enum member_type type;
    size_t offset, size;
    enum thing kind; /* of a THING */
    bool required;   /* a TEXT or THING that is never NULL */
};

/* clang-format off */
#define AT(thing, member) offsetof(struct thing, member), sizeof((struct thing){0}.member)
#define NUMBER(thing, member) {#member, NUMBER, AT(thing, member), 0, false}
#define EXTENT(key, member) {key, NUMBER, AT(site, member), 0, false}
#define TEXT(thing, member, required) {#member, TEXT, AT(thing, member), 0, required}
#define THING(thing, member, kind, required) \
    {#member, THING, offsetof(struct thing, member), 0, THING_##kind, required}
#define LAYOUT(key, thing, ...) {key, sizeof(struct thing), (const struct member[]){__VA_ARGS__, {0}}}

/* A thing refers only to kinds above it, and to earlier things of its own kind. Stored profiles
 * depend on these keys. A member that is 0 or NULL is left out. */
static const struct layout {
    const char *key;
    size_t size;
    const struct member *members;
} layouts[THING_KINDS] = {
    LAYOUT("frames", frame, TEXT(frame, function, false), TEXT(frame, file, false),
           NUMBER(frame, line), TEXT(frame, module, false), NUMBER(frame, offset),
           NUMBER(frame, is_script), NUMBER(frame, in_library)),
    LAYOUT("stacks", stack, NUMBER(stack, cut)),
    LAYOUT("threads", thread, TEXT(thread, name, true), NUMBER(thread, is_main)),
    LAYOUT("devices", device, TEXT(device, name, true), TEXT(device, vendor, true),
           TEXT(device, driver, true), TEXT(device, version, true), TEXT(device, platform, true),
           NUMBER(device, type), NUMBER(device, resolution_ns), NUMBER(device, ordinal),
           NUMBER(device, compute_units)),
    LAYOUT("programs", program, TEXT(program, options, true), NUMBER(program, origin),
           {"source", SOURCE, AT(program, source), 0, false},
           {"content_hash", HASH, AT(program, content_hash), 0, false}),
    LAYOUT("kernels", kernel, TEXT(kernel, name, true), THING(kernel, program, PROGRAM, false)),
    LAYOUT("buffers", buffer, TEXT(buffer, name, true), TEXT(buffer, function, true),
           THING(buffer, stack, STACK, true), NUMBER(buffer, kind)),
    LAYOUT("regions", region, TEXT(region, name, true), THING(region, parent, REGION, false)),
    LAYOUT("sites", site, TEXT(site, function, false), NUMBER(site, op),
           THING(site, stack, STACK, false), THING(site, region, REGION, false),
           THING(site, device, DEVICE, false), THING(site, kernel, KERNEL, false),
           THING(site, buffer, BUFFER, false), THING(site, source_buffer, BUFFER, false),
           THING(site, program, PROGRAM, false), NUMBER(site, blocking), NUMBER(site, dimensions),
           EXTENT("global_x", global[0]), EXTENT("global_y", global[1]),
           EXTENT("global_z", global[2]), EXTENT("local_x", local[0]), EXTENT("local_y", local[1]),
           EXTENT("local_z", local[2]), NUMBER(site, local_bytes), NUMBER(site, private_bytes),
           NUMBER(site, preferred_multiple), NUMBER(site, argument_bytes)),
};
/* clang-format on */

struct catalog {
    GPtrArray *things[THING_KINDS]; /* when reading, NULL for one that is not valid */
    /* When writing. */
    GHashTable *indexes[THING_KINDS];
    json_t *object;
    bool with_sources;
};

struct catalog *catalog_for_writing(json_t *object, bool with_sources) {
    struct catalog *catalog = g_new0(struct catalog, 1);
    catalog->object = json_incref(object);
    catalog->with_sources = with_sources;
    for (enum thing kind = 0; kind < THING_KINDS; kind++) {
        catalog->things[kind] = g_ptr_array_new();
        catalog->indexes[kind] = g_hash_table_new(NULL, NULL);
    }
    return catalog;
}

void catalog_free(struct catalog *catalog) {
    if (catalog->object) {
        struct sink sink = {0};
        sink_open(&sink, NULL, catalog->object);
        catalog_write(catalog, &sink);
        sink_close(&sink);
        json_decref(sink.built);
    }
    for (enum thing kind = 0; kind < THING_KINDS; kind++) {
        g_clear_pointer(&catalog->indexes[kind], g_hash_table_unref);
        g_ptr_array_unref(catalog->things[kind]);
    }
    g_free(catalog);
}

static uint64_t load_number(const void *at, size_t size) {
    if (size == sizeof(uint16_t)) return *(const uint16_t *)at;
    return size == sizeof(uint32_t) ? *(const uint32_t *)at : *(const uint64_t *)at;
}

static void store_number(void *at, size_t size, uint64_t value) {
    if (size == sizeof(uint16_t)) *(uint16_t *)at = (uint16_t)value;
    if (size == sizeof(uint32_t)) *(uint32_t *)at = (uint32_t)value;
    if (size == sizeof(uint64_t)) *(uint64_t *)at = value;
}

static void put_member(struct catalog *catalog, json_t *object, const struct member *member,
                       const void *at) {
    if (member->type == NUMBER || member->type == HASH) {
        uint64_t value = load_number(at, member->size);
        if (value) (member->type == HASH ? set_hex : set_number)(object, member->key, value);
        return;
    }
    const void *pointer = *(const void *const *)at;
    if (pointer && member->type == THING)
        json_object_set_new(object, member->key, catalog_put(catalog, member->kind, pointer));
    else if (pointer && (member->type == TEXT || catalog->with_sources))
        set_text(object, member->key, pointer);
}

/* What a thing refers to is numbered before it. */
static guint index_of(struct catalog *catalog, enum thing kind, const void *thing) {
    void *index;
    if (g_hash_table_lookup_extended(catalog->indexes[kind], thing, NULL, &index))
        return GPOINTER_TO_UINT(index);
    for (const struct member *member = layouts[kind].members; member->key; member++) {
        const void *part =
            member->type == THING ? G_STRUCT_MEMBER(const void *, thing, member->offset) : NULL;
        if (part) index_of(catalog, member->kind, part);
    }
    if (kind == THING_STACK) {
        const struct stack *stack = thing;
        for (uint32_t i = 0; i < stack->depth; i++)
            index_of(catalog, THING_FRAME, stack->frames[i]);
    }
    guint next = catalog->things[kind]->len;
    g_ptr_array_add(catalog->things[kind], (void *)thing);
    g_hash_table_insert(catalog->indexes[kind], (void *)thing, GUINT_TO_POINTER(next));
    return next;
}

json_t *catalog_put(struct catalog *catalog, enum thing kind, const void *thing) {
    return thing ? json_integer(index_of(catalog, kind, thing)) : json_null();
}

static json_t *thing_json(struct catalog *catalog, enum thing kind, const void *thing) {
    json_t *object = json_object();
    for (const struct member *member = layouts[kind].members; member->key; member++)
        put_member(catalog, object, member, (const char *)thing + member->offset);
    if (kind == THING_STACK) {
        const struct stack *stack = thing;
        json_t *frames = add_list(object, "frames");
        for (uint32_t i = 0; i < stack->depth; i++)
            json_array_append_new(frames, catalog_put(catalog, THING_FRAME, stack->frames[i]));
    }
    return object;
}

void catalog_write(struct catalog *catalog, struct sink *sink) {
    for (enum thing kind = 0; kind < THING_KINDS; kind++) {
        sink_open(sink, layouts[kind].key, json_array());
        for (guint i = 0; i < catalog->things[kind]->len; i++)
            sink_put(sink, NULL, thing_json(catalog, kind, catalog->things[kind]->pdata[i]));
        sink_close(sink);
    }
}

const void *catalog_get(const struct catalog *catalog, enum thing kind, const json_t *reference) {
    const GPtrArray *things = catalog->things[kind];
    uint64_t index = number_of(reference);
    return json_is_number(reference) && index < things->len ? things->pdata[index] : NULL;
}

static bool get_member(const struct catalog *catalog, const json_t *object,
                       const struct member *member, void *at) {
    const json_t *value = json_object_get(object, member->key);
    if (member->type == NUMBER || member->type == HASH) {
        store_number(at, member->size,
                     member->type == HASH ? get_hex(object, member->key) : number_of(value));
        return !value || member->type == HASH || json_is_number(value);
    }
    const void *pointer = member->type == THING ? catalog_get(catalog, member->kind, value)
                                                : intern_text(json_string_value(value));
    *(const void **)at = pointer;
    return pointer || (!value && !member->required);
}

static const struct stack *get_stack(const struct catalog *catalog, const json_t *object) {
    const json_t *list = json_object_get(object, "frames");
    const struct frame *frames[TRACE_MAX_FRAMES];
    size_t depth = json_array_size(list);
    if (depth > TRACE_MAX_FRAMES) return NULL;
    for (size_t i = 0; i < depth; i++) {
        frames[i] = catalog_get(catalog, THING_FRAME, json_array_get(list, i));
        if (!frames[i]) return NULL;
    }
    return intern_stack(frames, depth, get_number(object, "cut"));
}

union any_thing {
    struct frame frame;
    struct thread thread;
    struct device device;
    struct program program;
    struct kernel kernel;
    struct buffer buffer;
    struct region region;
    struct site site;
};

static const void *get_thing(const struct catalog *catalog, enum thing kind, const json_t *object) {
    if (kind == THING_STACK) return get_stack(catalog, object);
    union any_thing space;
    void *thing = memset(&space, 0, sizeof space);
    for (const struct member *member = layouts[kind].members; member->key; member++)
        if (!get_member(catalog, object, member, (char *)thing + member->offset)) return NULL;
    if (kind == THING_REGION) {
        struct region *region = thing;
        region->depth = region->parent ? region->parent->depth + 1 : 1;
        if (region->depth > TRACE_MAX_REGION_DEPTH) return NULL;
    }
    if (kind == THING_SITE && ((const struct site *)thing)->dimensions > 3) return NULL;
    return intern(thing, layouts[kind].size);
}

struct catalog *catalog_for_reading(const json_t *object) {
    struct catalog *catalog = g_new0(struct catalog, 1);
    for (enum thing kind = 0; kind < THING_KINDS; kind++) {
        const json_t *list = json_object_get(object, layouts[kind].key);
        catalog->things[kind] = g_ptr_array_new();
        for (size_t i = 0; i < json_array_size(list); i++)
            g_ptr_array_add(catalog->things[kind],
                            (void *)get_thing(catalog, kind, json_array_get(list, i)));
    }
    return catalog;
}
