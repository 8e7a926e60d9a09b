#include "timers/gptl/status.h"

#include "timers/engine.h"
#include "timers/gptl/gptl.h"

#include <stdlib.h>

struct status status;
static _Atomic uint64_t errors_at_reset;

bool status_may_warn(void) {
    return !engine_v2 || engine_v2->may_warn();
}

int status_failed(void) {
    if (status.aborts) exit(EXIT_FAILURE);
    return -1;
}

int status_result(int error) {
    if (!error) return 0;
    status.errors++;
    return status_failed();
}

int status_require_initialized(const char *function) {
    if (status.initialized) return 0;
    return STATUS_ERROR("%s: GPTLinitialize has not been called", function);
}

int status_require_uninitialized(const char *function) {
    if (!status.initialized) return 0;
    return STATUS_ERROR("%s: GPTLinitialize has already been called", function);
}

int status_require_v2(const char *function) {
    if (engine_v2) return 0;
    return STATUS_ERROR("%s: the libclprof.so in this process is too old for this", function);
}

static uint64_t all_errors(void) {
    return status.errors + (engine_v2 ? engine_v2->failed_ends() : 0);
}

int GPTLnum_errors(void) {
    uint64_t earlier = errors_at_reset;
    return status_require_v2(__func__) ?: status_int(all_errors() - earlier);
}

int GPTLnum_warn(void) {
    return status_require_v2(__func__) ?: status_int(engine_v2->ends_out_of_order());
}

void GPTLreset_errors(void) {
    errors_at_reset = all_errors();
}
