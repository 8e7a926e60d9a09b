#include "timers/fortran/perf_settings.h"

#include "timers/input/text_file.h"

#include <stdlib.h>

#define VARIABLE(text, type, member)                                                               \
    {.name = (text), .kind = SETTING_##type, .offset = offsetof(struct perf_settings, member)},
#define PROFILE(name, kind, initial) VARIABLE("profile_" #name, kind, name)
#define COUNTER(number) VARIABLE("papi_ctr" #number "_str", TEXT, counters[(number)-1])

static const struct namelist_variable prof_inparm[] = {PERF_SETTINGS(PROFILE){0}};
static const struct namelist_variable papi_inparm[] = {COUNTER(1) COUNTER(2) COUNTER(3)
                                                           COUNTER(4){0}};

bool perf_settings_read(const char *path, struct perf_settings *settings) {
    char *text = NULL;
    if (!text_file_load(path, &text)) return false;
    enum namelist_result result = namelist_read(path, text, "&prof_inparm", prof_inparm, settings);
    if (result == NAMELIST_READ && settings->papi_enable)
        result = namelist_read(path, text, "&papi_inparm", papi_inparm, settings);
    free(text);
    return result != NAMELIST_MALFORMED;
}
