#include "preload/opencl/oclgrind.h"

#include "preload/opencl/api.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

bool oclgrind_has_device(const struct opencl_route *route, cl_device_id device) {
    char *name = QUERY_TEXT(route, clGetDeviceInfo, device, CL_DEVICE_NAME);
    bool has = name && strcmp(name, "Oclgrind Simulator") == 0;
    free(name);
    return has;
}

void oclgrind_before_exec(void) {
    static const char library[] = "liboclgrind-rt.so:";
    if (strcmp(program_invocation_short_name, "oclgrind") != 0) return;
    const char *list = getenv("LD_PRELOAD"), *rest = list ? strstr(list, library) : NULL;
    if (!rest) return;
    rest += strlen(library);
    char *turned;
    if (asprintf(&turned, "%s:%.*s", rest, (int)(rest - 1 - list), list) < 0) return;
    setenv("LD_PRELOAD", turned, 1);
    free(turned);
}
