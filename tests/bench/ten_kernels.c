/* Ten kernels of about 0.1 to 5 ms on a CPU: the even ones bound by arithmetic, the odd ones by
 * memory. `ten_kernels N` gives the Nth a tenth more work, by an edit of its source. */
#include "common.h"

enum { KERNELS = 10, STEPS = 10, COMPUTE_ITEMS = 4096 };

static const int rounds[] = {60, 120, 250, 500, 1100};
static const size_t floats[] = {3 << 16, 1 << 19, 1 << 20, 1 << 21, 1 << 22};

static char *source_with(int slower) {
    char *source = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&source, &size);
    for (int k = 0; k < KERNELS; k++) {
        int tenths = k == slower ? 11 : 10;
        fprintf(text, "kernel void k%d(global float *x, global const float *y) {\n", k);
        if (k % 2)
            fprintf(text,
                    "    for (size_t i = get_global_id(0) * %d, end = i + %d; i < end; i++)\n"
                    "        vstore4(vload4(i, y) * 2 + 1, i, x);\n}\n",
                    tenths * 8, tenths * 8);
        else
            fprintf(text,
                    "    float value = y[get_global_id(0)];\n"
                    "    for (int i = 0; i < %d; i++) value = value * 0.5f + 1;\n"
                    "    x[get_global_id(0)] = value;\n}\n",
                    rounds[k / 2] * tenths / 10);
    }
    fclose(text);
    return source;
}

int main(int argc, char **argv) {
    char *source = source_with(argc > 1 ? atoi(argv[1]) : -1);
    struct setup cl = setup_open(source);
    free(source);
    cl_kernel kernels[KERNELS];
    cl_mem buffers[KERNELS][2];
    for (int k = 0; k < KERNELS; k++) {
        char name[8];
        snprintf(name, sizeof name, "k%d", k);
        kernels[k] = setup_kernel(&cl, name);
        size_t bytes = sizeof(float) * (k % 2 ? floats[k / 2] * 11 / 10 + 1 : COMPUTE_ITEMS);
        for (int i = 0; i < 2; i++) {
            buffers[k][i] = setup_buffer(&cl, bytes);
            CHECK(clEnqueueFillBuffer(cl.queue, buffers[k][i], &(float){1}, sizeof(float), 0, bytes,
                                      0, NULL, NULL));
            CHECK(clSetKernelArg(kernels[k], i, sizeof(cl_mem), &buffers[k][i]));
        }
    }
    for (int step = 0; step < STEPS; step++) {
        for (int k = 0; k < KERNELS; k++)
            LAUNCH(cl.queue, kernels[k], k % 2 ? floats[k / 2] / 320 / 8 * 8 : COMPUTE_ITEMS, NULL);
        CHECK(clFinish(cl.queue));
    }
    for (int k = 0; k < KERNELS; k++) {
        for (int i = 0; i < 2; i++) CHECK(clReleaseMemObject(buffers[k][i]));
        CHECK(clReleaseKernel(kernels[k]));
    }
    setup_close(&cl);
    return 0;
}
