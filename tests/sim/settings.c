/* Reads the SIM_* settings. A wrong one is a mistake in a test, and stops the process. */
#include "tests/sim/sim.h"

struct settings settings;

static double number(const char *name, double otherwise) {
    const char *text = getenv(name);
    if (!text) return otherwise;
    char *end;
    double value = strtod(text, &end);
    if (end != text && !*end) return value;
    fprintf(stderr, "sim: %s=%s is not a number\n", name, text);
    abort();
}

static uint64_t whole(const char *name, uint64_t otherwise) {
    return (uint64_t)number(name, (double)otherwise);
}

static cl_version version(const char *name, const char *otherwise) {
    const char *text = getenv(name) ?: otherwise;
    unsigned major, minor, patch;
    if (sscanf(text, "%u.%u.%u", &major, &minor, &patch) == 3)
        return CL_MAKE_VERSION(major, minor, patch);
    fprintf(stderr, "sim: %s=%s is not a version\n", name, text);
    abort();
}

/* The index in `words` of the word that starts the text; 0 for no text. */
static int choice(const char *text, const char *const *words) {
    if (!text) return 0;
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz");
    for (int i = 0; words[i]; i++)
        if (strlen(words[i]) == length && !strncmp(text, words[i], length)) return i;
    fprintf(stderr, "sim: unknown choice %s\n", text);
    abort();
}

#define CHOICE(text, ...) choice(text, (const char *const[]){__VA_ARGS__, NULL})

enum fault fault_named(const char *text) {
    return CHOICE(text, "none", "backwards", "zero", "missing", "unfilled", "huge", "fail",
                  "refuse", "hang", "late");
}

const char *setting_for(const char *setting, const char *name) {
    for (const char *item = getenv(setting); item && *item; item += *item == ',') {
        size_t length = strcspn(item, ",=");
        bool named = item[length] == '=';
        if (!name && !named) return item;
        if (name && named && strlen(name) == length && !strncmp(item, name, length))
            return item + length + 1;
        item += strcspn(item, ",");
    }
    return NULL;
}

/* The file grows by a byte in each run, so that repeated runs differ and a test still repeats. */
static uint64_t run_number(void) {
    const char *path = getenv("SIM_RUN_COUNTER");
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (!file) return 0;
    fputc('.', file);
    long size = ftell(file);
    fclose(file);
    return (uint64_t)size;
}

void settings_read(void) {
    static const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU,
                                           CL_DEVICE_TYPE_ACCELERATOR};
    settings = (struct settings){
        .mode = CHOICE(getenv("SIM_MODE"), "real", "virtual", "lazy", "fast"),
        .transfer_ns = whole("SIM_TRANSFER_NS", 1000),
        .latency_ns = whole("SIM_LATENCY_NS", 0),
        .build_ns = whole("SIM_BUILD_NS", 0),
        .release_ns = whole("SIM_RELEASE_NS", 0),
        .launch_cost_ns = whole("SIM_LAUNCH_COST_NS", 0),
        .event_cost_ns = whole("SIM_EVENT_COST_NS", 0),
        .clock_offset_ns = (uint64_t)(int64_t)number("SIM_CLOCK_OFFSET_NS", 1e12),
        .fault_every = whole("SIM_FAULT_EVERY", 1),
        .seed = whole("SIM_SEED", 1) + (run_number() << 32),
        .bytes_per_ns = number("SIM_BYTES_PER_NS", 1),
        .slowdown = number("SIM_SLOWDOWN", 1),
        .drift = number("SIM_CLOCK_DRIFT_PPM", 0) / 1e6,
        .run_noise = number("SIM_RUN_NOISE", 0) / 100,
        .launch_noise = number("SIM_LAUNCH_NOISE", 0) / 100,
        .platforms = whole("SIM_PLATFORMS", 1),
        .devices = whole("SIM_DEVICES", 1),
        .device_type = types[CHOICE(getenv("SIM_DEVICE_TYPE"), "gpu", "cpu", "accelerator")],
        .needs_flush = whole("SIM_NEEDS_FLUSH", 0),
        .callbacks_in_wait = CHOICE(getenv("SIM_CALLBACKS"), "thread", "wait"),
        .builds_on_thread = CHOICE(getenv("SIM_BUILDS"), "caller", "thread"),
        .fresh_handles = whole("SIM_FRESH_HANDLES", 0),
        .status_flushes = whole("SIM_STATUS_FLUSHES", 0),
        .release_blocks = CHOICE(getenv("SIM_RELEASE_BLOCKS"), "never", "queue", "any"),
        .profiling_cost_ns = whole("SIM_PROFILING_COST_NS", 0),
        .profiling_gap_ns = whole("SIM_PROFILING_GAP_NS", 0),
        .command_buffer_version = version("SIM_COMMAND_BUFFER", "0.9.0"),
        .mutable_dispatch_version = version("SIM_MUTABLE_DISPATCH", "0.9.5"),
        .unified_svm_version = version("SIM_UNIFIED_SVM", "0.9.0"),
        .stats_path = getenv("SIM_STATS"),
        .stamps = CHOICE(getenv("SIM_STAMPS"), "true", "dummy", "markers", "buffers", "float"),
        .execution_offset_ns = (uint64_t)(int64_t)number("SIM_EXECUTION_OFFSET_NS", 0),
        .execution_drift = number("SIM_EXECUTION_DRIFT_PPM", 0) / 1e6,
        .suspend_ns = whole("SIM_SUSPEND_NS", 0),
        .wrap_ns = whole("SIM_WRAP_NS", 0),
        .tick_ns = number("SIM_TICK_NS", 0),
        .step_ns = number("SIM_STEP_NS", 0),
    };
    settings.first_ns = clock_device_ns();
    settings.odd_stamps = settings.stamps || settings.execution_offset_ns || settings.wrap_ns ||
                          settings.execution_drift != 0 || settings.tick_ns != 0 ||
                          settings.step_ns != 0;
    if (settings.platforms > MAX_PLATFORMS) settings.platforms = MAX_PLATFORMS;
    if (settings.devices > MAX_DEVICES) settings.devices = MAX_DEVICES;
}
