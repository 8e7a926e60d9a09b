/* --annotate: the listing of the one host source file that the option names. */
#pragma once

#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

/* NULL with an error when the name fits no file of the stacks, or several. */
struct table *annotate_table(const struct report *report, GError **error);
