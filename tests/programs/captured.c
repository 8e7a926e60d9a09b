/* captured SCENARIO: launches kernels with every kind of argument, and prints a sum of the results.
 */
#include "scenario.h"

#include <CL/cl_ext.h>

enum { ITEMS = 1024, BYTES = ITEMS * sizeof(float), ALIGNED = 1024 };

static float data[4 * ITEMS];
static cl_int status;

static cl_kernel kernel_of(cl_program program, const char *name) {
    cl_kernel kernel = clCreateKernel(program, name, &status);
    CHECK(status);
    return kernel;
}

static cl_program program_of(const char *source) {
    return clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
}

static cl_kernel build(const char *source, const char *options) {
    cl_program program = program_of(source);
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = kernel_of(program, "k");
    CHECK(clReleaseProgram(program));
    return kernel;
}

static cl_mem buffer(size_t bytes, cl_mem_flags flags) {
    cl_mem made = clCreateBuffer(cl.context, flags | CL_MEM_COPY_HOST_PTR, bytes, data, &status);
    CHECK(status);
    return made;
}

static cl_mem part_of(cl_mem whole, size_t origin) {
    cl_mem made = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){origin, BYTES}, &status);
    CHECK(status);
    return made;
}

#define SET(kernel, index, value)                                                                  \
    CHECK(clSetKernelArg(kernel, index, sizeof(__typeof__(value)), &(value)))

static void print_sum(const float *values) {
    double sum = 0;
    for (int i = 0; i < ITEMS; i++) sum += (double)values[i] * (i % 7 + 1);
    printf("%.9g\n", sum);
}

static void print_buffer(cl_mem memory) {
    float values[ITEMS];
    CHECK(clFinish(cl.queue));
    CHECK(clEnqueueReadBuffer(cl.queue, memory, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
    print_sum(values);
}

static void launch_in_groups(cl_kernel k, size_t local) {
    size_t n = ITEMS;
    status = clEnqueueNDRangeKernel(cl.queue, k, 1, NULL, &n, &local, 0, NULL, NULL); /* @groups */
    CHECK(status);
}

static void run_on_one_buffer(cl_kernel kernel, int launches) {
    cl_mem x = buffer(BYTES, 0);
    SET(kernel, 0, x);
    for (int i = 0; i < launches; i++) LAUNCH(cl.queue, kernel, ITEMS, NULL);
    print_buffer(x);
}

#define I "get_global_id(0)"
#define DOUBLER "kernel void k(global float *x) { x[" I "] = 2 * x[" I "] + 1; }\n"

static void plain(void) {
    run_on_one_buffer(build(DOUBLER, ""), 3);
}

/* What is written through one argument is read through another. */
static void aliases(void) {
    cl_kernel k = build("kernel void k(global volatile float *a, global volatile float *b, global "
                        "volatile float *c,"
                        "              global float *far, global float *none) {"
                        "  if (" I " == 0) { a[256] = 5; b[1] = b[0] + c[0] + far[3] + !none; } }",
                        "");
    cl_mem whole = buffer(sizeof data, 0), a = part_of(whole, ALIGNED),
           b = part_of(whole, 2L * ALIGNED), far = part_of(whole, 3L * BYTES);
    SET(k, 0, a), SET(k, 1, b), SET(k, 2, b), SET(k, 3, far);
    CHECK(clSetKernelArg(k, 4, sizeof(cl_mem), NULL));
    LAUNCH(cl.queue, k, ITEMS, NULL);
    print_buffer(whole);
}

static void values(void) {
    cl_kernel original = build("struct s { int n; float f; long big; };"
                               "kernel void k(global float *x, struct s s, long add, local float "
                               "*tile, constant float *c) {"
                               "  tile[get_local_id(0)] = c[" I
                               "] * s.f + s.n + s.big + add; barrier(CLK_LOCAL_MEM_FENCE);"
                               "  x[" I "] = tile[15 - get_local_id(0)]; }",
                               "");
    struct {
        cl_int n;
        cl_float f;
        cl_long big;
    } s = {3, 1.5F, 11};
    cl_long add = 100;
    cl_mem x = buffer(BYTES, 0), hidden = buffer(BYTES, CL_MEM_HOST_NO_ACCESS);
    SET(original, 0, x), SET(original, 1, s), SET(original, 2, add), SET(original, 4, hidden);
    CHECK(clSetKernelArg(original, 3, 16 * sizeof(float), NULL));
    cl_kernel k = clCloneKernel(original, &status);
    s.n = -1;
    SET(original, 1, s);
    size_t offset = 32, global = 512, local = 16;
    CHECK(clEnqueueNDRangeKernel(cl.queue, k, 1, &offset, &global, &local, 0, NULL, NULL));
    print_buffer(x);
}

static cl_mem image(cl_image_desc shape, cl_mem_flags flags) {
    cl_mem made = clCreateImage(cl.context, flags | CL_MEM_COPY_HOST_PTR,
                                &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, data, &status);
    CHECK(status);
    return made;
}

static void images(void) {
    cl_kernel k = build("kernel void k(read_only image2d_t in, read_only image3d_t cube, sampler_t "
                        "s, write_only image2d_t out) {"
                        "  int2 at = (int2)(" I " % 16, " I " / 16);"
                        "  write_imagef(out, at, read_imagef(in, s, (float2)(at.x / 7.f, at.y / "
                        "5.f)) + read_imagef(cube, (int4)(1, 2, 3, 0))); }",
                        "");
    cl_image_desc flat = {CL_MEM_OBJECT_IMAGE2D, 16, .image_height = 16};
    cl_mem in = image(flat, CL_MEM_HOST_NO_ACCESS), out = image(flat, 0),
           cube = image((cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 4, 4, .image_depth = 4}, 0);
    cl_sampler sampler =
        clCreateSampler(cl.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, &status);
    SET(k, 0, in), SET(k, 1, cube), SET(k, 2, sampler), SET(k, 3, out);
    LAUNCH(cl.queue, k, 256, NULL);
    CHECK(clEnqueueReadImage(cl.queue, out, CL_TRUE, (size_t[3]){0}, (size_t[]){16, 16, 1}, 0, 0,
                             data, 0, NULL, NULL));
    print_sum(data);
}

#define NEIGHBOURS                                                                                 \
    "kernel void k(global float *in, global float *out) { out[" I "] = in[(int)" I " - 3] + 1; }"

static float *svm_copy(const void *from) {
    float *address = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, sizeof data, 0);
    CHECK(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, address, from, sizeof data, 0, NULL, NULL));
    return address;
}

