/* Event callbacks. They run on a driver thread that lives only while some are outstanding, or with
 * SIM_CALLBACKS=wait inside the program's own waits. */
#include "tests/sim/sim.h"

#include <pthread.h>

enum { TICK_NS = 200000 };

struct callback {
    cl_event event;
    cl_int status;
    void (*function)(cl_event, cl_int, void *);
    void *data;
    struct callback *next;
};

/* Under objects_lock. */
static struct callback *outstanding;
static bool has_thread;

void callbacks_run_due(void) {
    struct callback *due = NULL;
    lock(&objects_lock);
    for (struct callback **link = &outstanding, *callback; (callback = *link);) {
        cl_int status = event_status(callback->event);
        if (status > callback->status) {
            link = &callback->next;
            continue;
        }
        if (status < 0) callback->status = status;
        *link = callback->next;
        callback->next = due;
        due = callback;
    }
    unlock(&objects_lock);
    for (struct callback *callback; (callback = due);) {
        due = callback->next;
        callback->function(callback->event, callback->status, callback->data);
        event_release(callback->event);
        free(callback);
    }
}

static void *serve(void *unused) {
    for (bool more = true; more;) {
        clock_sleep(TICK_NS);
        callbacks_run_due();
        lock(&objects_lock);
        more = has_thread = outstanding;
        unlock(&objects_lock);
    }
    return NULL;
}

static cl_int set_callback(cl_event event, cl_int status,
                           void (*function)(cl_event, cl_int, void *), void *data) {
    if (!is(event, KIND_EVENT)) return CL_INVALID_EVENT;
    if (!function || status < CL_COMPLETE || status > CL_SUBMITTED) return CL_INVALID_VALUE;
    COUNT(callbacks);
    event->object.references++;
    struct callback *added = allocate(sizeof *added);
    lock(&objects_lock);
    *added = (struct callback){event, status, function, data, outstanding};
    outstanding = added;
    bool starts = !has_thread && !settings.callbacks_in_wait;
    has_thread = true;
    unlock(&objects_lock);
    pthread_t thread;
    if (starts && (pthread_create(&thread, NULL, serve, NULL) || pthread_detach(thread))) abort();
    return CL_SUCCESS;
}

void callbacks_forget(void) {
    outstanding = NULL;
    has_thread = false;
}

void callback_install(void) {
    dispatch.clSetEventCallback = set_callback;
}
