/* A comparison in each format. `all` adds the rows that stayed the same, which JSON always has. */
#pragma once

#include "analyzer/compare/rows.h"

#include <stdio.h>

typedef void printer(const struct comparison *comparison, bool all, FILE *out);

printer comparison_print_text, comparison_print_markdown, comparison_print_json,
    comparison_print_html;
