/* profiling_oct_m's labels, folded to upper case here because Fortran would allocate each time. */
#include "timers/engine.h"
#include "timers/fortran/glue.h"

#include <stdlib.h>

struct folded {
    char *text; /* NULL when out of memory */
    char room[128];
};

static void fold(struct folded *folded, const char *label, size_t size) {
    char *text = folded->text = size <= sizeof folded->room ? folded->room : malloc(size);
    for (size_t i = 0; text && i < size; i++)
        text[i] = (char)(label[i] >= 'a' && label[i] <= 'z' ? label[i] - 'a' + 'A' : label[i]);
}

static void release(struct folded *folded) {
    if (folded->text != folded->room) free(folded->text);
}

void clprof_f_octopus_begin(const char *label, size_t size, bool excluded) {
    const struct engine *timers = clprof_engine_v1();
    struct folded folded;
    fold(&folded, label, size);
    if (folded.text) (excluded ? timers->begin_excluded : timers->begin)(folded.text, size);
    release(&folded);
}

void clprof_f_octopus_end(const char *label, size_t size) {
    struct folded folded;
    fold(&folded, label, size);
    if (folded.text) clprof_engine_v1()->end(folded.text, size);
    release(&folded);
}

const void *clprof_f_octopus_handle(const char *label, size_t size) {
    struct folded folded;
    fold(&folded, label, size);
    clprof_handle handle = folded.text ? clprof_engine_v1()->handle(folded.text, size) : NULL;
    release(&folded);
    return handle;
}
