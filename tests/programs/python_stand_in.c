/* Passes for a build of Python that cannot be installed: it says VERSION, and exports EXPORTED. */
#include "common.h"

#ifndef VERSION
#define VERSION "3.99.0"
#endif

const char *Py_GetVersion(void) {
    return VERSION " (main)";
}

void EXPORTED(void) {}

int main(void) {
    setup_open(TICK_SOURCE);
    return 0;
}
