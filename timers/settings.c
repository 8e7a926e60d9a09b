#include "timers/settings.h"

#include "timers/lock.h"
#include "timers/messages.h"

#include <limits.h>

_Atomic uint64_t engine_version = 1;
struct settings engine_settings = {
    .values = {[ENGINE_DEPTH_LIMIT] = INT_MAX, [ENGINE_DETAIL_LIMIT] = INT_MAX}};
const struct engine_tracer *_Atomic engine_tracer;

static int change_setting(enum engine_setting setting, bool relative, int64_t value) {
    engine_lock();
    int *stored = &engine_settings.values[setting];
    if (relative) value += *stored;
    int lowest = setting == ENGINE_DISABLED ? 0 : INT_MIN;
    int result = value < lowest ? lowest : value > INT_MAX ? INT_MAX : (int)value;
    if (result != *stored) engine_version++;
    *stored = result;
    engine_unlock();
    return result;
}

void engine_set(enum engine_setting setting, int value) {
    change_setting(setting, false, value);
}

int engine_adjust(enum engine_setting setting, int change) {
    return change_setting(setting, true, change);
}

void engine_set_prefix(const char *prefix, size_t size) {
    const struct clprof_name *name = size ? engine_intern((struct string){prefix, size}) : NULL;
    if (size && !name) engine_out_of_memory();
    engine_lock();
    engine_settings.prefix = name;
    engine_version++;
    engine_unlock();
}
