/* What the ICD loader looks for, and the platforms and devices that it finds. */
#include "tests/sim/sim.h"

#include <pthread.h>

#define EXPORT __attribute__((visibility("default")))
#define EXTENSIONS                                                                                 \
    "cl_khr_icd cl_khr_fp64 cl_khr_command_buffer cl_khr_create_command_queue "                    \
    "cl_khr_priority_hints cl_intel_unified_shared_memory"

cl_icd_dispatch dispatch;
static struct _cl_platform_id platforms[MAX_PLATFORMS];

static void before_fork(void) {
    lock(&queues_lock);
    for (int i = 0; i < SHARDS; i++) lock(&shards[i].lock);
    lock(&objects_lock);
}

static void after_fork(void) {
    unlock(&objects_lock);
    for (int i = 0; i < SHARDS; i++) unlock(&shards[i].lock);
    unlock(&queues_lock);
}

static void in_child(void) {
    callbacks_forget();
    after_fork();
}

static void create_platform(unsigned index) {
    static const uint64_t DEVICES_APART_NS = 100000000000;
    cl_platform_id platform = &platforms[index];
    platform->object = (struct object){.dispatch = &dispatch, .kind = KIND_PLATFORM};
    platform->index = index;
    snprintf(platform->name, sizeof platform->name, "Simulated platform %u", index);
    for (unsigned i = 0; i < settings.devices; i++) {
        cl_device_id device = &platform->devices[i];
        unsigned number = index * settings.devices + i;
        device->object = (struct object){.dispatch = &dispatch, .kind = KIND_DEVICE};
        device->platform = platform;
        device->offset_ns = settings.clock_offset_ns + number * DEVICES_APART_NS;
        snprintf(device->name, sizeof device->name, "Simulated device %u", number);
    }
}

__attribute__((constructor)) static void start(void) {
    settings_read();
    for (unsigned i = 0; i < settings.platforms; i++) create_platform(i);
    platform_install();
    context_install();
    queue_install();
    event_install();
    callback_install();
    memory_install();
    image_install();
    transfer_install();
    svm_install();
    program_install();
    kernel_install();
    pthread_atfork(before_fork, after_fork, in_child);
}

EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *found, cl_uint *count) {
    for (cl_uint i = 0; found && i < num_entries && i < settings.platforms; i++)
        found[i] = &platforms[i];
    if (count) *count = settings.platforms;
    return CL_SUCCESS;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, QUERY) {
    /* From cl_khr_unified_svm, which Debian's headers lack. Type 0 is the device's, 1 the host's.
     */
    enum { SVM_TYPE_CAPABILITIES = 0x0909, DEVICE_OWNED = 1 << 2, HOST_OWNED = 1 << 5 };
    static const cl_bitfield svm_types[] = {DEVICE_OWNED, HOST_OWNED};
    if (!is(platform, KIND_PLATFORM)) return CL_INVALID_PLATFORM;
    switch (name) {
    case CL_PLATFORM_PROFILE: return ANSWER_TEXT("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return ANSWER_TEXT("OpenCL 3.0 simulated");
    case CL_PLATFORM_NAME: return ANSWER_TEXT(platform->name);
    case CL_PLATFORM_VENDOR: return ANSWER_TEXT("clprof tests");
    case CL_PLATFORM_EXTENSIONS: return ANSWER_TEXT(EXTENSIONS);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return ANSWER_TEXT("SIM");
    case CL_PLATFORM_NUMERIC_VERSION: return ANSWER(cl_version, CL_MAKE_VERSION(3, 0, 0));
    case SVM_TYPE_CAPABILITIES: return ANSWER_BYTES(svm_types, sizeof svm_types);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return ANSWER(cl_ulong, 0);
    default: return CL_INVALID_VALUE;
    }
}

EXPORT void *clGetExtensionFunctionAddress(const char *func_name) {
    if (!strcmp(func_name, "clIcdGetPlatformIDsKHR")) return clIcdGetPlatformIDsKHR;
    if (!strcmp(func_name, "clGetPlatformInfo")) return get_platform_info;
    return NULL;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                          cl_device_id *found, cl_uint *count) {
    if (!is(platform, KIND_PLATFORM)) return CL_INVALID_PLATFORM;
    if (found ? !capacity : !count) return CL_INVALID_VALUE;
    cl_uint matching =
        type & settings.device_type ? settings.devices : type & CL_DEVICE_TYPE_DEFAULT;
    for (cl_uint i = 0; found && i < capacity && i < matching; i++)
        found[i] = &platform->devices[i];
    if (count) *count = matching;
    return matching ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, QUERY) {
    static const size_t item_sizes[] = {1024, 1024, 64};
    const cl_name_version extensions[] = {
        {settings.command_buffer_version, "cl_khr_command_buffer"},
        {settings.mutable_dispatch_version, "cl_khr_command_buffer_mutable_dispatch"},
        {CL_MAKE_VERSION(0, 9, 2), "cl_khr_command_buffer_multi_device"},
        {settings.unified_svm_version, "cl_khr_unified_svm"},
        {CL_MAKE_VERSION(1, 0, 0), "cl_khr_create_command_queue"},
        {CL_MAKE_VERSION(1, 0, 0), "cl_intel_unified_shared_memory"},
    };
    if (!is(device, KIND_DEVICE)) return CL_INVALID_DEVICE;
    switch (name) {
    case CL_DEVICE_TYPE: return ANSWER(cl_device_type, settings.device_type);
    case CL_DEVICE_NAME: return ANSWER_TEXT(device->name);
    case CL_DEVICE_VENDOR: return ANSWER_TEXT("clprof tests");
    case CL_DRIVER_VERSION: return ANSWER_TEXT("1.0");
    case CL_DEVICE_VERSION: return ANSWER_TEXT("OpenCL 3.0 simulated");
    case CL_DEVICE_OPENCL_C_VERSION: return ANSWER_TEXT("OpenCL C 1.2 simulated");
    case CL_DEVICE_PROFILE: return ANSWER_TEXT("FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS: return ANSWER_TEXT(EXTENSIONS);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return ANSWER_BYTES(extensions, sizeof extensions);
    case CL_DEVICE_PLATFORM: return ANSWER(cl_platform_id, device->platform);
    case CL_DEVICE_PARENT_DEVICE: return ANSWER(cl_device_id, NULL);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return ANSWER(cl_uint, 16);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return ANSWER(cl_uint, 1000);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return ANSWER(cl_uint, 3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return ANSWER_BYTES(item_sizes, sizeof item_sizes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(size_t, item_sizes[0]);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return ANSWER(size_t, 1);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return ANSWER(size_t, 4096);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return ANSWER(cl_device_mem_cache_type, CL_NONE);
    case CL_DEVICE_ADDRESS_BITS:
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return ANSWER(cl_uint, 64);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return ANSWER(cl_ulong, 1ULL << 34);
    case CL_DEVICE_LOCAL_MEM_SIZE: return ANSWER(cl_ulong, 1 << 16);
    case CL_DEVICE_LOCAL_MEM_TYPE: return ANSWER(cl_device_local_mem_type, CL_LOCAL);
    case CL_DEVICE_VENDOR_ID:
    case CL_DEVICE_REFERENCE_COUNT:
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_IMAGE_SUPPORT: return ANSWER(cl_uint, 1);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(cl_bool, settings.device_type == CL_DEVICE_TYPE_CPU);
    case CL_DEVICE_SVM_CAPABILITIES: return ANSWER(cl_bitfield, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
        return ANSWER(cl_bitfield,
                      CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int keep_device(cl_device_id device) {
    return is(device, KIND_DEVICE) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

static cl_int partition(cl_device_id device, const cl_device_partition_property *how,
                        cl_uint capacity, cl_device_id *parts, cl_uint *count) {
    return CL_INVALID_VALUE;
}

/* The timers are optional, and PoCL and NVIDIA refuse them too. */
static cl_int get_timers(cl_device_id device, cl_ulong *device_ns, cl_ulong *host_ns) {
    return CL_INVALID_OPERATION;
}

static cl_int get_host_timer(cl_device_id device, cl_ulong *host_ns) {
    return CL_INVALID_OPERATION;
}

static cl_int unload_compiler(cl_platform_id platform) {
    return CL_SUCCESS;
}

void platform_install(void) {
    dispatch.clGetPlatformIDs = clIcdGetPlatformIDsKHR;
    dispatch.clGetPlatformInfo = get_platform_info;
    dispatch.clGetExtensionFunctionAddress = clGetExtensionFunctionAddress;
    dispatch.clGetExtensionFunctionAddressForPlatform = extension_for;
    dispatch.clGetDeviceIDs = get_devices;
    dispatch.clGetDeviceInfo = get_device_info;
    dispatch.clRetainDevice = dispatch.clReleaseDevice = keep_device;
    dispatch.clCreateSubDevices = partition;
    dispatch.clGetDeviceAndHostTimer = get_timers;
    dispatch.clGetHostTimer = get_host_timer;
    dispatch.clUnloadPlatformCompiler = unload_compiler;
}
