#include "probe/perf.h"

#include "probe/probe.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    MAX_BUFFER_BYTES = 512 << 10, /* what the kernel lets a user lock for each core */
    MIN_BUFFER_BYTES = 128 << 10,
    REGISTERS = 1 << 6 | 1 << 7 | 1 << 8, /* PERF_REG_X86_BP, _SP and _IP */
};

/* The stack follows, and then the number of its bytes that could be copied. */
struct sample {
    struct perf_event_header header;
    uint64_t time_ns, abi, bp, sp, pc, room;
};

struct loss {
    struct perf_event_header header;
    uint64_t id, count;
};

static int open_event(pid_t tid, uint32_t period_ns, bool exclude_kernel) {
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_ns,
        .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = REGISTERS,
        .sample_stack_user = SNAPSHOT_BYTES,
        .exclude_kernel = exclude_kernel,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
        /* Nobody waits for it, and each wake-up costs the thread an interrupt. */
        .watermark = true,
        .wakeup_watermark = MAX_BUFFER_BYTES};
    return (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Past the user's allowance, a buffer is pinned under the same limit as the program's own memory
 * for RDMA. So buffers shrink as they near half of that limit, and end there. */
static size_t largest_buffer(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    uint64_t pinned = probe_own_status("\nVmPin:") * 1024;
    size_t size = MAX_BUFFER_BYTES;
    while (pinned && (pinned + size) * (size / MIN_BUFFER_BYTES) > limit.rlim_cur / 2) size /= 2;
    return size;
}

int perf_open(struct perf *perf, pid_t tid, uint32_t period_ns) {
    size_t size = largest_buffer();
    if (size < MIN_BUFFER_BYTES) return -ENOMEM;
    int fd = open_event(tid, period_ns, false);
    bool misses_kernel = fd < 0; /* that takes privilege */
    if (misses_kernel && (fd = open_event(tid, period_ns, true)) < 0) return -errno;
    for (; !perf->page && size >= MIN_BUFFER_BYTES; size /= 2) {
        void *page = mmap(NULL, PAGE_BYTES + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (page != MAP_FAILED) *perf = (struct perf){page, size, misses_kernel};
    }
    close(fd);
    return perf->page ? 0 : -ENOMEM;
}

void perf_close(struct perf *perf) {
    if (perf->page) munmap(perf->page, PAGE_BYTES + perf->size);
    *perf = (struct perf){0};
}

static void copy_out(const struct perf *perf, uint64_t position, void *out, size_t size) {
    const char *buffer = (const char *)perf->page + PAGE_BYTES;
    size_t offset = position % perf->size, first = MIN(size, perf->size - offset);
    memcpy(mempcpy(out, buffer + offset, first), buffer, size - first);
}

static void take_sample(const struct perf *perf, uint64_t position, pid_t tid, sighting_sink *sink,
                        void *context) {
    static uint8_t stack[SNAPSHOT_BYTES]; /* a process has one thread that samples */
    struct sample sample;
    uint64_t size;
    copy_out(perf, position, &sample, sizeof sample);
    if (sample.abi != PERF_SAMPLE_REGS_ABI_64 || sample.room != SNAPSHOT_BYTES) return;
    copy_out(perf, position + sizeof sample + SNAPSHOT_BYTES, &size, sizeof size);
    bool in_kernel = (sample.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    struct sighting seen = {.tid = tid,
                            .kind = in_kernel ? SEEN_IN_KERNEL : SEEN_RUNNING,
                            .time_ns = sample.time_ns,
                            .pc = sample.pc,
                            .sp = sample.sp,
                            .bp = sample.bp,
                            .stack_size = (uint32_t)MIN(size, SNAPSHOT_BYTES)};
    copy_out(perf, position + sizeof sample, stack, seen.stack_size);
    sink(context, &seen, stack);
}

uint32_t perf_drain(struct perf *perf, pid_t tid, sighting_sink *sink, void *context) {
    if (!perf->page) return 0;
    uint64_t lost = 0, position = perf->page->data_tail;
    /* Sees the records whole, and below gives their room back. Both pair with the kernel. */
    uint64_t head = __atomic_load_n(&perf->page->data_head, __ATOMIC_ACQUIRE);
    for (struct loss record; position < head; position += record.header.size) {
        copy_out(perf, position, &record, sizeof record);
        if (record.header.type == PERF_RECORD_SAMPLE)
            take_sample(perf, position, tid, sink, context);
        if (record.header.type == PERF_RECORD_LOST) lost += record.count;
    }
    __atomic_store_n(&perf->page->data_tail, position, __ATOMIC_RELEASE);
    return (uint32_t)lost;
}
