#include "analyzer/compare/values.h"

#include <glib.h>
#include <math.h>

const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key)) ?: "";
}

double number_at(const json_t *object, const char *key) {
    return fmax(0, json_number_value(json_object_get(object, key)));
}

char *joined_at(const json_t *object, const char *key, const char *separator) {
    const json_t *array = json_object_get(object, key);
    GString *text = g_string_new("");
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (i > 0) g_string_append(text, separator);
        if (json_is_string(item))
            g_string_append(text, json_string_value(item));
        else
            g_string_append_printf(text, "%.0f", json_number_value(item));
    }
    return g_string_free(text, FALSE);
}

json_t *value_json(double value) {
    if (!isfinite(value)) return json_null();
    if (value == floor(value) && fabs(value) < MAX_VALUE) return json_integer((json_int_t)value);
    return json_real(value);
}

void values_print(json_t *document, FILE *out) {
    json_dumpf(document, out, JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    fputc('\n', out);
    json_decref(document);
}
