/* Smooths 40 frames of noise, slowly. docs/walkthrough.md makes it fast. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 512, PIXELS = SIDE * SIDE, FRAMES = 40 };

static const char *source =
    "kernel void blur(global const float *in, global float *out) {\n"
    "    int y = get_global_id(0), x = get_global_id(1), side = get_global_size(0);\n"
    "    float sum = 0;\n"
    "    for (int dy = -1; dy <= 1; dy++)\n"
    "        for (int dx = -1; dx <= 1; dx++)\n"
    "            sum += in[clamp(y + dy, 0, side - 1) * side + clamp(x + dx, 0, side - 1)];\n"
    "    out[y * side + x] = sum / 9;\n"
    "}\n";

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static float noise[PIXELS], result[PIXELS];

static void check(cl_int status) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "smooth: OpenCL error %d\n", status);
    exit(1);
}

static cl_kernel build_blur(void) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "blur", &status);
    check(status);
    check(clReleaseProgram(program));
    return kernel;
}

static void upload(cl_mem image) {
    for (size_t row = 0; row < PIXELS; row += SIDE)
        check(clEnqueueWriteBuffer(queue, image, CL_TRUE, row * 4, sizeof(float[SIDE]), noise + row,
                                   0, NULL, NULL));
}

static void blur(cl_kernel kernel, cl_mem in, cl_mem out) {
    size_t size[] = {SIDE, SIDE};
    check(clSetKernelArg(kernel, 0, sizeof in, &in));
    check(clSetKernelArg(kernel, 1, sizeof out, &out));
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL));
}

int main(void) {
    cl_platform_id platform;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem image = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof noise, NULL, NULL);
    cl_mem smooth = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof noise, NULL, NULL);
    for (int i = 0; i < PIXELS; i++) noise[i] = (float)(i * 2654435761U >> 24);

    for (int frame = 0; frame < FRAMES; frame++) {
        cl_kernel kernel = build_blur();
        upload(image);
        blur(kernel, image, smooth);
        check(clEnqueueReadBuffer(queue, smooth, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
        check(clReleaseKernel(kernel));
    }

    printf("The middle pixel is %.2f\n", result[PIXELS / 2 + SIDE / 2]);
    check(clReleaseMemObject(image));
    check(clReleaseMemObject(smooth));
    check(clReleaseCommandQueue(queue));
    check(clReleaseContext(context));
    return 0;
}
