/* Takes a launch through its capture: reads before it, reads after it, and the folder.
 *
 * The reads are ordered by events alone, so they are right even where the launch cannot start yet.
 * Where it can, the thread waits for them, and only another thread's commands can come between.
 * Otherwise a later call, or the exit, finds them over. */
#include "preload/base/backend.h"
#include "preload/capture/arguments.h"
#include "preload/capture/folder.h"
#include "preload/capture/reads.h"
#include "preload/capture/recipes.h"
#include "preload/capture/requests.h"
#include "preload/opencl/events.h"

/* A command can depend on what the thread is yet to do: a flush, a semaphore, a store to SVM. */
#define PATIENCE_NS MILLISECONDS(10000)
#define POLL_NS (MILLISECONDS(1) / 20)

enum { EXIT_ROUNDS = 500 };

static _Atomic uint32_t pending_count;
static atomic_bool has_launched;

/* A callback may hold up the very thread that the driver needs. */
static uint64_t patience_ns(void) {
    return callback_note.enter_ticks || callback_note.event ? 0 : PATIENCE_NS;
}

/* Whether the command is over by then. True for NULL. */
static bool await(struct capture *capture, cl_event event, uint64_t timeout_ns) {
    uint64_t end_ns = clock_read_ns(CLOCK_MONOTONIC) + timeout_ns;
    while (event) {
        set_in_tracer(false); /* the driver may call back */
        cl_int status = QUERY_VALUE(cl_int, capture->next, clGetEventInfo, event,
                                    CL_EVENT_COMMAND_EXECUTION_STATUS);
        set_in_tracer(true);
        if (status < 0) refuse(capture, "it, or a command before it, failed with error %d", status);
        if (status <= CL_COMPLETE) break;
        if (clock_read_ns(CLOCK_MONOTONIC) >= end_ns) return false;
        sleep_ns(POLL_NS);
    }
    return true;
}

static void end(struct capture *capture) {
    if (*capture->refusal)
        tracer_warn("cannot capture %.200s: %s", capture->name, capture->refusal);
    capture_free(capture);
}

/* False while the driver may still write to its memories. */
static bool finish(struct capture *capture) {
    if (!await(capture, capture->launched, 0)) return false;
    DISABLE_CANCELLATION;
    window_note_capture(true);
    bool is_over = await(capture, capture->last_read, capture->launched ? patience_ns() : 0);
    if (is_over) {
        capture->request->launched = NULL;
        capture->is_disturbed = capture->request->is_disturbed;
        if (capture->launched && !*capture->refusal && arguments_check_data(capture))
            folder_save(capture);
        end(capture);
    }
    window_note_capture(false);
    return is_over;
}

static void finish_pending(void) {
    for (struct request *request = requests; request; request = request->next) {
        struct capture *capture = atomic_exchange(&request->pending, NULL);
        if (capture && finish(capture))
            pending_count--;
        else if (capture)
            request->pending = capture;
    }
}

static void at_exit(void) {
    if (!has_launched) return;
    ENTER_TRACER;
    /* A driver can call an event's callbacks before it shows the event as over. */
    for (int round = 0; pending_count && round < EXIT_ROUNDS; round++) {
        sleep_ns(MILLISECONDS(1));
        finish_pending();
    }
    for (const struct request *request = requests; request; request = request->next)
        if (request->pending)
            tracer_warn("cannot capture %.200s: the program ended before that launch did",
                        request->name);
    requests_warn_of_unmet();
}

static bool describe(struct capture *capture, const struct watched_kernel *kernel,
                     struct ndrange range) {
    const struct dispatch *next = capture->next;
    OWNED char *version = QUERY_TEXT(next, clGetDeviceInfo, capture->device, CL_DEVICE_VERSION);
    if (version && strcmp(version, "OpenCL 1.2") < 0)
        return refuse(capture, "its device is older than OpenCL 1.2");
    if (kernel->has_other_pointers)
        return refuse(capture,
                      "it follows SVM or USM pointers inside its data, by clSetKernelExecInfo");
    capture->device_name = QUERY_TEXT(next, clGetDeviceInfo, capture->device, CL_DEVICE_NAME);
    capture->dimensions = range.dimensions;
    for (cl_uint i = 0; i < range.dimensions; i++) {
        capture->global[i] = range.global[i];
        capture->local[i] = range.local ? range.local[i] : 0;
        capture->offset[i] = range.offset ? range.offset[i] : 0;
    }
    if (kernel->lacks_memory ||
        !(capture->arguments = arguments_copy(kernel->arguments, kernel->count)))
        return refuse(capture, "out of memory");
    capture->argument_count = kernel->count;
    return arguments_recognise(capture) && recipe_capture(capture);
}

/* Waits for what comes before the launch. That is the program's time, and not the capture's. */
static bool await_turn(struct opencl_call *c, struct capture *capture,
                       const struct launch *launch) {
    cl_event marker;
    if (events_any_gate_is_shut() || !patience_ns() ||
        NEXT(c->next, clEnqueueMarkerWithWaitList)(capture->queue, launch->wait_count,
                                                   launch->waits, &marker))
        return false;
    NEXT(c->next, clFlush)(capture->queue);
    bool is_over = await(capture, marker, PATIENCE_NS);
    NEXT(c->next, clReleaseEvent)(marker);
    if (is_over)
        events_record_own_wait(&c->call, queue_id(c->queue), c->queue->pending.last_number);
    return is_over;
}

/* For a queue that would not put the launch after the reads by itself. */
static void wait_for_reads(struct capture *capture, struct launch *launch) {
    if (!(capture->waits = calloc(launch->wait_count + 1, sizeof(cl_event)))) {
        refuse(capture, "out of memory");
        return;
    }
    for (cl_uint i = 0; i < launch->wait_count; i++) capture->waits[i] = launch->waits[i];
    capture->waits[launch->wait_count++] = capture->last_read;
    launch->waits = capture->waits;
}

