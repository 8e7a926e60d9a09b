/* The source positions of one address, from a module's DWARF. Not thread-safe. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

struct line_index;

struct line_index *line_index_new(Dwarf *dwarf);
void line_index_free(struct line_index *index);

/* Appends a struct frame, with its function, file and line, for the function at this address and
 * for each call inlined there, outermost first. Appends none if the address is not covered. */
void line_index_frames(struct line_index *index, Dwarf_Addr address, GArray *frames);
