/* Thresholds and ignores by name pattern. Of the rules that match a name, the last one holds. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct rule {
    char *pattern; /* with * and ? */
    bool ignore;
    double threshold; /* a fraction */
    bool used;
};

struct settings {
    double threshold; /* for names that no rule matches */
    GArray *rules;    /* of struct rule */
    unsigned fail_on; /* a bit for each optional metric that may fail the build */
};

void settings_init(struct settings *settings);
void settings_clear(struct settings *settings);

/* Takes PERCENT or PATTERN=PERCENT. */
bool settings_threshold(struct settings *settings, const char *text, GError **error);
bool settings_ignore(struct settings *settings, const char *pattern, GError **error);

/* Takes names of optional metrics, or "all", with commas between. */
bool settings_fail_on(struct settings *settings, const char *text, GError **error);

/* Takes the text of a settings file. An error names the line. */
bool settings_parse(struct settings *settings, const char *text, GError **error);

/* The rule for something with this name and label. Marks every rule that matches as used. */
struct rule settings_rule(struct settings *settings, const char *name, const char *label);
