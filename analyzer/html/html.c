/* --format html: page/page.html, with its {{marks}} filled in. */
#include "analyzer/html/messages.h"

/* In assets.S. */
extern const unsigned char page_markup[], page_style[], page_script[];

/* With no "<" in it, nothing in the data can end its script element or open a comment there. */
static int put_json(const char *text, size_t size, void *out) {
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", out);
        else
            putc_unlocked(text[i], out);
    }
    return 0;
}

/* The page's content policy lets the script with this hash run, and no other. */
static void put_script_hash(FILE *out) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, page_script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *text = g_base64_encode(digest, size);
    fputs(text, out);
}

static void put_page(FILE *out, const json_t *data) {
    g_auto(GStrv) parts = g_regex_split_simple("{{(\\w+)}}", (const char *)page_markup, 0, 0);
    for (guint i = 0; parts[i]; i++) {
        if (i % 2 == 0)
            fputs(parts[i], out);
        else if (g_str_equal(parts[i], "style"))
            fputs((const char *)page_style, out);
        else if (g_str_equal(parts[i], "script"))
            fputs((const char *)page_script, out);
        else if (g_str_equal(parts[i], "hash"))
            put_script_hash(out);
        else
            json_dump_callback(data, put_json, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    }
}

static bool write_html(const struct report *report, GError **error) {
    struct page page;
    page_start(&page, report);
    page_add_tables(&page);
    page_add_kernels(&page);
    page_add_matrix(&page);
    bool ok = page_add_timeline(&page, error);
    if (ok) page_add_flames(&page);
    if (ok) page_add_sources(&page);
    if (ok) put_page(report->out, page.data);
    page_clear(&page);
    return ok;
}

const struct output output_html = {
    .name = "html",
    .summary = "One page for a browser, with timeline and flame graph",
    .write = write_html,
};
