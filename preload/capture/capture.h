/* One launch on its way into a capture's folder. */
#pragma once

#include "preload/capture/files.h"
#include "preload/opencl/capture_hooks.h"

/* A stretch of the program's memory that arguments refer to. No two overlap. */
struct memory {
    enum { MEMORY_BUFFER, MEMORY_IMAGE, MEMORY_SVM } kind;
    const void *root; /* a whole buffer, an image, or the start of an allocation */
    uint64_t from, bytes;
    const char *copier; /* of an allocation */
    cl_image_format format;
    cl_image_desc shape;
    char *before, *after;
};

struct argument {
    /* As the program has set it. */
    size_t size;
    char *value; /* NULL for local memory, and for a null buffer */
    const char *copier;

    enum { ARGUMENT_UNSET, ARGUMENT_VALUE, ARGUMENT_LOCAL, ARGUMENT_SAMPLER, ARGUMENT_MEMORY } kind;
    struct memory own; /* what it refers to, which is part of the next */
    struct memory *memory;
    uint64_t offset; /* in `memory` */
    cl_uint normalized, addressing, filter;
};

struct capture {
    struct request *request;
    const char *name;
    uint64_t number;   /* among the launches of kernels with this name */
    char refusal[256]; /* why it cannot be saved; empty while it can */

    /* The handles are valid only within the launch's call. */
    const struct dispatch *next;
    cl_kernel kernel;
    cl_command_queue queue;
    cl_context context;
    cl_device_id device;

    char *device_name;
    const char *origin; /* of the program: source, linked, il or binary */
    char *options;
    struct files files;
    cl_uint dimensions;
    size_t global[3], local[3], offset[3];
    cl_uint argument_count, memory_count;
    struct argument *arguments;
    struct memory *memories;

    cl_event *waits;   /* the launch's wait list, where it has been made longer */
    cl_event launched; /* NULL if the driver has refused the launch */
    cl_event *reads;   /* all are held, since PoCL 3.1 aborts if one that nobody holds fails */
    size_t read_count;
    cl_event last_read;   /* each read waits for the one before; NULL if there is none */
    uint64_t last_number; /* of the queue's commands, as the first read was enqueued */
    bool is_awaited;      /* nothing holds the launch back, so its thread waits for it */
    bool is_disturbed;    /* another command may have run before the reads that follow the launch */
};

/* Keeps the first reason, and returns false. */
bool refuse(struct capture *capture, const char *format, ...) __attribute__((format(printf, 2, 3)));

void arguments_free(struct argument *arguments, cl_uint count);
void capture_free(struct capture *capture);
