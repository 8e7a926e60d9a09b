// A plugin whose destructors must run on exceptions and on pthread_exit. A tracer that brought
// another unwinder into the process would make them be skipped.
#include "common.h"

#include <pthread.h>
#include <stdexcept>

namespace {

setup cl;
cl_kernel tick;

struct Launcher {
    const char *name;

    ~Launcher() {
        LAUNCH(cl.queue, tick, 1, nullptr);
        printf("destroyed %s\n", name);
    }
};

FRAME void fail() {
    Launcher launcher{"by an exception"};
    LAUNCH(cl.queue, tick, 1, nullptr);
    throw std::runtime_error("thrown");
}

void *leave(void *) {
    Launcher launcher{"by pthread_exit"};
    LAUNCH(cl.queue, tick, 1, nullptr);
    pthread_exit(nullptr);
}

// Passes through the driver's frames and the tracer's.
void throw_through(cl_program, void *) {
    throw std::runtime_error("from a callback");
}

} // namespace

extern "C" void plugin_run() {
    cl = setup_open(TICK_SOURCE);
    try {
        clBuildProgram(cl.program, 0, nullptr, "", throw_through, nullptr);
    } catch (const std::exception &error) {
        printf("caught %s\n", error.what());
    }
    tick = setup_kernel(&cl, "tick");
    try {
        fail();
    } catch (const std::exception &error) {
        printf("caught %s\n", error.what());
    }
    pthread_t thread;
    REQUIRE(pthread_create(&thread, nullptr, leave, nullptr) == 0);
    pthread_join(thread, nullptr);
    CHECK(clFinish(cl.queue));
}
