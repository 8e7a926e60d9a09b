#include "analyzer/profile/labels.h"

#include "analyzer/base/each.h"
#include "analyzer/model/qualifiers.h"
#include "analyzer/profile/group.h"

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

void profile_label(struct profile *profile) {
    g_hash_table_remove_all(profile->labels);
    label_kernels(profile);
    label_devices(profile);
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
