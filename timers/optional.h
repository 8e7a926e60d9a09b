/* Loads a library that timing can do without, when it is first asked for. */
#ifndef CLPROF_TIMERS_OPTIONAL_H
#define CLPROF_TIMERS_OPTIONAL_H

#include <dlfcn.h>
#include <stddef.h>

/* The first of `files`, which end in NULL, unless the program has brought a library that defines
 * `symbol`. NULL if there is none. */
static inline void *optional_open(const char *symbol, const char *const *files) {
    if (dlsym(RTLD_DEFAULT, symbol)) return dlopen(NULL, RTLD_LAZY);
    void *library = NULL;
    for (; *files && !library; files++) library = dlopen(*files, RTLD_LAZY | RTLD_LOCAL);
    return library;
}

/* Sets a table's member to the function of that name, and gives it. */
#define OPTIONAL_LOAD(library, table, prefix, name) ((table).name = dlsym(library, prefix #name))

#endif
