#include "analyzer/profile/labels.h"

#include "analyzer/base/each.h"
#include "analyzer/base/text.h"
#include "analyzer/model/lines.h"
#include "analyzer/model/qualifiers.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/places.h"
#include "analyzer/symbols/demangle.h"

enum { TITLE_WIDTH = 44 };

struct namesake {
    const struct kernel *kernel;
    GPtrArray *sites, *qualifiers;
    uint64_t order;
};

static int by_name_then_use(const void *left, const void *right) {
    const struct namesake *a = left, *b = right;
    return strcmp(a->kernel->name, b->kernel->name)
               ?: COMPARE(a->order, b->order) ?: kernel_compare(a->kernel, b->kernel);
}

static void label_namesakes(struct profile *profile, struct namesake *kernels, guint count) {
    g_autoptr(GHashTable) owners =
        g_hash_table_new(NULL, NULL); /* NULL: several have the qualifier */
    for (struct namesake *at = kernels; at < kernels + count; at++) {
        at->qualifiers =
            kernel_qualifiers((const struct site *const *)at->sites->pdata, at->sites->len);
        for (guint i = 0; i < at->qualifiers->len; i++) {
            void *qualifier = at->qualifiers->pdata[i], *owner;
            bool shared =
                g_hash_table_lookup_extended(owners, qualifier, NULL, &owner) && owner != at;
            g_hash_table_insert(owners, qualifier, shared ? NULL : at);
        }
    }
    for (struct namesake *at = kernels; at < kernels + count; at++) {
        const char *qualifier = NULL;
        for (guint i = 0; !qualifier && i < at->qualifiers->len; i++)
            if (g_hash_table_lookup(owners, at->qualifiers->pdata[i]) == at)
                qualifier = at->qualifiers->pdata[i];
        const char *label = qualifier
                                ? intern_printf("%s [%s]", at->kernel->name, qualifier)
                                : intern_printf("%s [#%td]", at->kernel->name, at - kernels + 1);
        g_hash_table_insert(profile->labels, (void *)at->kernel, (void *)label);
        g_ptr_array_unref(at->qualifiers);
    }
}

/* Sorted rows have each kernel's together. */
static void label_kernels(struct profile *profile) {
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct namesake));
    struct namesake *last = NULL;
    FOR_EACH (struct row, row, profile->rows) {
        if (!row->site->kernel) continue;
        if (!last || last->kernel != row->site->kernel) {
            struct namesake next = {row->site->kernel, g_ptr_array_new(), NULL, UINT64_MAX};
            g_array_append_val(found, next);
            last = &g_array_index(found, struct namesake, found->len - 1);
        }
        g_ptr_array_add(last->sites, (void *)row->site);
        last->order = MIN(last->order, row->figures.order);
    }
    g_array_sort(found, by_name_then_use);
    struct namesake *kernels = (void *)found->data;
    for (guint first = 0, end = 0; first < found->len; first = end) {
        while (end < found->len && kernels[end].kernel->name == kernels[first].kernel->name) end++;
        if (end - first > 1) label_namesakes(profile, kernels + first, end - first);
    }
    for (guint i = 0; i < found->len; i++) g_ptr_array_unref(kernels[i].sites);
}

static void label_devices(struct profile *profile) {
    g_autoptr(GPtrArray) devices = profile_devices(profile);
    g_autoptr(GHashTable) first_named = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct device, device, devices) {
        const struct device *first = g_hash_table_lookup(first_named, device->name);
        if (!first) g_hash_table_insert(first_named, (void *)device->name, (void *)device);
        if (!first) continue;
        const struct device *pair[] = {first, device};
        for (size_t k = 0; k < G_N_ELEMENTS(pair); k++)
            g_hash_table_insert(profile->labels, (void *)pair[k],
                                (void *)intern_printf("%s #%u", pair[k]->name, pair[k]->ordinal));
    }
}

static const char *readable_label(const struct profile *profile, const struct kernel *kernel) {
    if (kernel->contents) return intern_printf("(command buffer: %s)", kernel->contents);
    return kernel_readable(kernel_label(profile, kernel));
}

static const char *title_of(const struct profile *profile, const struct kernel *kernel) {
    return g_hash_table_lookup(profile->titles, kernel) ?: readable_label(profile, kernel);
}

/* Overloads read alike, and so get their mangled names too. */
static void title_overloads(struct profile *profile) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct row, row, profile->rows) {
        const struct kernel *kernel = row->site->kernel;
        if (!kernel) continue;
        void *title = (void *)readable_label(profile, kernel);
        const struct kernel *both[] = {kernel, g_hash_table_lookup(firsts, title)};
        if (!both[1]) g_hash_table_insert(firsts, title, (void *)kernel);
        for (size_t k = 0; both[1] && both[1] != kernel && k < G_N_ELEMENTS(both); k++)
            if (kernel_label(profile, both[k]) != title)
                g_hash_table_insert(
                    profile->titles, (void *)both[k],
                    (void *)intern_printf("%s (%s)", (const char *)title, both[k]->name));
    }
}

/* Once for all tables, so that a kernel looks the same in each, and like no other. */
static void shorten_titles(struct profile *profile) {
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct row, row, profile->rows) {
        const char *title = row->site->kernel ? title_of(profile, row->site->kernel) : NULL;
        if (!title || g_hash_table_contains(profile->titles, title)) continue;
        g_autofree char *safe = text_safe(title), *cut = text_shorten(safe, TITLE_WIDTH);
        void *brief = (void *)intern_text(cut);
        guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, brief)) + 1;
        g_hash_table_insert(uses, brief, GUINT_TO_POINTER(use));
        g_hash_table_insert(profile->titles, (void *)title,
                            use > 1 ? (void *)intern_printf("%s (%u)", cut, use) : brief);
    }
}

static void keep_label(void *kernel, void *label, void *labels) {
    g_hash_table_insert(labels, kernel, label);
}

void profile_label(struct profile *profile, GHashTable *labelled) {
    label_kernels(profile);
    if (labelled) g_hash_table_foreach(labelled, keep_label, profile->labels);
    label_devices(profile);
    profile->titles = g_hash_table_new(NULL, NULL);
    title_overloads(profile);
    shorten_titles(profile);
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    FOR_EACH (const struct row, row, profile->rows) g_ptr_array_add(sites, (void *)row->site);
    profile->lines = profile->whole ? profile->whole->lines : lines_new(sites);
    FOR_EACH (struct row, row, profile->rows) row_place(profile, row);
}

const char *site_title(const struct profile *profile, const struct site *site) {
    return site->kernel ? title_of(profile, site->kernel) : site_name(site);
}

const char *site_brief_title(const struct profile *profile, const struct site *site) {
    return g_hash_table_lookup(profile->titles, site_title(profile, site));
}

const char *kernel_label(const struct profile *profile, const struct kernel *kernel) {
    return g_hash_table_lookup(profile->labels, kernel) ?: kernel->name;
}

const char *device_label(const struct profile *profile, const struct device *device) {
    return g_hash_table_lookup(profile->labels, device) ?: device->name;
}

const char *site_label(const struct profile *profile, const struct site *site) {
    return site->kernel ? kernel_label(profile, site->kernel) : site_name(site);
}
