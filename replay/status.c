#include "replay/status.h"

#include "analyzer/base/error.h"

bool succeeds(cl_int status, const char *action, GError **error) {
#define NAMED(name)                                                                                \
    { name, #name }
    static const struct {
        cl_int status;
        const char *name;
    } names[] = {NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                 NAMED(CL_OUT_OF_RESOURCES),
                 NAMED(CL_OUT_OF_HOST_MEMORY),
                 NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                 NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                 NAMED(CL_INVALID_BINARY),
                 NAMED(CL_INVALID_BUILD_OPTIONS),
                 NAMED(CL_INVALID_KERNEL_NAME),
                 NAMED(CL_INVALID_ARG_SIZE),
                 NAMED(CL_INVALID_ARG_VALUE),
                 NAMED(CL_INVALID_WORK_GROUP_SIZE),
                 NAMED(CL_INVALID_WORK_ITEM_SIZE),
                 NAMED(CL_INVALID_BUFFER_SIZE),
                 NAMED(CL_INVALID_OPERATION)};
    if (status == CL_SUCCESS) return true;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i].status == status) return fail(error, "%s gives %s", action, names[i].name);
    return fail(error, "%s gives OpenCL error %d", action, status);
}
