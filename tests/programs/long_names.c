/* Launches two kernels, in two regions, whose names differ only after 9,000 bytes. */
#include "scenario.h"

#include <clprof.h>

enum { SHARED = 9000 };

int main(void) {
    static char names[2][SHARED + 2], source[3 * SHARED];
    for (int i = 0; i < 2; i++) {
        memset(names[i], 'k', SHARED);
        names[i][SHARED] = (char)('a' + i);
    }
    snprintf(source, sizeof source,
             "kernel void %s(global int *x) {} kernel void %s(global int *x) {}", names[0],
             names[1]);
    cl = setup_open(source);
    for (int i = 0; i < 2; i++) {
        tick = setup_kernel(&cl, names[i]);
        clprof_begin(names[i]);
        run_ticks(i + 1);
        clprof_end(names[i]);
    }
    return 0;
}