static void svm(void) {
    cl_kernel k = build(NEIGHBOURS, "");
    float *all = svm_copy(data);
    CHECK(clSetKernelArgSVMPointer(k, 0, all + 5));
    CHECK(clSetKernelArgSVMPointer(k, 1, all + 2001));
    LAUNCH(cl.queue, k, ITEMS, NULL);
    CHECK(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, data, all + 2001, BYTES, 0, NULL, NULL));
    print_sum(data);
}

#define EXTENSION(name)                                                                            \
    ((__typeof__(&(name)))clGetExtensionFunctionAddressForPlatform(cl.platform, #name))

static void usm(void) {
    cl_kernel k = build(NEIGHBOURS, "");
    float *all =
        EXTENSION(clDeviceMemAllocINTEL)(cl.context, cl.device, NULL, sizeof data, 0, &status);
    CHECK(
        EXTENSION(clEnqueueMemcpyINTEL)(cl.queue, CL_TRUE, all, data, sizeof data, 0, NULL, NULL));
    CHECK(EXTENSION(clSetKernelArgMemPointerINTEL)(k, 0, all + 5));
    CHECK(EXTENSION(clSetKernelArgMemPointerINTEL)(k, 1, all + 2001));
    LAUNCH(cl.queue, k, ITEMS, NULL);
    CHECK(
        EXTENSION(clEnqueueMemcpyINTEL)(cl.queue, CL_TRUE, data, all + 2001, BYTES, 0, NULL, NULL));
    print_sum(data);
}

/* A write, the launch and another launch over the same buffer, each after the one before. */
static void chain(cl_command_queue_properties properties, int is_gated) {
    cl.queue = setup_queue(&cl, properties);
    cl_kernel k = build(DOUBLER, "");
    cl_mem x = buffer(BYTES, 0);
    cl_event gate = is_gated ? new_user_event() : NULL, written, launched;
    size_t items = ITEMS;
    SET(k, 0, x);
    CHECK(clEnqueueWriteBuffer(cl.queue, x, CL_FALSE, 0, BYTES, data + ITEMS, is_gated,
                               gate ? &gate : NULL, &written));
    CHECK(clEnqueueNDRangeKernel(cl.queue, k, 1, NULL, &items, NULL, 1, &written, &launched));
    CHECK(clEnqueueNDRangeKernel(cl.queue, k, 1, NULL, &items, NULL, 1, &launched, NULL));
    if (gate) CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    print_buffer(x);
}

static void unordered(void) {
    chain(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0);
}

static void gated(void) {
    chain(0, 1);
}

static void gated_unordered(void) {
    chain(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1);
}

static void CL_CALLBACK free_svm(cl_event event, cl_int outcome, void *address) {
    (void)event, (void)outcome;
    clSVMFree(cl.context, address);
}

static void gated_and_freed(void) {
    cl_kernel k = build(DOUBLER, "");
    float *x = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 64 << 20, 0);
    cl_event gate = new_user_event(), launched;
    CHECK(clSetKernelArgSVMPointer(k, 0, x));
    launch_after(cl.queue, k, gate, &launched);
    CHECK(clSetEventCallback(launched, CL_COMPLETE, free_svm, x));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(cl.queue));
    puts("freed");
}

