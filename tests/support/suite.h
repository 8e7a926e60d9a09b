/* The main function that every Check program shares. */
#pragma once

#include <check.h>

/* Runs a list of tests that ends with NULL, and returns the program's exit status. Those that
 * are named in the variable SUITE_WITHOUT are left out. */
int suite_run(const char *name, const TTest *const *tests);

#define SUITE_MAIN(name, ...)                                                                      \
    int main(void) {                                                                               \
        return suite_run(name, (const TTest *const[]){__VA_ARGS__, NULL});                         \
    }
