#include "tests/support/suite.h"

#include <glib.h>
#include <stdlib.h>

enum { TIMEOUT_S = 120 }; /* Check's own 4 s is too short under a sanitizer on a busy machine */

int suite_run(const char *name, const TTest *const *tests) {
    Suite *suite = suite_create(name);
    TCase *group = tcase_create(name);
    tcase_set_timeout(group, TIMEOUT_S);
    g_auto(GStrv) left_out = g_strsplit(getenv("SUITE_WITHOUT") ?: "", " ", -1);
    for (; *tests; tests++)
        if (!g_strv_contains((const char **)left_out, (*tests)->name))
            tcase_add_test(group, *tests);
    suite_add_tcase(suite, group);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
