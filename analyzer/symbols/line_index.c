#include "analyzer/symbols/line_index.h"

#include "analyzer/model/model.h"
#include "analyzer/symbols/demangle.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_SCOPE_DEPTH = 256 };

/* Code that belongs to a unit or a function. */
struct range {
    Dwarf_Addr low, high;
    Dwarf_Die die;
};

/* libdw's own lookup needs .debug_aranges, which clang leaves out, and walks a whole unit for
 * every address. */
struct line_index {
    GArray *units;
    GHashTable *functions; /* by the unit's DIE; owns the arrays */
};

static void add_ranges(GArray *ranges, Dwarf_Die *die) {
    struct range range = {.die = *die};
    Dwarf_Addr base;
    /* The linker moves discarded functions to address 0. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.low, &range.high)) > 0;)
        if (range.low) g_array_append_val(ranges, range);
}

static int by_address(const void *left, const void *right) {
    const struct range *a = left, *b = right;
    return COMPARE(a->low, b->low) ?: COMPARE(a->high, b->high);
}

static struct range *range_at(GArray *ranges, Dwarf_Addr address) {
    guint low = 0, high = ranges->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(ranges, struct range, middle).low <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct range *range = low ? &g_array_index(ranges, struct range, low - 1) : NULL;
    return range && address < range->high ? range : NULL;
}

struct line_index *line_index_new(Dwarf *dwarf) {
    struct line_index *index = g_new(struct line_index, 1);
    index->units = g_array_new(FALSE, FALSE, sizeof(struct range));
    index->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        if (unit.addr) add_ranges(index->units, &unit);
    g_array_sort(index->units, by_address);
    return index;
}

void line_index_free(struct line_index *index) {
    g_array_unref(index->units);
    g_hash_table_unref(index->functions);
    g_free(index);
}

static int add_function(Dwarf_Die *function, void *ranges) {
    add_ranges(ranges, function);
    return DWARF_CB_OK;
}

static GArray *functions_of(struct line_index *index, Dwarf_Die *unit) {
    GArray *ranges = g_hash_table_lookup(index->functions, unit->addr);
    if (ranges) return ranges;
    ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
    Dwarf_Die split = {0}; /* with -gsplit-dwarf, the functions are in a .dwo file */
    dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    dwarf_getfuncs(split.addr ? &split : unit, add_function, ranges, 0);
    g_array_sort(ranges, by_address);
    g_hash_table_insert(index->functions, unit->addr, ranges);
    return ranges;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : 0;
}

static const char *function_name(Dwarf_Die *die) {
    const char *name = text_attribute(die, DW_AT_name);
    const char *linkage =
        text_attribute(die, DW_AT_linkage_name) ?: text_attribute(die, DW_AT_MIPS_linkage_name);
    /* A linkage name is better only where it carries a scope. */
    const char *scoped = linkage ? symbol_readable(linkage) : NULL;
    if (scoped && (!name || strstr(scoped, "::"))) return scoped;
    return name ? symbol_readable(name) : NULL;
}

static const char *source_path(Dwarf_Die *unit, const char *file) {
    const char *folder = text_attribute(unit, DW_AT_comp_dir);
    if (!file || !folder || folder[0] != '/') return intern_text(file);
    g_autofree char *path = g_canonicalize_filename(file, folder);
    return intern_text(path);
}

static const char *call_file(Dwarf_Die *inlined) {
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (!dwarf_diecu(inlined, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    Dwarf_Word file = number_attribute(inlined, DW_AT_call_file);
    return source_path(&unit, dwarf_filesrc(files, file, NULL, NULL));
}

/* Moves to the block or inlined call within the scope that holds the address. */
static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

void line_index_frames(struct line_index *index, Dwarf_Addr address, GArray *frames) {
    struct range *unit = range_at(index->units, address);
    if (!unit) return;
    struct range *function = range_at(functions_of(index, &unit->die), address);
    struct frame frame = {0};
    if (function) {
        Dwarf_Die scope = function->die;
        frame.function = function_name(&scope);
        for (int depth = 0; depth < MAX_SCOPE_DEPTH && enter_scope(&scope, address); depth++) {
            if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
            frame.file = call_file(&scope);
            frame.line = (uint32_t)number_attribute(&scope, DW_AT_call_line);
            g_array_append_val(frames, frame);
            frame = (struct frame){.function = function_name(&scope)};
        }
    }
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0) {
        frame.file = source_path(&unit->die, dwarf_linesrc(row, NULL, NULL));
        frame.line = (uint32_t)line;
    }
    g_array_append_val(frames, frame);
}
