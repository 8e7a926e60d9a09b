#include "timers/environment.h"

#include "timers/counters.h"
#include "timers/lock.h"
#include "timers/markers.h"
#include "timers/messages.h"

#include <stdlib.h>
#include <strings.h>

static int marker_named(const char *name) {
    if (strcasecmp(name, "likwid") == 0) return CLPROF_LIKWID;
    if (strcasecmp(name, "nvtx") == 0) return CLPROF_NVTX;
    struct string text = engine_text(name);
    engine_warn(text, "CLPROF_MARKERS: \"%\" is neither likwid nor nvtx; ignored", &text);
    return 0;
}

static int counter_named(const char *name) {
    engine_add_counter(name);
    return 0;
}

static int for_each_word(const char *setting, int (*take)(const char *word)) {
    static const char separators[] = ", \t\r\n";
    const char *value = getenv(setting);
    char *words = value ? strdup(value) : NULL, *rest = words;
    int results = 0;
    for (const char *word; (word = strsep(&rest, separators));)
        if (*word) results |= take(word);
    free(words);
    return results;
}

void engine_read_environment(void) {
    for_each_word("CLPROF_COUNTERS", counter_named);
    int markers = for_each_word("CLPROF_MARKERS", marker_named);
    engine_lock();
    int earlier = engine_settings.markers;
    engine_unlock();
    if (markers) engine_use_markers(markers | earlier);
}
