/* How analyses and output formats join clprof-report: each is a row in a table of registry.c. */
#ifndef CLPROF_ANALYZER_EXTENSION_H
#define CLPROF_ANALYZER_EXTENSION_H

#include "analyzer/json/catalog.h"
#include "analyzer/profile/profile.h"

#include <stdio.h>

/* What an output or a section of the text report works from. */
struct report {
    const struct profile *profile; /* sorted and concluded */
    const struct options *options;
    FILE *out;
};

/* Places in the text report. Any number between two of them will do. */
enum section_order {
    SECTION_HEADER = 100,
    SECTION_UNFINISHED = 150,
    SECTION_ACCOUNT = 200, /* a section here replaces the plain summary of totals */
    SECTION_KERNELS = 300,
    SECTION_LINES = 400,
    SECTION_ADVICE = 500, /* ends the first screen */
    SECTION_RANKS = 600,
    SECTION_REGIONS = 700,
    SECTION_IDLE = 800,
    SECTION_KERNEL_DETAIL = 900,
    SECTION_TRANSFERS = 1000,
    SECTION_CALLS = 1100,
    SECTION_BUILDS = 1200,
    SECTION_MEMORY = 1300,
    SECTION_TREE = 1400,
    SECTION_NOTES = 1500,
};

struct section {
    unsigned order;
    /* Starts with text_heading(), or prints nothing. */
    void (*print)(const struct report *report, const void *result);
};

/* Turns each trace into a result, and merges results. Every member but `name` may be NULL.
 * Traces are reduced on several threads at once, so keep no state outside scans and results. */
struct analysis {
    const char *name;

    /* Before anything is reduced: may remove paths (owned strings), and warn. */
    void (*select)(GPtrArray *paths, struct profile *warnings);

    /* The state for one trace, or NULL to have nothing to do with it. */
    void *(*begin)(const struct trace *trace);
    /* A first pass over all events, a few at a time; then `surveyed`. */
    void (*survey)(void *scan, struct events events);
    void (*surveyed)(void *scan);
    /* The second pass. Both have every event, whether it passes the filters or not. */
    void (*take)(void *scan, struct events events);
    /* Frees the scan and gives its result, or NULL. `profile` is of this trace alone, with one
     * process, and holds the results of the analyses before this one. */
    void *(*end)(void *scan, struct profile *profile);

    /* Associative and commutative. Frees `from`. Neither is NULL. */
    void (*merge)(void *into, void *from);
    void (*free)(void *result);

    /* A result that is not yet concluded, for another process of the same program. */
    json_t *(*save)(const void *result, struct catalog *catalog);
    void *(*load)(const json_t *saved, const struct catalog *catalog);
    /* A concluded result from this analysis's keys in a stored JSON profile, which may hold
     * anything; or NULL. Used when that profile is the only input, and nothing is filtered. */
    void *(*from_document)(const json_t *document, const struct profile *profile);
    /* Otherwise, for an analysis that reads no trace: its result from those before it, which are
     * concluded; or NULL. */
    void *(*derive)(const struct profile *profile);

    /* The rest is called only with a result. This one once, when all is merged and sorted. It may
     * warn, and read the traces again. */
    bool (*conclude)(void *result, struct profile *profile, const struct options *options,
                     GError **error);
    const struct section *sections; /* ended by one with no `print` */
    void (*json)(const void *result, const struct profile *profile, json_t *document);
};

/* The analysis's result, or NULL: a JSON profile, for one, has none. */
void *profile_result(const struct profile *profile, const struct analysis *analysis);

struct output {
    const char *name;    /* for --format */
    const char *summary; /* for --help, at most 55 columns */
    /* Opens each profile->processes[]->identity.path with trace_open(), so JSON is refused. */
    bool needs_traces;
    /* Writes options->output_path itself, which may be NULL; report->out is NULL then. */
    bool opens_file;
    bool (*write)(const struct report *report, GError **error);
    /* Tried first, if set: for inputs that are several runs. Returns 1 when it has written them,
     * 0 to have them read as one run and given to `write`, or -1 with an error. */
    int (*write_runs)(const struct options *options, FILE *out, GError **error);
};

/* Each ends with NULL. */
const struct analysis *const *all_analyses(void);
const struct output *const *all_outputs(void);

extern const struct analysis regions_analysis, ranks_analysis, explain_analysis, advice_analysis;

extern const struct output output_text, output_json, output_csv, output_commands;
extern const struct output output_gptl, output_gptl_stats, output_octopus, output_perfetto,
    output_folded, output_sqlite, output_html, output_benchmark_action, output_bencher,
    output_gobench;

/* `clprof-report compare`; argv[0] is "compare". Returns the exit status. */
int compare_main(char **argv);

/* The `write_runs` of --format json: a baseline from a folder of runs. */
int baseline_write(const struct options *options, FILE *out, GError **error);

/* The `write` of --show-kernel. */
bool show_kernel(const struct report *report, GError **error);

#endif
