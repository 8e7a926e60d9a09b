#include "replay/outputs.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/base/units.h"
#include "analyzer/model/model.h"

#include <math.h>

static char *argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name) {
    char text[1024] = "";
    clGetKernelArgInfo(kernel, index, name, sizeof text - 1, text, NULL);
    return g_strdup(text);
}

/* The driver gives a typedef's own name. One that is declared in several ways stays unknown. */
static struct element element_of_typedef(const struct capture *capture, const char *type) {
    g_autofree char *name = g_regex_escape_string(type, (int)strcspn(type, " *"));
    g_autoptr(GRegex) regex =
        g_regex_new(intern_printf("\\btypedef\\s+(\\w+)\\s+%s\\s*;", name), G_REGEX_RAW, 0, NULL);
    const char *meaning = NULL;
    FOR_EACH_IN (const struct file, file, capture->files) {
        if (!regex || !g_str_has_prefix(file->name, "kernel.")) continue;
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match_full(regex, file->bytes, (gssize)file->size, 0, 0, &match, NULL);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *word = g_match_info_fetch(match, 1);
            meaning = !meaning || strcmp(meaning, word) == 0 ? g_intern_string(word) : "";
        }
    }
    return element_of_type(meaning ?: "");
}

static bool take_choice(GArray *outputs, const GPtrArray *names, const struct capture *capture,
                        const char *word, GError **error) {
    g_auto(GStrv) parts = g_strsplit(*word ? word : " ", ":", 2);
    const char *name = g_strstrip(parts[0]);
    g_autoptr(GString) all = g_string_new("");
    FOR_EACH_IN (struct output, output, outputs) {
        ptrdiff_t index = output->argument - capture_argument(capture, 0);
        g_string_append_printf(all, "%s%s", all->len ? ", " : "", output->title);
        if (!*name || (strcmp(name, names->pdata[index]) != 0 &&
                       strcmp(name, intern_printf("%td", index)) != 0))
            continue;
        output->counts = true;
        g_autofree char *type = g_strstrip(g_ascii_strdown(parts[1] ?: "", -1));
        if (parts[1]) output->element = element_of_type(type);
        return !parts[1] || output->element.name ||
               fail(error, "--output: '%s' is not a type such as float or int", parts[1]);
    }
    return fail(error, "--output: '%s' is not among those that are memory: %s", name,
                all->len ? all->str : "none");
}

GArray *outputs_choose(const struct request *request, const struct capture *capture,
                       cl_kernel kernel, GError **error) {
    g_autoptr(GArray) outputs = g_array_new(false, false, sizeof(struct output));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < capture->arguments->len; i++) {
        const struct argument *argument = capture_argument(capture, i);
        char *name = argument_info(kernel, i, CL_KERNEL_ARG_NAME);
        g_ptr_array_add(names, name);
        if (argument->kind != ARGUMENT_MEMORY) continue;
        const struct memory *memory = capture_memory(capture, argument->memory);
        g_autofree char *type = argument_info(kernel, i, CL_KERNEL_ARG_TYPE_NAME);
        struct output output = {*name ? intern_printf("argument %u (%s)", i, name)
                                      : intern_printf("argument %u", i),
                                argument, element_of_type(type), !request->outputs};
        if (memory->kind == MEMORY_IMAGE)
            output.element = element_of_channel(memory->format.image_channel_data_type);
        else if (*type && !output.element.name)
            output.element = element_of_typedef(capture, type);
        g_array_append_val(outputs, output);
    }
    for (char **word = request->outputs; word && *word; word++) {
        g_auto(GStrv) choices = g_strsplit(**word ? *word : " ", ",", -1);
        for (char **choice = choices; *choice; choice++)
            if (!take_choice(outputs, names, capture, *choice, error)) return NULL;
    }
    return g_steal_pointer(&outputs);
}

static const char *remedy(const struct output *output, const struct capture *capture,
                          double largest) {
    if (!output->element.name)
        return intern_printf(" Its type is not known: a tolerance needs, say, --output %td:float.",
                             output->argument - capture_argument(capture, 0));
    if (largest > 0.1) return "";
    double unit = pow(10, floor(log10(fmax(largest, 1e-16))));
    return intern_printf(" That is within --tolerance %g.", (floor(largest / unit) + 1) * unit);
}

const char *outputs_difference(const GArray *outputs, const struct stage *stage,
                               const char *const *expected, double tolerance) {
    FOR_EACH_IN (const struct output, output, outputs) {
        if (!output->counts) continue;
        const struct argument *argument = output->argument;
        struct element element = output->element;
        /* A kernel can also write before an address. */
        size_t step = element.bytes * (element.is_triple ? 4 : 1);
        size_t before = capture_memory(stage->capture, argument->memory)->kind == MEMORY_SVM
                            ? argument->offset / step * step
                            : 0;
        const char *right = expected[argument->memory] + argument->offset - before;
        const char *found = stage->objects[argument->memory].found + argument->offset - before;
        size_t count = (before + argument->bytes) / element.bytes;
        struct difference difference = elements_compare(element, right, found, count, tolerance);
        if (difference.count)
            return intern_printf("%s differs in %s of %s %ss, first at [%td]: %s in place of %s.%s",
                                 output->title, COUNT(difference.count), COUNT(count),
                                 element.name ?: "byte",
                                 (ptrdiff_t)(difference.first - before / element.bytes),
                                 element_text(element, found, difference.first),
                                 element_text(element, right, difference.first),
                                 remedy(output, stage->capture, difference.largest));
    }
    return NULL;
}
