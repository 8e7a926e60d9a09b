/* --format json: the profile of one run, or a baseline of several. */
#include "analyzer/compare/load.h"
#include "analyzer/json/document.h"
#include "analyzer/report/output.h"

static bool write_json(const struct report *report, GError **error G_GNUC_UNUSED) {
    profile_document_print(report->profile, report->options, report->out);
    return true;
}

const struct output output_json = {"json", "For scripts, and baselines kept in git",
                                   .write = write_json, .write_runs = baseline_write};
