#include "analyzer/base/terminal.h"

#include "analyzer/base/target.h"
#include "analyzer/base/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { LEAST_COLUMNS = 60, MOST_COLUMNS = 10000 };

struct terminal terminal_of(FILE *out) {
    struct winsize size = {0};
    bool is_terminal = ioctl(target_descriptor(out), TIOCGWINSZ, &size) == 0;
    guint64 width = g_ascii_strtoull(g_getenv("COLUMNS") ?: "", NULL, 10) ?: size.ws_col ?: USUAL_COLUMNS;
    bool colour =
        is_terminal && !*(g_getenv("NO_COLOR") ?: "") && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (struct terminal){out, CLAMP(width, LEAST_COLUMNS, MOST_COLUMNS), colour, false};
}

void terminal_append(const struct terminal *terminal, GString *line, enum style style,
                     const char *text) {
    if (terminal->colour && style && *text)
        g_string_append_printf(line, "\033[%sm%s\033[0m", style == STYLE_BOLD ? "1" : "36", text);
    else
        g_string_append(line, text);
}

static void wrap(const struct terminal *terminal, enum style style, const char *format,
                 va_list arguments) {
    g_autofree char *raw = g_strdup_vprintf(format, arguments), *safe = text_safe(raw);
    g_autoptr(GString) lines = g_string_new("");
    int width = MIN(terminal->width, USUAL_COLUMNS);
    int hanging = MIN((int)strspn(safe, " ") + 2, width / 2), indent = 0;
    const char *text = safe;
    do {
        const char *end = text_fit(text, width - indent), *space = end;
        while (*end && space > text + hanging && *space != ' ') space--;
        if (*space == ' ' && space > text + hanging) end = space;
        g_autofree char *line = g_strdup_printf("%*s%.*s", indent, "", (int)(end - text), text);
        terminal_append(terminal, lines, style, line);
        g_string_append_c(lines, '\n');
        text = end + strspn(end, " ");
        indent = hanging;
    } while (*text);
    fputs(lines->str, terminal->out);
}

void terminal_line(const struct terminal *terminal, enum style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wrap(terminal, style, format, arguments);
    va_end(arguments);
}

void terminal_heading(const struct terminal *terminal, const char *format, ...) {
    fputc('\n', terminal->out);
    va_list arguments;
    va_start(arguments, format);
    wrap(terminal, STYLE_BOLD, format, arguments);
    va_end(arguments);
}
