/* A libOpenCL with the rules of Khronos's loader since v2026.05.29: it starts a layer by
 * clInitLayerWithProperties alone, and ends it in its destructor, after which the driver is gone.
 * It has one driver and one layer. LAYER_PROPERTY in the environment is passed as a property. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>

enum { SLOTS = sizeof(cl_icd_dispatch) / sizeof(void *) };

static const cl_icd_dispatch *driver;
static cl_icd_dispatch target;
static void *const *layer_table;
static void *layer;

static cl_int get_stamp(cl_event event, cl_uint name, size_t capacity, void *value, size_t *size) {
    if (!driver) abort();
    return driver->clGetEventProfilingInfo(event, name, capacity, value, size);
}

static void start(void) {
    void *library = dlopen(getenv("OCL_ICD_VENDORS"), RTLD_NOW);
    void *(*find)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
    cl_int (*get_platforms)(cl_uint, cl_platform_id *, cl_uint *) = find("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    get_platforms(1, &platform, NULL);
    driver = *(cl_icd_dispatch **)platform;
    target = *driver;
    target.clGetPlatformIDs = get_platforms;
    target.clGetEventProfilingInfo = get_stamp;

    const char *path = getenv("OPENCL_LAYERS");
    layer = path ? dlopen(path, RTLD_NOW) : NULL;
    cl_int (*init)(cl_uint, const void *, cl_uint *, void *const **, const cl_ulong *) =
        layer ? dlsym(layer, "clInitLayerWithProperties") : NULL;
    const cl_ulong *properties = getenv("LAYER_PROPERTY") ? (cl_ulong[]){1, 1, 0} : NULL;
    if (init) init(SLOTS, &target, &(cl_uint){0}, &layer_table, properties);
}

__attribute__((destructor)) static void end(void) {
    cl_int (*deinit)(void) = layer_table ? dlsym(layer, "clDeinitLayer") : NULL;
    if (deinit) deinit();
    driver = NULL;
}

static void *function_at(size_t slot) {
    if (!target.clGetPlatformIDs) start();
    return layer_table && layer_table[slot] ? layer_table[slot] : ((void **)&target)[slot];
}

#define WORDS long a, long b, long c, long d, long e, long f, long g, long h, long i
#define FORWARD(name)                                                                              \
    long forward_##name(WORDS) __asm__(#name);                                                     \
    long forward_##name(WORDS) {                                                                   \
        long (*next)(WORDS) = function_at(offsetof(cl_icd_dispatch, name) / sizeof(void *));       \
        return next(a, b, c, d, e, f, g, h, i);                                                    \
    }

FORWARD(clGetPlatformIDs)
FORWARD(clGetPlatformInfo)
FORWARD(clGetDeviceIDs)
FORWARD(clCreateContext)
FORWARD(clCreateCommandQueue)
FORWARD(clCreateProgramWithSource)
FORWARD(clBuildProgram)
FORWARD(clCreateKernel)
FORWARD(clEnqueueNDRangeKernel)
FORWARD(clFinish)
FORWARD(clGetEventProfilingInfo)
FORWARD(clReleaseEvent)
