#include "preload/capture/capture.h"

#include <stdarg.h>
#include <stdio.h>

bool refuse(struct capture *capture, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!*capture->refusal) vsnprintf(capture->refusal, sizeof capture->refusal, format, arguments);
    va_end(arguments);
    return false;
}

void arguments_free(struct argument *arguments, cl_uint count) {
    for (cl_uint i = 0; i < count; i++) free(arguments[i].value);
    free(arguments);
}

void capture_free(struct capture *capture) {
    if (capture->launched) NEXT(capture->next, clReleaseEvent)(capture->launched);
    for (size_t i = 0; i < capture->read_count; i++)
        NEXT(capture->next, clReleaseEvent)(capture->reads[i]);
    free(capture->reads);
    for (cl_uint i = 0; i < capture->memory_count; i++) {
        free(capture->memories[i].before);
        free(capture->memories[i].after);
    }
    arguments_free(capture->arguments, capture->argument_count);
    files_clear(&capture->files);
    free(capture->memories);
    free(capture->device_name);
    free(capture->options);
    free(capture->waits);
    free(capture);
}
