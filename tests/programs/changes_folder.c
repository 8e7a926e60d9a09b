/* As a library: launches a tick. As a program: leaves its folder first, and then calls that. */
#include "scenario.h"

void launch_from_library(void);

#ifdef LIBRARY
void launch_from_library(void) {
    open_tick();
    LAUNCH(cl.queue, tick, 1, NULL); /* @library */
    CHECK(clFinish(cl.queue));
}
#else
int main(void) {
    REQUIRE(chdir("/") == 0);
    launch_from_library(); /* @program */
    return 0;
}
#endif
