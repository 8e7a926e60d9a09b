/* A loader starts all its drivers in every process, so one that crashes or hangs would take the
 * others along. Each is therefore tried alone first. */
#include "doctor/drivers.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"
#include "analyzer/profile/profile.h"
#include "doctor/checks.h"
#include "format/identity.h"

#include <glib/gstdio.h>

/* The .icd files of the loader's folder, in order. */
static GPtrArray *driver_files(void) {
    const char *folder =
        FIRST_SET("OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH") ?: "/etc/OpenCL/vendors";
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (g_str_has_suffix(name, ".icd"))
            g_ptr_array_add(files, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(files, text_order);
    return files;
}

/* A folder that has only this driver. */
static const char *isolate(const struct clinic *clinic, const char *file) {
    const char *folder = intern_printf("%s/%s.d", clinic->folder, base_name(file));
    g_autofree char *copy = g_build_filename(folder, "driver.icd", NULL), *text = NULL;
    gsize size;
    g_mkdir(folder, 0700);
    if (g_file_get_contents(file, &text, &size, NULL)) g_file_set_contents(copy, text, size, NULL);
    return folder;
}

/* Returns NULL after adding a failed row. */
static json_t *platforms_of(const struct clinic *clinic, const char *name, const char *vendors,
                            GArray *rows) {
    g_autoptr(GError) error = NULL;
    json_t *platforms =
        step_selftest(clinic, "list", &(struct patient){.vendors = vendors}, NULL, &error);
    if (platforms) return platforms;
    struct listed failed = {.row = json_object()};
    set_text(failed.row, "name", name);
    add_check(failed.row, "starts", intern_printf("Asked for its devices, it %s.", error->message),
              "Every OpenCL program meets this, with or without clprof. Reinstall the driver, or "
              "remove its .icd file.");
    g_array_append_val(rows, failed);
    return NULL;
}

static void add_platforms(json_t *platforms, const char *vendors, json_t *all, GArray *rows) {
    for (size_t p = 0; p < json_array_size(platforms); p++) {
        json_t *platform = json_array_get(platforms, p),
               *devices = json_object_get(platform, "devices");
        for (size_t d = 0; d < json_array_size(devices); d++)
            g_array_append_vals(
                rows, &(struct listed){json_incref(json_array_get(devices, d)), {vendors, p, d}},
                1);
        set_number(platform, "devices", json_array_size(devices));
        json_array_append(all, platform);
    }
}

GArray *drivers_list(const struct clinic *clinic, json_t *document) {
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct listed));
    json_t *all = add_list(document, "platforms"), *idle = add_list(document, "idle_drivers");
    g_autoptr(GPtrArray) files = driver_files();
    g_autoptr(GArray) failed = g_array_new(FALSE, FALSE, sizeof(struct listed));
    FOR_EACH (const char, file, files) {
        const char *vendors = isolate(clinic, file);
        json_t *own = platforms_of(clinic, file, vendors, failed);
        if (own && !json_array_size(own)) json_array_append_new(idle, text_json(file));
        add_platforms(own, vendors, all, rows);
        json_decref(own);
    }
    /* The loader may have other ways to find drivers, so its own list is the one that counts. */
    json_t *together =
        failed->len ? NULL : platforms_of(clinic, "The drivers together", NULL, failed);
    if (together) {
        json_array_clear(all);
        add_platforms(together, NULL, all, g_array_set_size(rows, 0));
        json_decref(together);
    }
    return g_array_append_vals(rows, failed->data, failed->len);
}
