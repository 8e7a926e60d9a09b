/* A library that launches 10 ticks, from a function that -DWORKER names. With -DAT_LOAD it does so
 * from its constructor, and with -DAT_UNLOAD from its destructor too. -DPADDING sizes the frame. */
#include "scenario.h"

#ifndef WORKER
#define WORKER work
#endif
#ifndef PADDING
#define PADDING 16
#endif

FRAME static void WORKER(void) {
    volatile char padding[PADDING];
    for (size_t i = 0; i < sizeof padding; i++) padding[i] = 0;
    for (int i = 0; i < 10; i++) LAUNCH(cl.queue, tick, 1, NULL); /* @launch */
}

#ifdef AT_LOAD
__attribute__((constructor))
#endif
#ifdef AT_UNLOAD
__attribute__((destructor))
#endif
void plugin_run(void) {
    open_tick();
    WORKER();
    CHECK(clFinish(cl.queue));
    close_tick();
}
