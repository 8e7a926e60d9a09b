/* A driver that gets no further than being loaded, where it does ACTION. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef ACTION
#define ACTION pause()
#endif

__attribute__((constructor)) static void start(void) {
    ACTION;
}
