/* Symbols as their authors wrote them. */
#ifndef CLPROF_ANALYZER_SYMBOLS_DEMANGLE_H
#define CLPROF_ANALYZER_SYMBOLS_DEMANGLE_H

/* Without parameters; interned. */
const char *symbol_readable(const char *symbol);

#endif
