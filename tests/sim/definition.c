/* Finds the kernels in a source, and decides how long each launch takes. */
#include "tests/sim/sim.h"

#include <ctype.h>
#include <math.h>

struct definition *all_definitions;

static bool in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* The name after the next "kernel ... void", or NULL. */
static const char *next_kernel(const char *source, const char *from) {
    for (const char *at = from; (at = strstr(at, "kernel")); at++) {
        bool starts = at == source || !isalnum((unsigned char)at[-1]);
        if (!starts || !isspace((unsigned char)at[strlen("kernel")])) continue;
        const char *type = strstr(at, "void");
        if (!type || type > at + strcspn(at, ";{/")) continue;
        const char *name = type + strlen("void");
        return name + strspn(name, " \t\r\n");
    }
    return NULL;
}

static const char *after(const char *text, const char *key) {
    const char *found = strstr(text, key);
    return found ? found + strlen(key) : NULL;
}

/* The setting for this kernel, else the source's value, else the setting for all kernels. */
static const char *property(const char *setting, const char *name, const char *in_source) {
    const char *own = setting_for(setting, name);
    if (own) return own;
    return in_source ? in_source : setting_for(setting, NULL);
}

static uint64_t whole(const char *text) {
    return text ? (uint64_t)strtod(text, NULL) : 0;
}

/* SplitMix64: the n-th number of a seed's sequence needs no state, so threads share none. */
static double uniform(uint64_t seed, uint64_t n) {
    uint64_t z = seed + (n + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return ((double)((z ^ (z >> 31)) >> 11) + 0.5) * 0x1p-53;
}

/* Log-normal, with a mean of 1. */
static double noise(uint64_t seed, uint64_t n, double deviation) {
    if (deviation == 0) return 1;
    double normal = sqrt(-2 * log(uniform(seed, 2 * n))) * cos(2 * M_PI * uniform(seed, 2 * n + 1));
    return exp(deviation * normal - deviation * deviation / 2);
}

static void parse_arguments(struct definition *kernel, const char *text) {
    kernel->duration_argument = -1;
    const char *at = after(text, "(");
    if (!at || at[strspn(at, " \t\r\n")] == ')' || !strncmp(at, "void)", strlen("void)"))) return;
    kernel->argument_count = 1;
    for (int depth = 1; *at && depth; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at == ',' && depth == 1) kernel->argument_count++;
        if (!strncmp(at, "sim_ns", strlen("sim_ns")))
            kernel->duration_argument = (int)kernel->argument_count - 1;
    }
}

static void parse_pattern(struct definition *kernel, const char *text) {
    char *end;
    do {
        kernel->pattern_ns[kernel->pattern_length++] = (uint64_t)strtod(text, &end);
        text = end + 1;
    } while (*end == '/' && kernel->pattern_length < MAX_PATTERN);
}

/* `text` runs from the kernel's name to the next kernel. */
static struct definition *parse_kernel(const char *text, const char *options) {
    struct definition *kernel = allocate(sizeof *kernel);
    char *name = kernel->name = allocate(strcspn(text, "(") + 1);
    kernel->seed = (uint64_t)(uniform(settings.seed, 0) * 0x1p63);
    for (size_t i = 0; in_name(text[i]); i++) {
        name[i] = text[i];
        kernel->seed = kernel->seed * 31 + text[i];
    }
    parse_arguments(kernel, text);
    const char *option = after(options, "SIM_NS=");
    const char *pattern = property("SIM_KERNEL_NS", name, option ? option : after(text, "sim_ns="));
    parse_pattern(kernel, pattern ? pattern : "1000");
    kernel->item_ns = whole(property("SIM_ITEM_NS", name, after(text, "sim_item_ns=")));
    kernel->stall_ns = whole(property("SIM_STALL_NS", name, after(text, "sim_stall_ns=")));
    kernel->fault = fault_named(property("SIM_FAULT", name, after(text, "sim_fault=")));
    kernel->local_bytes = whole(after(text, "sim_local="));
    kernel->private_bytes = whole(after(text, "sim_private="));
    kernel->run_factor = settings.slowdown * noise(kernel->seed, 0, settings.run_noise);
    kernel->varies = kernel->pattern_length > 1 || kernel->fault || settings.launch_noise > 0;
    kernel->is_constant =
        !kernel->varies && kernel->duration_argument < 0 && !kernel->item_ns && !kernel->stall_ns;
    kernel->constant = (struct command){
        .type = CL_COMMAND_NDRANGE_KERNEL,
        .duration_ns = (uint64_t)((double)kernel->pattern_ns[0] * kernel->run_factor + 0.5),
        .kernel = kernel};
    return kernel;
}

struct definition *definitions_parse(const char *source, const char *options) {
    struct definition *first = NULL, **last = &first;
    for (const char *name = next_kernel(source, source), *next; name; name = next) {
        next = next_kernel(source, name);
        size_t length = next ? (size_t)(next - name) : strlen(name);
        char *text = memcpy(allocate(length + 1), name, length);
        struct definition *kernel = *last = parse_kernel(text, options);
        last = &kernel->next_in_program;
        free(text);
        lock(&objects_lock);
        kernel->next_in_process = all_definitions;
        all_definitions = kernel;
        unlock(&objects_lock);
    }
    return first;
}

/* Like PoCL, the driver prepares a kernel once for each work size. */
static bool is_new_size(struct definition *kernel, size_t items) {
    lock(&objects_lock);
    size_t *size = kernel->stalled_sizes, *end = size + MAX_STALLED_SIZES;
    while (size < end && *size && *size != items) size++;
    bool is_new = size < end && !*size;
    if (is_new) *size = items;
    unlock(&objects_lock);
    return is_new;
}

void definition_launch(cl_kernel kernel, size_t items, struct command *command) {
    struct definition *definition = kernel->definition;
    uint64_t ns = definition->pattern_ns[0];
    double factor = definition->run_factor;
    *command = definition->constant;
    if (definition->varies) {
        uint64_t turn = definition->turn++;
        ns = definition->pattern_ns[turn % definition->pattern_length];
        factor *= noise(definition->seed, turn + 1, settings.launch_noise);
        if ((turn + 1) % settings.fault_every == 0) command->fault = definition->fault;
    }
    if (definition->duration_argument >= 0) ns = kernel->argument_ns;
    command->duration_ns = (uint64_t)((double)(ns + items * definition->item_ns) * factor + 0.5);
    if (definition->stall_ns && is_new_size(definition, items))
        command->stall_ns = definition->stall_ns;
}
