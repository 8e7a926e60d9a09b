/* Makes each clEnqueue* call of OpenCL 1.0 to 3.0, and prints for each what the trace should say:
 * function, kind, bytes and line. With an argument it leaves out those that PoCL lacks. */
#include "scenario.h"

#include <CL/cl_egl.h>
#include <CL/cl_gl.h>

#define NO_EVENTS 0, NULL, NULL
#define EXPECT(kind, bytes, function) printf("%s %s %d %d\n", #function, kind, bytes, __LINE__)
#define DO(kind, bytes, function, ...)                                                             \
    (EXPECT(kind, bytes, function), CHECK(function(cl.queue, __VA_ARGS__)))
#define MAP(bytes, function, ...)                                                                  \
    (EXPECT("map", bytes, function), function(cl.queue, __VA_ARGS__, NO_EVENTS, NULL))

enum { UNDEFINED = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, SVM_BYTES = 2048, PIXEL = 16 };
static const size_t origin[3], box[] = {5, 3, 2}, area[] = {7, 3, 1};
static const float color[4];
static char host[SETUP_BUFFER_BYTES];
static cl_mem other;

FRAME static void on_buffers(void) {
    DO("write", 1001, clEnqueueWriteBuffer, cl.buffer, CL_FALSE, 8, 1001, host, NO_EVENTS);
    DO("read", 1002, clEnqueueReadBuffer, cl.buffer, CL_TRUE, 8, 1002, host, NO_EVENTS);
    DO("copy", 1003, clEnqueueCopyBuffer, cl.buffer, other, 8, 16, 1003, NO_EVENTS);
    DO("fill", 1004, clEnqueueFillBuffer, other, color, 4, 8, 1004, NO_EVENTS);
    DO("write", 30, clEnqueueWriteBufferRect, other, CL_TRUE, origin, origin, box, 16, 64, 32, 128,
       host, NO_EVENTS);
    DO("read", 30, clEnqueueReadBufferRect, other, CL_TRUE, origin, origin, box, 16, 64, 32, 128,
       host, NO_EVENTS);
    DO("copy", 30, clEnqueueCopyBufferRect, cl.buffer, other, origin, origin, box, 16, 64, 32, 128,
       NO_EVENTS);
    DO("migrate", 4096 + 3000, clEnqueueMigrateMemObjects, 2, (cl_mem[]){cl.buffer, other}, 0,
       NO_EVENTS);

    void *first = MAP(100, clEnqueueMapBuffer, other, CL_TRUE, CL_MAP_READ, 0, 100);
    void *second = MAP(200, clEnqueueMapBuffer, other, CL_FALSE, CL_MAP_WRITE, 512, 200);
    DO("unmap", 0, clEnqueueUnmapMemObject, other, first, NO_EVENTS);
    DO("unmap", 200, clEnqueueUnmapMemObject, other, second, NO_EVENTS);
    first = MAP(0, clEnqueueMapBuffer, other, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 300);
    DO("unmap", 300, clEnqueueUnmapMemObject, other, first, NO_EVENTS);
    DO("migrate", 0, clEnqueueMigrateMemObjects, 1, &other, UNDEFINED, NO_EVENTS);
}

FRAME static void on_images(void) {
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_mem image = clCreateImage2D(cl.context, 0, &format, 8, 8, 0, NULL, NULL);
    cl_mem twin = clCreateImage2D(cl.context, 0, &format, 8, 8, 0, NULL, NULL);
    size_t pitch;
    DO("write", 21 * PIXEL, clEnqueueWriteImage, image, CL_TRUE, origin, area, 256, 0, host,
       NO_EVENTS);
    DO("read", 21 * PIXEL, clEnqueueReadImage, image, CL_TRUE, origin, area, 256, 0, host,
       NO_EVENTS);
    DO("fill", 21 * PIXEL, clEnqueueFillImage, image, color, origin, area, NO_EVENTS);
    DO("copy", 21 * PIXEL, clEnqueueCopyImage, image, twin, origin, origin, area, NO_EVENTS);
    DO("copy", 21 * PIXEL, clEnqueueCopyImageToBuffer, image, other, origin, area, 0, NO_EVENTS);
    DO("copy", 21 * PIXEL, clEnqueueCopyBufferToImage, other, image, 0, origin, area, NO_EVENTS);
    void *mapped =
        MAP(21 * PIXEL, clEnqueueMapImage, image, CL_TRUE, CL_MAP_READ, origin, area, &pitch, NULL);
    DO("unmap", 0, clEnqueueUnmapMemObject, image, mapped, NO_EVENTS);
    const cl_map_flags discard = CL_MAP_WRITE_INVALIDATE_REGION;
    mapped = MAP(0, clEnqueueMapImage, image, CL_TRUE, discard, origin, area, &pitch, NULL);
    DO("unmap", 21 * PIXEL, clEnqueueUnmapMemObject, image, mapped, NO_EVENTS);
    CHECK(clReleaseMemObject(image));
    CHECK(clReleaseMemObject(twin));
}

