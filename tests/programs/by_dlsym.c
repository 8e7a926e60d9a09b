/* Launches 10 ticks through dlopen and dlsym, as hashcat does. Not linked to OpenCL. With
 * -DAT_LOAD it is a library that does so from its constructor. With -DNO_WAIT it leaves them
 * pending. */
#include "common.h"

#include <dlfcn.h>

#define CL(function) ((__typeof__(function) *)dlsym(library, #function))

#ifdef AT_LOAD
__attribute__((constructor))
#endif
static int
run(int argc, char **argv) {
    void *library = dlopen(argc > 1 ? argv[1] : "libOpenCL.so.1", RTLD_NOW);
    const char *source = TICK_SOURCE;
    cl_platform_id platform;
    cl_device_id device;
    size_t items = 1;
    REQUIRE(library);
    CHECK(CL(clGetPlatformIDs)(1, &platform, NULL));
    CHECK(CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_program program = CL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    CHECK(CL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = CL(clCreateKernel)(program, "tick", NULL);
    __typeof__(clEnqueueNDRangeKernel) *launch = CL(clEnqueueNDRangeKernel);
    for (int i = 0; i < 10; i++)
        CHECK(launch(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL)); /* @launch */
#ifndef NO_WAIT
    CHECK(CL(clFinish)(queue));
#endif
    return dlclose(library);
}

#ifndef AT_LOAD
int main(int argc, char **argv) {
    return run(argc, argv);
}
#endif
