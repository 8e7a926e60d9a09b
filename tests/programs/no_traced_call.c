/* Makes no traced call, and prints its number of threads. With an argument it lists the OpenCL
 * devices first, as mpirun does through hwloc. */
#include "scenario.h"

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1) {
        CHECK(clGetPlatformIDs(1, &cl.platform, NULL));
        CHECK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL));
    }
    printf("%ld\n", own_status("Threads:"));
    return 0;
}
