/* The best rate of each kind of transfer at any size, by the host's clock and by the stamps. */
#include "analyzer/base/units.h"
#include "analyzer/json/values.h"
#include "doctor/selftest/tasks.h"

enum {
    SMALLEST_BYTES = 1 << 18,
    LARGEST_BYTES = 1 << 26,
    TRANSFERS = 4, /* before a clFinish, which hides their latency */
    LEAST_TRIES = 3,
    LONG_ENOUGH_NS = 10000000, /* for all tries of a size; after one so long, no size follows */
};

struct transfer {
    const char *key;
    enum op op;
    bool is_pinned; /* the host's side is memory that the driver has allocated */
    bool is_done;
};

struct memory {
    size_t bytes;
    cl_mem buffers[2];
    void *host[2]; /* by `is_pinned` */
};

static struct times time_transfers(cl_command_queue queue, const struct transfer *transfer,
                                   const struct memory *memory) {
    cl_mem buffer = memory->buffers[0];
    void *host = memory->host[transfer->is_pinned];
    size_t bytes = memory->bytes;
    cl_event events[TRANSFERS];
    uint64_t start_ns = now_ns();
    for (cl_event *event = events; event < events + TRANSFERS; event++) {
        if (transfer->op == OP_WRITE)
            CALL(clEnqueueWriteBuffer, queue, buffer, CL_FALSE, 0, bytes, host, 0, NULL, event);
        else if (transfer->op == OP_READ)
            CALL(clEnqueueReadBuffer, queue, buffer, CL_FALSE, 0, bytes, host, 0, NULL, event);
        else
            CALL(clEnqueueCopyBuffer, queue, buffer, memory->buffers[1], 0, 0, bytes, 0, NULL,
                 event);
    }
    CALL(clFinish, queue);
    struct times times = {.host_ns = now_ns() - start_ns};
    for (int i = 0; i < TRANSFERS; i++) times.device_ns += bench_duration_ns(events[i]);
    return times;
}

static void note_rate(json_t *figures, const char *key, size_t bytes, uint64_t time_ns) {
    uint64_t rate = time_ns ? UINT64_C(1000000000) * TRANSFERS * bytes / time_ns : 0;
    if (rate > get_number(figures, key)) set_number(figures, key, rate);
}

/* Returns whether any of the transfers is still quick. */
static bool try_size(const struct bench *bench, cl_command_queue queue, size_t bytes,
                     struct transfer *transfers, json_t *figures) {
    cl_mem pinned = MAKE(clCreateBuffer, bench->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL);
    struct memory memory = {
        bytes,
        {bench_buffer(bench, bytes), bench_buffer(bench, bytes)},
        {g_malloc(bytes), MAKE(clEnqueueMapBuffer, queue, pinned, CL_TRUE,
                               CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL)}};
    for (int i = 0; i < 2; i++) memset(memory.host[i], 1, bytes); /* untouched pages are all one */
    bool goes_on = false;
    for (struct transfer *transfer = transfers; transfer->key; transfer++) {
        if (transfer->is_done) continue;
        uint64_t least_ns = UINT64_MAX, end_ns = now_ns() + LONG_ENOUGH_NS;
        for (int i = 0; i < LEAST_TRIES || now_ns() < end_ns; i++) {
            struct times times = time_transfers(queue, transfer, &memory);
            note_rate(figures, transfer->key, bytes, times.host_ns);
            note_rate(json_object_get(figures, "by_stamps"), transfer->key, bytes, times.device_ns);
            least_ns = MIN(least_ns, times.host_ns);
        }
        transfer->is_done = least_ns >= LONG_ENOUGH_NS;
        goes_on |= !transfer->is_done;
    }
    CALL(clEnqueueUnmapMemObject, queue, pinned, memory.host[true], 0, NULL, NULL);
    CALL(clFinish, queue);
    CALL(clReleaseMemObject, pinned);
    for (int i = 0; i < 2; i++) CALL(clReleaseMemObject, memory.buffers[i]);
    g_free(memory.host[false]);
    return goes_on;
}

void measure_transfers(const struct bench *bench, json_t *figures) {
    cl_command_queue queue =
        MAKE(clCreateCommandQueue, bench->context, bench->device, CL_QUEUE_PROFILING_ENABLE);
    struct transfer transfers[] = {
        {"write_rate", .op = OP_WRITE}, {"write_rate", .op = OP_WRITE, .is_pinned = true},
        {"read_rate", .op = OP_READ},   {"read_rate", .op = OP_READ, .is_pinned = true},
        {"copy_rate", .op = OP_COPY},   {0}};
    cl_ulong most_bytes = 0;
    CALL(clGetDeviceInfo, bench->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most_bytes,
         &most_bytes, NULL);
    for (size_t bytes = SMALLEST_BYTES; bytes <= MIN(LARGEST_BYTES, most_bytes / 4); bytes *= 4)
        if (!try_size(bench, queue, bytes, transfers, figures)) break;
}
