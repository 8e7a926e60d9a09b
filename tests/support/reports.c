#include "tests/support/reports.h"

#include "analyzer/base/scratch.h"
#include "analyzer/cli/registry.h"
#include "analyzer/read/reduce.h"

#include <check.h>

static const struct options defaults;
static char *folder;

static void remove_folder(void) {
    scratch_folder_remove(folder);
}

const char *scratch_path(const char *name) {
    if (!folder) {
        folder = scratch_folder_new(g_get_tmp_dir(), NULL);
        ck_assert_ptr_nonnull(folder);
        atexit(remove_folder);
    }
    return intern_printf("%s/%s", folder, name);
}

struct profile *profile_of(const char *path, const struct options *options) {
    GError *error = NULL;
    struct profile *profile =
        profile_read((char *[]){(char *)path, NULL}, options ?: &defaults, &error);
    if (!profile) ck_abort_msg("%s", error->message);
    return profile;
}

const char *profile_output(const char *format, const struct profile *profile,
                           const struct options *options) {
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    ck_assert(output_named(format, NULL)
                  ->write(&(struct report){profile, options ?: &defaults, out}, NULL));
    fclose(out);
    return intern(text, size);
}

const char *output_of(const char *format, const char *path, const struct options *options) {
    g_autoptr(scoped_profile) profile = profile_of(path, options);
    return profile_output(format, profile, options);
}

const char *refusal_of(const char *path, const struct options *options) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(profile_read((char *[]){(char *)path, NULL}, options ?: &defaults, &error));
    return intern_text(error->message);
}

void assert_says(const char *text, const char *part) {
    g_autoptr(GString) plain = g_string_new("");
    for (const char *at = text; *at; at++)
        if (!g_ascii_isspace(*at) || !g_ascii_isspace(at[1]))
            g_string_append_c(plain, g_ascii_isspace(*at) ? ' ' : *at);
    if (strstr(plain->str, part)) return;
    fputs(text, stderr);
    ck_abort_msg("the text above lacks \"%s\"", part);
}
