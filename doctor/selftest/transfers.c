/* The best rate of each kind of transfer at any size, by the host's clock. */
#include "analyzer/base/units.h"
#include "analyzer/json/values.h"
#include "doctor/selftest/tasks.h"

enum {
    SMALLEST_BYTES = 1 << 18,
    LARGEST_BYTES = 1 << 26,
    TRANSFERS = 4, /* before a clFinish, which hides their latency */
    TRIES = 3,
    LONG_ENOUGH_NS = 10000000, /* after a try that takes so long, no larger size is tried */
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

static uint64_t time_transfers(cl_command_queue queue, const struct transfer *transfer,
                               const struct memory *memory) {
    cl_mem buffer = memory->buffers[0];
    void *host = memory->host[transfer->is_pinned];
    size_t bytes = memory->bytes;
    uint64_t start_ns = now_ns();
    for (int i = 0; i < TRANSFERS; i++) {
        if (transfer->op == OP_WRITE)
            CALL(clEnqueueWriteBuffer, queue, buffer, CL_FALSE, 0, bytes, host, 0, NULL, NULL);
        else if (transfer->op == OP_READ)
            CALL(clEnqueueReadBuffer, queue, buffer, CL_FALSE, 0, bytes, host, 0, NULL, NULL);
        else
            CALL(clEnqueueCopyBuffer, queue, buffer, memory->buffers[1], 0, 0, bytes, 0, NULL,
                 NULL);
    }
    CALL(clFinish, queue);
    return MAX(now_ns() - start_ns, 1);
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
        uint64_t least_ns = UINT64_MAX;
        for (int i = 0; i < TRIES; i++) {
            uint64_t time_ns = time_transfers(queue, transfer, &memory);
            least_ns = MIN(least_ns, time_ns);
        }
        uint64_t rate = UINT64_C(1000000000) * TRANSFERS * bytes / least_ns;
        set_number(figures, transfer->key, MAX(rate, get_number(figures, transfer->key)));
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
    cl_command_queue queue = MAKE(clCreateCommandQueue, bench->context, bench->device, 0);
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
