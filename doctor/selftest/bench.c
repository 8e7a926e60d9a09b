#include "doctor/selftest/bench.h"

#include <stdio.h>

void require(cl_int status, const char *action) {
    GError *error = NULL;
    if (succeeds(status, action, &error)) return;
    fprintf(stderr, "%s\n", error->message);
    exit(EXIT_FAILURE);
}

cl_mem bench_buffer(const struct bench *bench, size_t bytes) {
    return MAKE(clCreateBuffer, bench->context, CL_MEM_READ_WRITE, bytes, NULL);
}

cl_kernel bench_kernel(const struct bench *bench, const char *source, cl_mem buffer) {
    cl_program program = MAKE(clCreateProgramWithSource, bench->context, 1, &source, NULL);
    cl_kernel kernel;
    CALL(clBuildProgram, program, 1, &bench->device, "", NULL, NULL);
    CALL(clCreateKernelsInProgram, program, 1, &kernel, NULL);
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &buffer);
    return kernel;
}

uint64_t bench_duration_ns(cl_event event) {
    cl_ulong ns[2] = {0};
    for (cl_uint i = 0; i < 2; i++)
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START + i, sizeof *ns, &ns[i], NULL);
    CALL(clReleaseEvent, event);
    return ns[1] - ns[0];
}
