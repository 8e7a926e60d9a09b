/* Images. Their commands take time and move no pixels. */
#include "tests/sim/sim.h"

static const struct {
    cl_image_format format;
    size_t bytes;
} formats[] = {
    {{CL_R, CL_UNORM_INT8}, 1},    {{CL_RG, CL_UNORM_INT8}, 2},      {{CL_R, CL_FLOAT}, 4},
    {{CL_RGBA, CL_UNORM_INT8}, 4}, {{CL_RGBA, CL_UNSIGNED_INT8}, 4}, {{CL_RGBA, CL_FLOAT}, 16},
};

enum { FORMATS = sizeof formats / sizeof *formats };

static cl_int get_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                          cl_uint capacity, cl_image_format *found, cl_uint *count) {
    for (cl_uint i = 0; found && i < capacity && i < FORMATS; i++) found[i] = formats[i].format;
    if (count) *count = FORMATS;
    return CL_SUCCESS;
}

static cl_mem create(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *shape, void *host, cl_int *status) {
    if (!format) return refuse(status, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    if (!shape) return refuse(status, CL_INVALID_IMAGE_DESCRIPTOR);
    size_t element = 0;
    for (int i = 0; i < FORMATS; i++)
        if (!memcmp(format, &formats[i].format, sizeof *format)) element = formats[i].bytes;
    if (!element) return refuse(status, CL_IMAGE_FORMAT_NOT_SUPPORTED);
    size_t extent[3] = {shape->image_width, shape->image_height, 1};
    switch (shape->image_type) {
    case CL_MEM_OBJECT_IMAGE2D: break;
    case CL_MEM_OBJECT_IMAGE3D: extent[2] = shape->image_depth; break;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: extent[2] = shape->image_array_size; break;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: extent[1] = shape->image_array_size; break;
    default: extent[1] = 1;
    }
    size_t size = element * extent[0] * extent[1] * extent[2];
    cl_mem image = memory_new(context, flags, size, host, shape->buffer, status);
    if (!image) return NULL;
    image->type = shape->image_type;
    image->format = *format;
    image->element_size = element;
    memcpy(image->extent, extent, sizeof extent);
    return image;
}

static cl_mem create_with(cl_context context, const cl_mem_properties *list, cl_mem_flags flags,
                          const cl_image_format *format, const cl_image_desc *shape, void *host,
                          cl_int *status) {
    return create(context, flags, format, shape, host, status);
}

static cl_mem create_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                        size_t width, size_t height, size_t depth, size_t row_pitch,
                        size_t slice_pitch, void *host, cl_int *status) {
    cl_image_desc shape = {.image_type = depth ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                           .image_width = width,
                           .image_height = height,
                           .image_depth = depth};
    return create(context, flags, format, &shape, host, status);
}

static cl_mem create_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                        size_t width, size_t height, size_t row_pitch, void *host, cl_int *status) {
    return create_3d(context, flags, format, width, height, 0, row_pitch, 0, host, status);
}

static bool is_image(cl_mem image) {
    return is(image, KIND_MEMORY) && image->extent[0];
}

