#include "analyzer/base/error.h"

#include "analyzer/base/text.h"

const char *program_name = "clprof-report";

bool fail(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error_literal(error, g_quark_from_static_string("clprof"), 0, message);
    return false;
}

int error_report(GError *error) {
    g_autofree char *message = text_safe(error->message);
    fprintf(stderr, "%s: %s\n", program_name, message);
    g_error_free(error);
    return STATUS_UNUSABLE;
}

void warning_print(const char *sentence) {
    g_autofree char *safe = text_safe(sentence);
    fprintf(stderr, "%s: warning: %s\n", program_name, safe);
}
