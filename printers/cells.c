#include "printers/cells.h"

#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* The bytes of the printable character at `at`, or 0 if there is none. */
static int printable_size(const unsigned char *at) {
    if (*at < 0x80) return *at >= ' ' && *at != 0x7f && *at != '"' && *at != '\\';
    int size = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
    if (size == 0) return 0;
    uint32_t code = *at & (0x7fU >> size);
    for (int i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    static const uint32_t lowest[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (code < lowest[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return 0;
    /* YAML ends a line at the first two and forbids the others. */
    return code == 0x2028 || code == 0x2029 || code == 0xfffe || code == 0xffff ? 0 : size;
}

int cell_name(FILE *file, const char *name) {
    if (!*name) name = "(empty)";
    int width = 0;
    for (const char *at = name; *at;) {
        int size = at == name && strchr(" *", *at) ? 0 : printable_size((const unsigned char *)at);
        if (file && size) fwrite(at, 1, (size_t)size, file);
        if (file && !size) fprintf(file, "%%%02X", (unsigned char)*at);
        width += size ? 1 : 3;
        at += size ? size : 1;
    }
    return width;
}

void cell_padded(FILE *file, const char *name, int width) {
    fprintf(file, "%*s", cell_wider(width - cell_name(file, name), 0), "");
}

void cell_quoted(FILE *file, const char *name, int width) {
    fputc('"', file);
    fprintf(file, "\"%*s", cell_wider(width - 2 - cell_name(file, name), 0), "");
}

void cell_printf(FILE *file, const char *format, ...) {
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t before = uselocale(c_locale);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    uselocale(before);
    if (c_locale) freelocale(c_locale);
}

void cell_scientific(FILE *file, double value, int digits) {
    char text[40];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    const char *exponent = strrchr(text, 'e');
    fprintf(file, "0.%c%.*sE%+03ld", text[0], digits - 1, exponent - (digits - 1),
            value > 0 ? strtol(exponent + 1, NULL, 10) + 1 : 0);
}
