/* Plays a loader of OpenCL 1.0, whose dispatch table ends just before an unreadable page. */
#include "common.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

static cl_int flush(cl_command_queue queue) {
    return queue ? CL_SUCCESS : -77;
}

int main(int argc, char **argv) {
    size_t page = sysconf(_SC_PAGESIZE), size = offsetof(cl_icd_dispatch, clCreateFromGLBuffer);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    cl_icd_dispatch *table = (cl_icd_dispatch *)(pages + page - size);
    table->clFlush = flush;

    void *layer = dlopen(argv[argc - 1], RTLD_NOW);
    REQUIRE(layer);
    pfn_clGetLayerInfo get_info = (pfn_clGetLayerInfo)dlsym(layer, "clGetLayerInfo");
    pfn_clInitLayer init = (pfn_clInitLayer)dlsym(layer, "clInitLayer");
    cl_layer_api_version version = 0;
    CHECK(get_info(CL_LAYER_API_VERSION, sizeof version, &version, NULL));
    REQUIRE(version == CL_LAYER_API_VERSION_100);

    const cl_icd_dispatch *own;
    cl_uint entries;
    CHECK(init(size / sizeof(void *), table, &entries, &own));
    REQUIRE(entries >= size / sizeof(void *));
    printf("%d\n", own->clFlush(NULL));
    return 0;
}
