/* A preload that does harm only under the launcher, as a tracer at odds with a driver would.
 * MEDDLE is `data`, `extra`, `crash` or `vanish`. */
#include "common.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is(const char *how) {
    return getenv("CLPROF_RUN_ID") && strcmp(getenv("MEDDLE") ?: "", how) == 0;
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event) {
    __typeof__(clEnqueueReadBuffer) *next = dlsym(RTLD_NEXT, "clEnqueueReadBuffer");
    cl_int status = next(command_queue, buffer, blocking_read, offset, size, ptr,
                         num_events_in_wait_list, event_wait_list, event);
    if (is("data")) ++*(char *)ptr;
    if (is("extra")) clEnqueueWriteBuffer(command_queue, buffer, CL_TRUE, 0, 1, ptr, 0, NULL, NULL);
    if (is("crash")) raise(SIGSEGV);
    return status;
}

static void vanish(void) {
    usleep(300000); /* for the collector to write all but the end */
    syscall(SYS_exit_group, 0);
}

__attribute__((constructor)) static void start(void) {
    if (is("vanish")) atexit(vanish);
}