static void gate_fails(void) {
    cl_event gate = new_user_event(), launched;
    launch_after(cl.queue, setup_kernel(&cl, "k"), gate, &launched);
    CHECK(clSetUserEventStatus(gate, -5));
    printf("%d\n", clWaitForEvents(1, &launched));
}

static void refused_first(void) {
    cl_kernel k = build(DOUBLER, "");
    size_t global = 10, local = 1 << 20;
    SET(k, 0, cl.buffer);
    REQUIRE(clEnqueueNDRangeKernel(cl.queue, k, 1, NULL, &global, &local, 0, NULL, NULL));
    run_on_one_buffer(k, 1);
}

static void never_opened(void) {
    launch_after(cl.queue, setup_kernel(&cl, "k"), new_user_event(), NULL);
}

/* The test writes the source and its headers. */
static void from_file(void) {
    static char source[4096];
    FILE *file = fopen("main.cl", "r");
    REQUIRE(file && fread(source, 1, sizeof source - 1, file));
    fclose(file);
    run_on_one_buffer(build(source, getenv("OPTIONS")), 9);
}

static void linked(void) {
    cl_program header = program_of("float twice(float x);\n"),
               units[] = {
                   program_of("float twice(float x) { return FACTOR * x; }"),
                   program_of("#include \"lib/twice.h\"\nkernel void k(global float *x) { x[" I
                              "] = twice(x[" I "]); }")};
    CHECK(clCompileProgram(units[0], 0, NULL, "-DFACTOR=2", 0, NULL, NULL, NULL, NULL));
    CHECK(clCompileProgram(units[1], 0, NULL, "", 1, &header, (const char *[]){"lib/twice.h"}, NULL,
                           NULL));
    cl_program program = clLinkProgram(cl.context, 0, NULL, "", 2, units, NULL, NULL, &status);
    CHECK(status);
    run_on_one_buffer(kernel_of(program, "k"), 1);
}

static void binary(void) {
    static unsigned char bytes[4 << 20];
    const unsigned char *start = bytes;
    size_t size;
    CHECK(clGetProgramInfo(cl.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    REQUIRE(size <= sizeof bytes);
    CHECK(clGetProgramInfo(cl.program, CL_PROGRAM_BINARIES, sizeof start, &start, NULL));
    cl_program program =
        clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &start, NULL, &status);
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    run_on_one_buffer(kernel_of(program, "k"), 1);
}

/* In SPIR-V: kernel void k(global float *x) { *x = 7; } */
static void il(void) {
#define OP(code, ...) (sizeof((cl_uint[]){0, __VA_ARGS__}) / 4 << 16 | (code)), __VA_ARGS__
    /* clang-format off */
    static const cl_uint words[] = {
        0x07230203, 0x10000, 0, 9, 0, OP(17, 4), OP(17, 6), OP(14, 2, 2), OP(15, 6, 1, 'k'),
        OP(19, 2), OP(22, 3, 32), OP(32, 4, 5, 3), OP(33, 5, 2, 4), OP(43, 3, 6, 0x40e00000),
        OP(54, 2, 1, 0, 5), OP(55, 4, 7), OP(248, 8), OP(62, 7, 6), 1 << 16 | 253, 1 << 16 | 56};
    /* clang-format on */
    cl_program program = clCreateProgramWithIL(cl.context, words, sizeof words, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    run_on_one_buffer(kernel_of(program, "k"), 1);
}

static void host_memory(void) {
    cl_kernel k = build(DOUBLER, "");
    cl_mem x = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, BYTES, data, &status);
    SET(k, 0, x);
    LAUNCH(cl.queue, k, ITEMS, NULL);
    print_sum(clEnqueueMapBuffer(cl.queue, x, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL));
}

static void into_pipe(void) {
    cl_kernel k = build("kernel void k(write_only pipe int p) { int x = 1; write_pipe(p, &x); }",
                        "-cl-std=CL2.0");
    cl_mem packets = clCreatePipe(cl.context, 0, sizeof(int), 16, NULL, &status);
    SET(k, 0, packets);
    LAUNCH(cl.queue, k, 1, NULL);
    CHECK(clFinish(cl.queue));
}

static void reduction(void) {
    cl_kernel k =
        build("typedef float real;\n#define ROUNDS \\\n 1 /* a\n b */\n"
              "kernel void k(global real *x, global float *sums, local float *tile) {\n"
              "  for (int i = 0; i < ROUNDS; i++) x[" I "] = x[" I "] * 1.5f + 1;\n"
              "  tile[get_local_id(0)] = x[" I "]; barrier(CLK_LOCAL_MEM_FENCE);\n"
              "  float sum = 0; for (int i = 0; i < get_local_size(0); i++) sum += tile[i];\n"
              "  if (!get_local_id(0)) sums[get_group_id(0)] = sum;\n}\n",
              "");
    cl_mem x = buffer(BYTES, 0), sums = buffer(BYTES / 16, 0);
    SET(k, 0, x), SET(k, 1, sums);
    CHECK(clSetKernelArg(k, 2, 16 * sizeof(float), NULL));
    launch_in_groups(k, 16);
    print_buffer(x);
}

/* Each group repeats the same work, so larger groups are faster on any device. */
static void tunable(void) {
    cl_kernel k = build("kernel void k(global float *x) {\n"
                        "  local float shared;\n"
                        "  if (!get_local_id(0)) { float s = 1; for (int i = 0; i < WORK; i++) s = "
                        "s * 0.5f + x[0]; shared = s; }\n"
                        "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                        "  if (" I ") x[" I "] = shared + " I ";\n}\n",
                        "-D WORK=4000 -Werror");
    cl_mem x = buffer(BYTES, 0);
    SET(k, 0, x);
    for (int i = 0; i < 40; i++) launch_in_groups(k, 2);
    print_buffer(x);
}

