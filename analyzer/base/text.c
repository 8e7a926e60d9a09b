#include "analyzer/base/text.h"

#include <stdbool.h>
#include <string.h>

static bool is_unsafe(gunichar character) {
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *text_safe(const char *text) {
    GString *safe = g_string_new("");
    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (!g_unichar_validate(character) || (character < 0x80 && is_unsafe(character))) {
            g_string_append_printf(safe, "\\x%02x", (unsigned char)*text++);
            continue;
        }
        if (is_unsafe(character))
            g_string_append_printf(safe, "\\u%04x", character);
        else
            g_string_append_unichar(safe, character);
        text = g_utf8_next_char(text);
    }
    return g_string_free(safe, FALSE);
}

static unsigned width_at(const char *text) {
    gunichar character = g_utf8_get_char(text);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

unsigned text_width(const char *text) {
    unsigned width = 0;
    for (; *text; text = g_utf8_next_char(text)) width += width_at(text);
    return width;
}

const char *text_fit(const char *text, unsigned width) {
    for (; *text && width_at(text) <= width; text = g_utf8_next_char(text)) width -= width_at(text);
    return text;
}

char *text_shorten(const char *text, unsigned width) {
    unsigned whole = text_width(text), kept = MAX(width, 3) - 3;
    if (whole <= width) return g_strdup(text);
    const char *head_end = text_fit(text, kept / 2), *tail = text;
    for (; whole > kept - kept / 2; tail = g_utf8_next_char(tail)) whole -= width_at(tail);
    return g_strdup_printf("%.*s...%s", (int)(head_end - text), text, tail);
}
