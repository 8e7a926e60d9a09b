#include "replay/orders.h"

#include "analyzer/base/each.h"
#include "analyzer/model/model.h"
#include "replay/outputs.h"
#include "replay/programs.h"

static struct replay_device device;
static struct stage stage, rival_stage;
static cl_kernel *kernels; /* by build */
static GArray *outputs;
static const char **expected; /* by memory */

static bool conclude(struct answer *answer, enum outcome outcome, const char *message) {
    if (!message) return false;
    answer->outcome = outcome;
    g_strlcpy(answer->message, message, sizeof answer->message);
    return true;
}

static bool build(const struct job *job, guint index, GError **error) {
    const struct build *builds = (const struct build *)job->builds->data;
    bool is_original = builds[index].source == builds[0].source &&
                       builds[index].options == builds[0].options && !builds[index].folder;
    if (!kernels[index] && is_original && !job->rival) kernels[index] = kernels[0];
    const struct capture *capture = index && job->rival ? job->rival : &job->capture;
    return kernels[index] ||
           (kernels[index] = program_kernel(&device, capture, &builds[index], error));
}

static struct group local_for(const struct capture *capture, const struct order *order) {
    if (order->has_local) return order->local;
    struct group required = {0};
    clGetKernelWorkGroupInfo(kernels[order->build], device.id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                             sizeof required.sizes, required.sizes, NULL);
    for (cl_uint i = capture->dimensions; i < 3; i++) required.sizes[i] = 0;
    return required.sizes[0] ? required : capture->local;
}

static bool run(const struct order *order, struct answer *answer, GError **error) {
    struct stage *own = order->build && rival_stage.capture ? &rival_stage : &stage;
    answer->local = local_for(own->capture, order);
    return stage_launch(own, kernels[order->build], answer->local, order->kind != ORDER_TIME,
                        &answer->time_ns, error) &&
           (order->kind == ORDER_TIME || stage_read(own, error));
}

/* By memory, and NULL-ended. */
static char **copy_found(void) {
    char **copies = g_new0(char *, stage.capture->memories->len + 1);
    for (guint i = 0; i < stage.capture->memories->len; i++)
        copies[i] = g_memdup2(stage.objects[i].found, capture_memory(stage.capture, i)->bytes);
    return copies;
}

static bool open_all(const struct job *job, const struct order *order, struct answer *answer,
                     GError **error) {
    const struct capture *capture = &job->capture;
    kernels = g_new0(cl_kernel, job->builds->len);
    if (!device_open(&device, job->request.device, capture, error) ||
        (job->is_cold && !device_start_evicting(&device, error)))
        return false;
    answer->device = device.facts;
    if (!build(job, 0, error) ||
        !(outputs = outputs_choose(&job->request, capture, kernels[0], error)) ||
        !stage_open(&stage, &device, capture, NULL, error) || !run(order, answer, error))
        return false;
    answer->device.lacks_stamps = stage.lacks_stamps;
    expected = capture->lacks_outputs ? (const char **)copy_found()
                                      : g_new0(const char *, capture->memories->len);
    for (guint i = 0; !capture->lacks_outputs && i < capture->memories->len; i++)
        expected[i] = capture_memory(capture, i)->after;
    return !job->rival ||
           (build(job, 1, error) && stage_open(&rival_stage, &device, job->rival, &stage, error) &&
            run(&(struct order){.build = 1}, answer, error));
}

static const char *overrun(void) {
    FOR_EACH_IN (const struct output, output, outputs)
        if (stage_is_overrun(&stage, output->argument->memory))
            return intern_printf("it writes past the end of %s.", output->title);
    return NULL;
}

/* That a kernel differs from itself explains any other difference, and so comes first. */
static void check(const struct job *job, const struct order *order, struct answer *answer,
                  GError **error) {
    double tolerance = job->request.tolerance;
    char **first = NULL;
    for (unsigned i = 0; i < order->launches && run(order, answer, error); i++) {
        if (conclude(answer, OUTCOME_OVERRUNS, overrun()) ||
            (first &&
             conclude(answer, OUTCOME_VARIES,
                      outputs_difference(outputs, &stage, (const char **)first, tolerance))))
            break;
        conclude(answer, OUTCOME_DIFFERS, outputs_difference(outputs, &stage, expected, tolerance));
        if (!first && order->launches > 1) first = copy_found();
    }
    for (char **copy = first; copy && *copy; copy++) g_free(*copy);
    g_free(first);
}

void order_carry_out(const struct job *job, const struct order *order, struct answer *answer) {
    g_autoptr(GError) error = NULL;
    answer->outcome = OUTCOME_GOOD;
    switch (order->kind) {
    case ORDER_OPEN: open_all(job, order, answer, &error); break;
    case ORDER_BUILD: build(job, order->build, &error); break;
    case ORDER_CHECK: check(job, order, answer, &error); break;
    case ORDER_TIME: run(order, answer, &error); break;
    }
    if (error) conclude(answer, OUTCOME_REFUSED, error->message);
}