static void large(void) {
    cl_kernel k = build(DOUBLER, "");
    cl_mem x = setup_buffer(&cl, 64 << 20);
    SET(k, 0, x);
    CHECK(clEnqueueFillBuffer(cl.queue, x, data, sizeof(float), 0, 64 << 20, 0, NULL, NULL));
    for (int i = 0; i < 3; i++) LAUNCH(cl.queue, k, ITEMS, NULL);
    print_buffer(x);
}

static void pointer_in_data(void) {
    cl_kernel k = build("kernel void k(global ulong *x) { x[1] = *(global int *)x[0]; }", "");
    float *target = svm_copy(data);
    memcpy(data, &target, sizeof target);
    CHECK(clSetKernelArgSVMPointer(k, 0, svm_copy(data)));
    if (getenv("DECLARED"))
        CHECK(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof target, &target));
    LAUNCH(cl.queue, k, 1, NULL);
    CHECK(clFinish(cl.queue));
}

static void pointer_by_value(void) {
    cl_kernel k = build("kernel void k(ulong x) { *(global int *)x = 1; }", "");
    float *target = svm_copy(data);
    SET(k, 0, target);
    LAUNCH(cl.queue, k, 1, NULL);
    CHECK(clFinish(cl.queue));
}

static void program_scope(void) {
    run_on_one_buffer(build("global int calls; kernel void k(global float *x) { if (!" I
                            ") x[0] = calls++; }",
                            "-cl-std=CL2.0"),
                      2);
}

static void constant_table(void) {
    run_on_one_buffer(
        build("constant float table[] = {1, 5, 2}; kernel void k(global float *x) { x[" I
              "] = table[" I " % 3]; }",
              "-cl-std=CL3.0"),
        1);
}

static void image_of_buffer(void) {
    cl_kernel k = build("kernel void k(global float *x, read_only image1d_buffer_t same) { x[9] = "
                        "read_imagef(same, 0).x; }",
                        "");
    cl_mem x = buffer(BYTES, 0);
    cl_mem same = clCreateImage(cl.context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT},
                                &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 16, .buffer = x},
                                NULL, &status);
    SET(k, 1, same), SET(k, 0, x);
    LAUNCH(cl.queue, k, 1, NULL);
    print_buffer(x);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    for (int i = 0; i < 4 * ITEMS; i++) data[i] = (float)(i * 37 % 101) + 0.25F;
    cl = setup_open(DOUBLER);
    SCENARIO_RUN(argv[1], SCENARIO(plain), SCENARIO(aliases), SCENARIO(values), SCENARIO(images),
                 SCENARIO(svm), SCENARIO(usm), SCENARIO(unordered), SCENARIO(gated),
                 SCENARIO(gated_unordered), SCENARIO(gated_and_freed), SCENARIO(refused_first),
                 SCENARIO(gate_fails), SCENARIO(never_opened), SCENARIO(from_file),
                 SCENARIO(linked), SCENARIO(binary), SCENARIO(il), SCENARIO(host_memory),
                 SCENARIO(into_pipe), SCENARIO(reduction), SCENARIO(tunable), SCENARIO(large),
                 SCENARIO(pointer_in_data), SCENARIO(pointer_by_value), SCENARIO(program_scope),
                 SCENARIO(constant_table), SCENARIO(image_of_buffer));
    return 0;
}