static bool does_work(const struct launch *launch) {
    const struct ndrange *range = &launch->range;
    bool any = range->global && range->dimensions >= 1 && range->dimensions <= 3;
    for (cl_uint i = 0; any && i < range->dimensions; i++) any = range->global[i];
    return any && !launch->wait_count == !launch->waits;
}

static void before_launch(struct opencl_call *c, struct launch *launch) {
    /* Handlers are called newest first, so this one still finds the driver whole. */
    if (!RELAXED_LOAD(has_launched) && !atomic_exchange(&has_launched, true)) atexit(at_exit);
    const struct watched_kernel *kernel = watched_kernel(launch->kernel);
    if (!kernel || !c->queue || !does_work(launch)) return;
    struct request *request = kernel->request;
    if (++request->launches != request->wanted) return;
    DISABLE_CANCELLATION;
    struct capture *capture = folder_is_taken(request->name) ? NULL : malloc(sizeof *capture);
    if (!capture) return;
    *capture = (struct capture){request,           request->name,          request->wanted,
                                .next = c->next,   launch->kernel,         c->queue_handle,
                                c->queue->context, c->queue->device_handle};
    c->call.cost_weight = 0;
    window_note_capture(true);
    bool is_possible = describe(capture, kernel, launch->range);
    window_note_capture(false);
    if (!is_possible) return end(capture);

    capture->is_awaited = await_turn(c, capture, launch);
    capture->last_number = c->queue->pending.last_number;
    window_note_capture(true);
    reads_enqueue(capture, false, launch->wait_count, launch->waits);
    if (!await(capture, capture->last_read, capture->is_awaited ? PATIENCE_NS : 0) &&
        c->queue->out_of_order)
        wait_for_reads(capture, launch);
    window_note_capture(false);
    if (!launch->event) launch->event = &capture->launched;
    c->capture = capture;
}

/* The program may free such memory as soon as the launch's event is over. */
static bool has_memory_by_address(const struct capture *capture) {
    for (const struct memory *memory = capture->memories;
         memory < capture->memories + capture->memory_count; memory++)
        if (memory->kind == MEMORY_SVM || QUERY_VALUE(void *, capture->next, clGetMemObjectInfo,
                                                      (cl_mem)memory->root, CL_MEM_HOST_PTR))
            return true;
    return false;
}

static void read_outputs(struct opencl_call *c, struct capture *capture) {
    struct request *request = capture->request;
    bool shares_event = c->event != &capture->launched;
    if (shares_event) NEXT(c->next, clRetainEvent)(capture->launched = *c->event);
    request->in_order_queue = c->queue->out_of_order ? NULL : capture->queue;
    request->launched = capture->launched;
    NEXT(c->next, clFlush)(capture->queue);
    bool is_over = capture->is_awaited && await(capture, capture->launched, PATIENCE_NS);
    if (is_over) events_record_own_wait(&c->call, queue_id(c->queue), c->command.record.number);
    if (!is_over && shares_event && has_memory_by_address(capture)) {
        request->is_disturbed = true;
        return;
    }
    window_note_capture(true);
    reads_enqueue(capture, true, 1, &capture->launched);
    if (is_over) await(capture, capture->last_read, PATIENCE_NS);
    window_note_capture(false);
    if (c->queue->pending.last_number != capture->last_number + 1) request->is_disturbed = true;
}

/* A launch that the driver refuses does not count, unless its reads are still under way. */
static void after_launch(struct opencl_call *c, struct capture *capture, cl_int status) {
    if (status == CL_SUCCESS) {
        read_outputs(c, capture);
    } else {
        capture->launched = NULL;
        if (await(capture, capture->last_read, 0)) {
            capture->request->launches--;
            return capture_free(capture);
        }
        refuse(capture, "the driver refused that launch with error %d", status);
    }
    pending_count++;
    capture->request->pending = capture;
}

static void after_call(struct opencl_call *c, struct capture *capture, cl_int status) {
    if (capture) after_launch(c, capture, status);
    if (!RELAXED_LOAD(pending_count)) return;
    c->call.cost_weight = 0;
    finish_pending();
}

static void events_listed(const struct opencl_call *c, cl_uint count, const cl_event *events) {
    for (struct request *request = pending_count ? requests : NULL; request;
         request = request->next) {
        for (const cl_event *at = events; at && at < events + count; at++)
            if ((at == c->event ? c->overwritten : *at) == request->launched &&
                c->queue_handle != request->in_order_queue)
                request->is_disturbed = true;
    }
}

static void prepare(void) {
    static const struct capture_hooks hooks = {
        .program_made = recipe_forget,
        .program_built = recipe_note_build,
        .program_linked = recipe_note_link,
        .program_specialized = recipe_note_specialization,
        .sampler_made = arguments_note_sampler,
        .kernel_made = requests_note_kernel,
        .kernel_cloned = requests_note_clone,
        .argument_set = requests_note_argument,
        .exec_info_set = requests_note_exec_info,
        .launch_buffered = requests_note_buffered,
        .before_launch = before_launch,
        .events_listed = events_listed,
        .after_call = after_call,
    };
    if (tracer.settings.capture_count) capture_hooks = &hooks;
}

/* The parent's reads do not go on in the child. */
static void after_fork(void) {
    for (struct request *request = requests; request; request = request->next)
        request->pending = NULL;
    pending_count = 0;
    has_launched = false;
}

BACKEND(.prepare = prepare, .after_fork = after_fork);
