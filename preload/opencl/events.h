/* What the program's commands, waits and callbacks depend on. A table names each event that the
 * program has asked for; it forgets the oldest when it is full. Any thread may call. */
#pragma once

#include "preload/opencl/api.h"

typedef void event_callback(cl_event, cl_int, void *);

/* The callback that this thread is in, until a record has said so. */
struct callback_note {
    uint64_t enter_ticks; /* 0 for none */
    uint64_t event;
};

INTERNAL THREAD_LOCAL struct callback_note callback_note;

void events_name(cl_event event, uint32_t queue, uint64_t number);
void events_name_user_event(cl_event event);

/* After a call that has accepted them. */
void events_record_list(const struct call *call, cl_uint count, const cl_event *events);
void events_record_wait_list(const struct opencl_call *c, cl_uint count, const cl_event *events);

/* Before clSetUserEventStatus, in which a callback can release the event. */
void events_record_set(const struct call *call, cl_event event);

/* Whether a user event has been made and not yet set. */
bool events_any_gate_is_shut(void);

/* The tracer has made the thread wait for this command until now. */
void events_record_own_wait(const struct call *call, uint32_t queue, uint64_t number);

/* In place of clSetEventCallback. */
cl_int events_set_callback(const struct opencl_call *c, bool traced, cl_event event, cl_int status,
                           event_callback *callback, void *data);

/* Around an enqueue. Programs often have it store its event in its own wait list. */
ALWAYS_INLINE void wait_list_begin(struct opencl_call *c, cl_uint count, const cl_event *events,
                                   const cl_event *event) {
    if (count && events && (uintptr_t)event - (uintptr_t)events < count * sizeof(cl_event))
        c->overwritten = *event;
}

ALWAYS_INLINE void wait_list_end(const struct opencl_call *c, cl_uint count,
                                 const cl_event *events) {
    if (count | callback_note.enter_ticks) events_record_wait_list(c, count, events);
}