FRAME static void on_shared_memory(void) {
    void *shared = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, SVM_BYTES, 0);
    const void *pointers[] = {shared};
    DO("fill", 400, clEnqueueSVMMemFill, shared, color, 4, 400, NO_EVENTS);
    DO("copy", 401, clEnqueueSVMMemcpy, CL_TRUE, (char *)shared + 1024, shared, 401, NO_EVENTS);
    DO("map", 402, clEnqueueSVMMap, CL_TRUE, CL_MAP_READ, shared, 402, NO_EVENTS);
    DO("unmap", 0, clEnqueueSVMUnmap, shared, NO_EVENTS);
    DO("map", 0, clEnqueueSVMMap, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, shared, 404, NO_EVENTS);
    DO("unmap", 404, clEnqueueSVMUnmap, shared, NO_EVENTS);
    DO("write", 405, clEnqueueSVMMemcpy, CL_FALSE, (char *)shared + 8, host, 405, NO_EVENTS);
    DO("read", 406, clEnqueueSVMMemcpy, CL_TRUE, host, (char *)shared + 8, 406, NO_EVENTS);
    DO("copy", 407, clEnqueueSVMMemcpy, CL_TRUE, host + 1024, host, 407, NO_EVENTS);
    DO("migrate", 0, clEnqueueSVMMigrateMem, 1, pointers, NULL, UNDEFINED, NO_EVENTS);
    DO("migrate", 403, clEnqueueSVMMigrateMem, 1, pointers, &(size_t){403}, 0, NO_EVENTS);
    DO("migrate", SVM_BYTES, clEnqueueSVMMigrateMem, 1, pointers, NULL, 0, NO_EVENTS);
    DO("other", 0, clEnqueueSVMFree, 1, &shared, NULL, NULL, NO_EVENTS);
}

static void on_the_host(void *unused) {
    (void)unused;
}

FRAME static void on_kernels(void) {
    cl_event marker;
    DO("tick", 0, clEnqueueNDRangeKernel, tick, 2, NULL, (size_t[]){32, 6}, (size_t[]){8, 2},
       NO_EVENTS);
    DO("tick", 0, clEnqueueTask, tick, NO_EVENTS);
    DO("native", 0, clEnqueueNativeKernel, on_the_host, NULL, 0, 0, NULL, NULL, NO_EVENTS);
    DO("marker", 0, clEnqueueMarker, &marker);
    DO("marker", 0, clEnqueueMarkerWithWaitList, 1, &marker, NULL);
    DO("marker", 0, clEnqueueBarrierWithWaitList, NO_EVENTS);
    EXPECT("marker", 0, clEnqueueBarrier), CHECK(clEnqueueBarrier(cl.queue));
    CHECK(clReleaseEvent(marker));
}

FRAME static void beyond_pocl(void) {
    cl_event gate = new_user_event();
    DO("marker", 0, clEnqueueWaitForEvents, 1, &gate);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
    DO("other", 0, clEnqueueAcquireGLObjects, 1, &other, NO_EVENTS);
    DO("other", 0, clEnqueueReleaseGLObjects, 1, &other, NO_EVENTS);
    DO("other", 0, clEnqueueAcquireEGLObjectsKHR, 1, &other, NO_EVENTS);
    DO("other", 0, clEnqueueReleaseEGLObjectsKHR, 1, &other, NO_EVENTS);
}

int main(int argc, char **argv) {
    (void)argv;
    open_tick();
    other = setup_buffer(&cl, 3000);
    on_buffers();
    on_images();
    on_shared_memory();
    on_kernels();
    if (argc == 1) beyond_pocl();
    CHECK(clFinish(cl.queue));
    CHECK(clReleaseMemObject(other));
    close_tick();
    return 0;
}