static cl_int get_info(cl_mem image, cl_image_info name, QUERY) {
    if (!is_image(image)) return CL_INVALID_MEM_OBJECT;
    size_t row = image->element_size * image->extent[0];
    bool is_3d = image->type == CL_MEM_OBJECT_IMAGE3D;
    switch (name) {
    case CL_IMAGE_FORMAT: return ANSWER_BYTES(&image->format, sizeof image->format);
    case CL_IMAGE_ELEMENT_SIZE: return ANSWER(size_t, image->element_size);
    case CL_IMAGE_ROW_PITCH: return ANSWER(size_t, row);
    case CL_IMAGE_SLICE_PITCH: return ANSWER(size_t, is_3d ? row * image->extent[1] : 0);
    case CL_IMAGE_WIDTH: return ANSWER(size_t, image->extent[0]);
    case CL_IMAGE_HEIGHT: return ANSWER(size_t, image->extent[1]);
    case CL_IMAGE_DEPTH: return ANSWER(size_t, is_3d ? image->extent[2] : 0);
    case CL_IMAGE_BUFFER: return ANSWER(cl_mem, image->parent);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int pixels(cl_command_queue queue, cl_command_type type, cl_mem image,
                     const size_t *origin, const size_t *region, bool blocking, WAITS) {
    if (!is_image(image)) return CL_INVALID_MEM_OBJECT;
    if (!origin || !region) return CL_INVALID_VALUE;
    for (int i = 0; i < 3; i++)
        if (!region[i] || origin[i] + region[i] > image->extent[i]) return CL_INVALID_VALUE;
    size_t size = image->element_size * region[0] * region[1] * region[2];
    return enqueue_transfer(queue, type, size, blocking, PASS_WAITS);
}

#define BOX const size_t *origin, const size_t *region

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking, BOX,
                         size_t row_pitch, size_t slice_pitch, void *host, WAITS) {
    return pixels(queue, CL_COMMAND_READ_IMAGE, image, origin, region, blocking, PASS_WAITS);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocking, BOX,
                          size_t row_pitch, size_t slice_pitch, const void *host, WAITS) {
    return pixels(queue, CL_COMMAND_WRITE_IMAGE, image, origin, region, blocking, PASS_WAITS);
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *color, BOX, WAITS) {
    return pixels(queue, CL_COMMAND_FILL_IMAGE, image, origin, region, false, PASS_WAITS);
}

static cl_int copy_image(cl_command_queue queue, cl_mem source, cl_mem target,
                         const size_t *source_origin, BOX, WAITS) {
    if (!is_image(source)) return CL_INVALID_MEM_OBJECT;
    return pixels(queue, CL_COMMAND_COPY_IMAGE, target, origin, region, false, PASS_WAITS);
}

static cl_int copy_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer, BOX,
                             size_t offset, WAITS) {
    if (!is(buffer, KIND_MEMORY)) return CL_INVALID_MEM_OBJECT;
    return pixels(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, image, origin, region, false, PASS_WAITS);
}

static cl_int copy_from_buffer(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                               BOX, WAITS) {
    if (!is(buffer, KIND_MEMORY)) return CL_INVALID_MEM_OBJECT;
    return pixels(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, image, origin, region, false, PASS_WAITS);
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                       BOX, size_t *row_pitch, size_t *slice_pitch, WAITS, cl_int *status) {
    if (!row_pitch) return refuse(status, CL_INVALID_VALUE);
    bool discards = flags & CL_MAP_WRITE_INVALIDATE_REGION && is(image, KIND_MEMORY);
    cl_int error =
        discards ? enqueue_transfer(queue, CL_COMMAND_MAP_IMAGE, 0, blocking, PASS_WAITS)
                 : pixels(queue, CL_COMMAND_MAP_IMAGE, image, origin, region, blocking, PASS_WAITS);
    if (status) *status = error;
    if (error) return NULL;
    image->maps++;
    *row_pitch = image->element_size * image->extent[0];
    size_t slice = *row_pitch * image->extent[1];
    if (slice_pitch) *slice_pitch = slice;
    return image->data + origin[0] * image->element_size + origin[1] * *row_pitch +
           origin[2] * slice;
}

void image_install(void) {
    dispatch.clGetSupportedImageFormats = get_formats;
    dispatch.clCreateImage = create;
    dispatch.clCreateImageWithProperties = create_with;
    dispatch.clCreateImage2D = create_2d;
    dispatch.clCreateImage3D = create_3d;
    dispatch.clGetImageInfo = get_info;
    dispatch.clEnqueueReadImage = read_image;
    dispatch.clEnqueueWriteImage = write_image;
    dispatch.clEnqueueFillImage = fill_image;
    dispatch.clEnqueueCopyImage = copy_image;
    dispatch.clEnqueueCopyImageToBuffer = copy_to_buffer;
    dispatch.clEnqueueCopyBufferToImage = copy_from_buffer;
    dispatch.clEnqueueMapImage = map_image;
}
