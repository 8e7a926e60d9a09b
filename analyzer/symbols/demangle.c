#include "analyzer/symbols/demangle.h"

#include "analyzer/model/model.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEMPLATE_ARGUMENTS = 24 }; /* characters; longer lists hide the name itself */

/* The length of the <...> that starts here, or 0 if it does not close, as in operator<. */
static size_t template_length(const char *text) {
    size_t depth = 0;
    for (const char *at = text; *at; at++) {
        depth += *at == '<';
        if (*at == '>' && --depth == 0) return at - text + 1;
    }
    return 0;
}

static const char *shorten_templates(const char *name) {
    g_autoptr(GString) out = g_string_new("");
    while (*name) {
        size_t length = *name == '<' ? template_length(name) : 0;
        if (length > MAX_TEMPLATE_ARGUMENTS + 2) {
            g_string_append(out, "<...>");
            name += length;
        } else {
            g_string_append_c(out, *name++);
        }
    }
    g_string_replace(out, "(anonymous namespace)::", "", 0);
    g_string_replace(out, "[abi:cxx11]", "", 0);
    return intern_text(out->str);
}

/* Procedures of modules: __ocean_MOD_step from GNU Fortran, ocean_mp_step_ from Intel's. */
static const char *fortran_name(const char *symbol) {
    const char *gnu = strstr(symbol, "_MOD_"), *intel = strstr(symbol, "_mp_");
    if (gnu && gnu > symbol + 2 && g_str_has_prefix(symbol, "__"))
        return intern_printf("%.*s::%s", (int)(gnu - symbol - 2), symbol + 2, gnu + 5);
    if (intel && intel > symbol && strlen(intel) > 5 && g_str_has_suffix(symbol, "_"))
        return intern_printf("%.*s::%.*s", (int)(intel - symbol), symbol, (int)strlen(intel) - 5,
                             intel + 4);
    return NULL;
}

const char *symbol_readable(const char *symbol) {
    /* Versions (@GLIBC_2.34) and the compiler's clones (.isra.0, .cold) are not part of a name. */
    g_autofree char *plain = g_strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, "@.") : 0);
    char *demangled = cplus_demangle(plain, DMGL_AUTO | DMGL_ANSI);
    const char *name = demangled ? shorten_templates(demangled) : fortran_name(plain);
    free(demangled);
    return name ? name : shorten_templates(plain);
}

const char *kernel_readable(const char *label) {
    static const char type_name[] = "typeinfo name for "; /* SYCL names a kernel by a type */
    if (!g_str_has_prefix(label, "_Z")) return intern_text(label);
    g_autofree char *name = g_strndup(label, strcspn(label, " "));
    g_autofree char *demangled = cplus_demangle(name, DMGL_GNU_V3 | DMGL_ANSI);
    const char *plain = demangled ?: name;
    if (g_str_has_prefix(plain, type_name)) plain += strlen(type_name);
    return intern_printf("%s%s", plain, label + strlen(name));
}
