#include "analyzer/compare/edits.h"

#include "analyzer/base/each.h"
#include "analyzer/profile/profile.h"
#include "analyzer/source/source.h"
#include "format/codec.h"

enum { SHOWN_LINES = 20, SHOWN_SIZES = 4, MAX_COMPARED_LINES = 2000 };

static const char *on_one_line(const char *text) {
    g_autofree char *copy = g_strdelimit(g_strdup(text), "\r\n", ' ');
    return intern_text(copy);
}

static const char *sizes_of(const struct kernel_figures *kernel) {
    g_autoptr(GPtrArray) sizes = g_ptr_array_new();
    FOR_EACH (const struct launch_group, group, kernel->groups) {
        const char *size =
            intern_printf("%s / %s", group->global, *group->local ? group->local : "auto");
        if (!g_ptr_array_find(sizes, size, NULL)) g_ptr_array_add(sizes, (void *)size);
    }
    g_ptr_array_sort(sizes, text_order);
    if (sizes->len > SHOWN_SIZES) {
        sizes->pdata[SHOWN_SIZES - 1] =
            (void *)intern_printf("%u more", sizes->len - SHOWN_SIZES + 1);
        g_ptr_array_set_size(sizes, SHOWN_SIZES);
    }
    g_ptr_array_add(sizes, NULL);
    g_autofree char *text = g_strjoinv(", ", (char **)sizes->pdata);
    return intern_text(text);
}

/* Interned, without the blanks around them. */
struct line {
    const char *text;
    guint number;
};

/* Of the kernel's own definition, or of all the source. */
static GArray *lines_of(const struct kernel_figures *kernel, bool whole) {
    struct source_kernel found = {.end = strlen(kernel->source)};
    if (!whole && !source_find_kernel(string_of(kernel->source), kernel->name, &found))
        found.end = 0;
    g_free(found.file);
    GArray *lines = g_array_new(false, false, sizeof(struct line));
    guint number = 1;
    for (size_t at = 0, size; at < found.end; at += size + 1, number++) {
        size = strcspn(kernel->source + at, "\n");
        g_autofree char *text = g_strstrip(g_strndup(kernel->source + at, size));
        if (at >= found.begin && *text)
            g_array_append_vals(lines, &(struct line){intern_text(text), number}, 1);
    }
    return lines;
}

/* Adds the lines that are not in a longest common subsequence. Returns how many there are. */
static guint add_difference(GString *out, const GArray *old_lines, const GArray *new_lines,
                            const char *title) {
    const struct line *old = (const struct line *)old_lines->data,
                      *new = (const struct line *)new_lines->data;
    size_t olds = old_lines->len, news = new_lines->len;
    for (; olds && news && old->text == new->text; olds--, news--) old++, new ++;
    while (olds && news && old[olds - 1].text == new[news - 1].text) olds--, news--;
    olds = MIN(olds, MAX_COMPARED_LINES);
    news = MIN(news, MAX_COMPARED_LINES);
    size_t width = news + 1;
    guint16 *common = g_new0(guint16, (olds + 1) * width); /* of what follows each pair */
    for (size_t i = olds; i--;)
        for (size_t k = news; k--;)
            common[i * width + k] = old[i].text == new[k].text ? common[(i + 1) * width + k + 1] + 1
                                                               : MAX(common[(i + 1) * width + k],
                                                                     common[i * width + k + 1]);
    guint count = 0;
    for (size_t i = 0, k = 0; i < olds || k < news;) {
        if (i < olds && k < news && old[i].text == new[k].text) {
            i++, k++;
            continue;
        }
        bool is_removed =
            k == news || (i < olds && common[(i + 1) * width + k] >= common[i * width + k + 1]);
        const struct line *line = is_removed ? &old[i++] : &new[k++];
        if (!count) g_string_append_printf(out, "%s\n", title);
        if (count++ < SHOWN_LINES)
            g_string_append_printf(out, "%c%4u  %s\n", is_removed ? '-' : '+', line->number,
                                   line->text);
    }
    g_free(common);
    if (count > SHOWN_LINES) g_string_append(out, "  ... and more\n");
    return count;
}

const char *edits_between(const struct kernel_figures *base, const struct kernel_figures *new) {
    g_autoptr(GString) out = g_string_new("");
    if (strcmp(base->options, new->options) != 0)
        g_string_append_printf(out, "options: \"%s\" became \"%s\"\n", on_one_line(base->options),
                               on_one_line(new->options));
    if (sizes_of(base) != sizes_of(new))
        g_string_append_printf(out, "work size: %s became %s\n", sizes_of(base), sizes_of(new));
    for (int whole = 0; whole < 2 && base->source && new->source && base->source != new->source;
         whole++) {
        g_autoptr(GArray) old_lines = lines_of(base, whole), new_lines = lines_of(new, whole);
        if (add_difference(out, old_lines, new_lines,
                           whole ? "elsewhere in its program:" : "source:"))
            break;
    }
    return out->len ? intern_text(g_strchomp(out->str)) : NULL;
}
