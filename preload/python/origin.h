/* Tells whose code a Python frame is, from its names alone. */
#ifndef CLPROF_PRELOAD_PYTHON_ORIGIN_H
#define CLPROF_PRELOAD_PYTHON_ORIGIN_H

enum origin {
    ORIGIN_USER,
    ORIGIN_LIBRARY, /* an installed package, the standard library, or code that they generated */
    ORIGIN_CLPROF,  /* the decorator's wrapper, which stacks leave out */
};

enum origin origin_of(const char *function, const char *file);

#endif
