/* Where text for people goes: how wide its lines may be, and whether it may have colour. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum { USUAL_COLUMNS = 100 };

struct terminal {
    FILE *out;
    unsigned width;
    bool colour;
    bool whole; /* nothing may be shortened or dropped to fit */
};

/* The width is that of COLUMNS, or else of the terminal, or else the usual one. */
struct terminal terminal_of(FILE *out);

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_ACCENT };

/* Appends text that is safe already. */
void terminal_append(const struct terminal *terminal, GString *line, enum style style,
                     const char *text);

/* These make their text safe, and wrap it. Further lines are indented 2 more than the first. */
void terminal_line(const struct terminal *terminal, enum style style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* An empty line, then the heading. */
void terminal_heading(const struct terminal *terminal, const char *format, ...) G_GNUC_PRINTF(2, 3);
