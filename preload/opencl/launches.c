/* The commands that run kernels. */
#include "preload/opencl/enqueue.h"
#include "preload/opencl/kernels.h"
#include "preload/opencl/sampling.h"

struct range {
    cl_uint dimensions;
    const size_t *global, *local;
};

static inline void note_range(struct site_key *site, const struct range *range) {
    if (range->dimensions > 3) return;
    site->dimensions = (uint16_t)range->dimensions;
    for (cl_uint i = 0; i < range->dimensions; i++) {
        site->global[i] = range->global ? range->global[i] : 0;
        site->local[i] = range->local ? range->local[i] : 0;
    }
}

/* Under CLPROF_OVERHEAD the site decides on the event, so the sizes must be read before the driver
 * has checked them. An event that the program asks for is paid for anyway. */
static inline void launch_begin(struct enqueue *e, cl_kernel kernel, const struct range *range,
                                const cl_event *event) {
    e->call.site.kernel = kernel_id(kernel);
    if (!tracer.settings.overhead_permille || event || e->state == COMMAND_UNTIMED ||
        !e->call.site.kernel)
        return;
    struct site_key key = e->call.site;
    note_range(&key, range);
    const struct site *site = site_find(&key);
    if (!site) site = site_find(&e->call.site); /* for sizes that are no longer kept apart */
    e->state = sampling_choose(e->call.thread, e->queue, site);
}

static inline void launch_end(struct enqueue *e, cl_kernel kernel, const struct range *range,
                              cl_int status) {
    if (enqueue_returned(e, status)) {
        if (!e->call.site.kernel) e->call.site.kernel = kernel_add(e->route, kernel);
        e->kernel = kernel;
        note_range(&e->call.site, range);
    } else {
        e->call.site.kernel = 0;
    }
    enqueue_end(e, status);
}

cl_int traced_clEnqueueNDRangeKernel(const struct entry *entry, cl_command_queue queue,
                                     cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                     const size_t *global, const size_t *group, cl_uint wait_count,
                                     const cl_event *waits, cl_event *event) {
    struct enqueue e;
    struct range range = {dimensions, global, group};
    bool traced = enqueue_begin(&e, entry, FUNCTION_clEnqueueNDRangeKernel, OP_KERNEL, queue);
    if (traced) {
        launch_begin(&e, kernel, &range, event);
        event = enqueue_forward(&e, event, false);
    }
    cl_int status = NEXT(entry->route, clEnqueueNDRangeKernel)(
        queue, kernel, dimensions, offset, global, group, wait_count, waits, event);
    if (traced) launch_end(&e, kernel, &range, status);
    return status;
}

cl_int traced_clEnqueueTask(const struct entry *entry, cl_command_queue queue, cl_kernel kernel,
                            cl_uint wait_count, const cl_event *waits, cl_event *event) {
    static const size_t one = 1;
    static const struct range range = {1, &one, &one};
    struct enqueue e;
    bool traced = enqueue_begin(&e, entry, FUNCTION_clEnqueueTask, OP_KERNEL, queue);
    if (traced) {
        launch_begin(&e, kernel, &range, event);
        event = enqueue_forward(&e, event, false);
    }
    cl_int status = NEXT(entry->route, clEnqueueTask)(queue, kernel, wait_count, waits, event);
    if (traced) launch_end(&e, kernel, &range, status);
    return status;
}
