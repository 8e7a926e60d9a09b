/* A table in each format that is made of lines. The page's is in html/. */
#pragma once

#include "analyzer/base/terminal.h"
#include "analyzer/table/table.h"

void table_print_text(const struct table *table, const struct terminal *terminal);

void table_print_markdown(const struct table *table, FILE *out);
/* Users' text in a paragraph of Markdown. */
void markdown_print_code(const char *text, FILE *out);

/* RFC 4180, with line feeds alone: titles and rows, with numbers in ns and bytes. Tables that need
 * them get two more columns, for the rows' depths and for the marks on their numbers. */
void table_print_csv(const struct table *table, FILE *out);
/* For rows that are too many to hold: appends cells for the columns from `first` on, each with its
 * comma, and prints and empties a whole line. */
void csv_append(GString *line, const struct column *first, const struct cell *cells, size_t count);
void csv_print_line(GString *line, FILE *out);
