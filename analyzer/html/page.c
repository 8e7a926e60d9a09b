/* What the parts of the page share: names, and the numbers of kernels and lines. */
#include "analyzer/html/page.h"

#include "analyzer/base/text.h"
#include "analyzer/json/values.h"
#include "analyzer/profile/group.h"
#include "analyzer/report/rows.h"
#include "analyzer/source/host_source.h"

enum { MAX_KERNELS = 300, MAX_LINES = 1000, MAX_NAME_COLUMNS = 400, MAX_NAMES_BYTES = 2500000 };
enum { EMPTY_NAME, NAME_LEFT_OUT };

static void *kernel_key(const struct site *site) {
    return (void *)INTERN(struct site, .kernel = site->kernel, .device = site->device);
}

/* A site that names no device stands for the first of the kernel's rows. */
static void number_kernel(struct page *page, const struct site *site, guint place) {
    struct site anywhere = {.kernel = site->kernel};
    g_hash_table_insert(page->kernel_ids, kernel_key(site), GUINT_TO_POINTER(place + 1));
    if (page_kernel(page, &anywhere) < 0)
        g_hash_table_insert(page->kernel_ids, kernel_key(&anywhere), GUINT_TO_POINTER(place + 1));
}

static void file_free(void *data) {
    struct page_file *file = data;
    g_free(file->path);
    g_array_unref(file->lines);
    g_free(file);
}

void page_start(struct page *page, const struct report *report) {
    *page = (struct page){.report = report,
                          .data = json_object(),
                          .name_ids = g_hash_table_new(NULL, NULL),
                          .kernels = report_groups(report, ROWS_KERNELS, BY_KERNEL | BY_DEVICE),
                          .kernel_ids = g_hash_table_new(NULL, NULL),
                          .files = g_ptr_array_new_with_free_func(file_free),
                          .file_index = g_hash_table_new(NULL, NULL),
                          .line_ids = g_hash_table_new(NULL, NULL)};
    add_list(page->data, "lines");
    page->names = add_list(page->data, "names");
    page_name(page, "");
    page_name(page, "(name left out)");
    set_text(page->data, "version", CLPROF_VERSION);
    g_ptr_array_set_size(page->kernels, (int)MIN(page->kernels->len, MAX_KERNELS));
    for (guint i = 0; i < page->kernels->len; i++)
        number_kernel(page, ((const struct row *)page->kernels->pdata[i])->site, i);
}

void page_clear(struct page *page) {
    json_decref(page->data);
    g_ptr_array_unref(page->kernels);
    g_hash_table_unref(page->name_ids);
    g_hash_table_unref(page->kernel_ids);
    g_ptr_array_unref(page->files);
    g_hash_table_unref(page->file_index);
    g_hash_table_unref(page->line_ids);
}

/* At most what a text takes in the page, once it is escaped. */
static size_t page_text_bytes(const char *text) {
    size_t bytes = strlen("\"\",");
    for (; *text; text++) bytes += *text == '<' ? strlen("\\u003c") : 1 + !!strchr("\"\\", *text);
    return bytes;
}

json_int_t page_name(struct page *page, const char *text) {
    if (!text) return EMPTY_NAME;
    void *key = (void *)intern_text(text), *id = NULL;
    if (g_hash_table_lookup_extended(page->name_ids, key, NULL, &id)) return GPOINTER_TO_UINT(id);

    g_autofree char *safe = text_safe(text), *shown = text_shorten(safe, MAX_NAME_COLUMNS);
    guint place = NAME_LEFT_OUT;
    if (page->name_bytes + page_text_bytes(shown) <= MAX_NAMES_BYTES) {
        page->name_bytes += page_text_bytes(shown);
        place = json_array_size(page->names);
        json_array_append_new(page->names, json_string(shown));
    }
    g_hash_table_insert(page->name_ids, key, GUINT_TO_POINTER(place));
    return place;
}

json_int_t page_kernel(const struct page *page, const struct site *site) {
    return (json_int_t)GPOINTER_TO_UINT(g_hash_table_lookup(page->kernel_ids, kernel_key(site))) -
           1;
}

static struct page_file *find_file(struct page *page, const char *name) {
    void *file = NULL;
    if (g_hash_table_lookup_extended(page->file_index, name, NULL, &file)) return file;
    char *path = host_source_find(name, page->report->options);
    if (path) {
        struct page_file found = {name, path, page->files->len,
                                  g_array_new(FALSE, FALSE, sizeof(uint32_t))};
        g_ptr_array_add(page->files, file = g_memdup2(&found, sizeof found));
    }
    g_hash_table_insert(page->file_index, (void *)name, file);
    return file;
}

json_int_t page_line(struct page *page, const struct frame *frame) {
    if (!frame || !frame->file || !frame->line || page->report->options->no_source) return -1;
    struct page_file *file = find_file(page, frame->file);
    if (!file) return -1;
    void *key = (void *)INTERN(struct frame, .file = frame->file, .line = frame->line), *id;
    if (!g_hash_table_lookup_extended(page->line_ids, key, NULL, &id)) {
        id = GUINT_TO_POINTER(g_hash_table_size(page->line_ids));
        g_hash_table_insert(page->line_ids, key, id);
        if (GPOINTER_TO_UINT(id) < MAX_LINES) {
            json_array_append_new(json_object_get(page->data, "lines"),
                                  json_pack("[iI]", file->place, (json_int_t)frame->line));
            g_array_append_val(file->lines, frame->line);
        }
    }
    return GPOINTER_TO_UINT(id) < MAX_LINES ? (json_int_t)GPOINTER_TO_UINT(id) : -1;
}
