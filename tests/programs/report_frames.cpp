// One launch below a method and an inlined template.
#include "common.h"

namespace ocean {

template <typename Size>
__attribute__((always_inline)) inline void launch(const setup &cl, cl_kernel kernel, Size items) {
    LAUNCH(cl.queue, kernel, items, nullptr); /* @launch */
}

struct Grid {
    void step(const setup &cl, cl_kernel kernel) const;
};

FRAME void Grid::step(const setup &cl, cl_kernel kernel) const {
    launch(cl, kernel, 64); /* @step */
    KEEP_FRAME();
}

} // namespace ocean

int main() {
    setup cl = setup_open(TICK_SOURCE);
    cl_kernel kernel = setup_kernel(&cl, "tick");
    ocean::Grid().step(cl, kernel); /* @main */
    CHECK(clFinish(cl.queue));
    CHECK(clReleaseKernel(kernel));
    setup_close(&cl);
}
