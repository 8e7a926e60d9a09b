#include "preload/capture/manifest.h"

#include "format/capture.h"
#include "format/hash.h"
#include "preload/output/run.h"

#include <inttypes.h>
#include <stdio.h>

/* Text may be in any encoding, so each of its bytes is written as one character. */
static void put_text(FILE *out, const char *before, const char *text) {
    fprintf(out, "%s\"", before);
    for (const unsigned char *at = (const unsigned char *)(text ?: ""); *at; at++)
        fprintf(out, *at < ' ' || *at > '~' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    fputc('"', out);
}

static void put_start(FILE *out) {
    fprintf(out, "{\n \"format\": \"%s\",\n \"version\": %d", CAPTURE_FORMAT, CAPTURE_VERSION);
    put_text(out, ",\n \"run_id\": ", run.id);
}

static void put_sizes(FILE *out, const char *key, const size_t *sizes, cl_uint count) {
    fprintf(out, ",\n \"%s\": [", key);
    for (cl_uint i = 0; i < count; i++) fprintf(out, "%s%zu", i ? ", " : "", sizes[i]);
    fputc(']', out);
}

static void put_argument(FILE *out, const struct capture *capture,
                         const struct argument *argument) {
    if (argument->kind == ARGUMENT_MEMORY) {
        fprintf(out, "\"memory\", \"memory\": %td, \"offset\": %" PRIu64 ", \"bytes\": %" PRIu64,
                argument->memory - capture->memories, argument->offset,
                argument->own.bytes - (argument->own.kind == MEMORY_SVM ? argument->offset : 0));
    } else if (argument->kind == ARGUMENT_SAMPLER) {
        fprintf(out, "\"sampler\", \"normalized\": %u, \"addressing\": %u, \"filter\": %u",
                argument->normalized, argument->addressing, argument->filter);
    } else if (argument->kind == ARGUMENT_LOCAL) {
        fprintf(out, "\"local\", \"bytes\": %zu", argument->size);
    } else {
        fputs("\"value\", \"hex\": \"", out);
        for (size_t i = 0; i < argument->size; i++)
            fprintf(out, "%02x", (uint8_t)argument->value[i]);
        fputc('"', out);
    }
}

static void put_memory(FILE *out, struct capture *capture, cl_uint index) {
    static const char *const kinds[] = {
        [MEMORY_BUFFER] = "buffer", [MEMORY_IMAGE] = "image", [MEMORY_SVM] = "svm"};
    struct memory *memory = &capture->memories[index];
    const cl_image_desc *shape = &memory->shape;
    fprintf(out, "\"%s\"", kinds[memory->kind]);
    if (memory->kind == MEMORY_IMAGE)
        fprintf(out,
                ", \"type\": %u, \"channel_order\": %u, \"channel_type\": %u, \"width\": %zu, "
                "\"height\": %zu, \"depth\": %zu, \"layers\": %zu",
                shape->image_type, memory->format.image_channel_order,
                memory->format.image_channel_data_type, shape->image_width, shape->image_height,
                shape->image_depth, shape->image_array_size);
    bool has_changed = memory->after && memcmp(memory->before, memory->after, memory->bytes) != 0;
    fprintf(out, ", \"before\": \"memory%u.before\"", index);
    files_add(&capture->files, text_of("memory%u.before", index), memory->before, memory->bytes);
    memory->before = NULL;
    if (capture->is_disturbed) return;
    fprintf(out, ", \"after\": \"memory%u.%s\"", index, has_changed ? "after" : "before");
    if (!has_changed) return;
    files_add(&capture->files, text_of("memory%u.after", index), memory->after, memory->bytes);
    memory->after = NULL;
}

static void put_all(FILE *out, struct capture *capture) {
    put_start(out);
    put_text(out, ",\n \"kernel\": ", capture->name);
    fprintf(out, ",\n \"launch\": %" PRIu64, capture->number);
    put_text(out, ",\n \"device\": ", capture->device_name);
    put_text(out, ",\n \"origin\": ", capture->origin);
    put_text(out, ",\n \"options\": ", capture->options);
    put_sizes(out, "global", capture->global, capture->dimensions);
    put_sizes(out, "local", capture->local, capture->dimensions);
    put_sizes(out, "offset", capture->offset, capture->dimensions);
    fputs(",\n \"arguments\": [", out);
    for (cl_uint i = 0; i < capture->argument_count; i++) {
        fprintf(out, "%s\n  {\"kind\": ", i ? "," : "");
        put_argument(out, capture, &capture->arguments[i]);
        fputc('}', out);
    }
    fputs("\n ],\n \"memories\": [", out);
    for (cl_uint i = 0; i < capture->memory_count; i++) {
        fprintf(out, "%s\n  {\"kind\": ", i ? "," : "");
        put_memory(out, capture, i);
        fputc('}', out);
    }
    fputs("\n ],\n \"files\": [", out);
    for (const struct file *file = capture->files.first; file; file = file->next) {
        put_text(out, "\n  {\"name\": ", file->name);
        if (file->options) put_text(out, ", \"options\": ", file->options);
        fprintf(out, ", \"bytes\": %zu, \"hash\": \"%016" PRIx64 "\"}%s", file->size,
                hash_bytes(0, file->bytes, file->size), file->next ? "," : "");
    }
    fputs("\n ]\n}\n", out);
}

void manifest_add(struct capture *capture) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) put_all(out, capture);
    if (out && fclose(out) != 0) capture->files.lacks_memory = true;
    files_add(&capture->files, strdup(CAPTURE_MANIFEST), text, size);
}

bool manifest_is_of_run(const char *path) {
    OWNED char *start = NULL;
    size_t size = 0, same = 0;
    FILE *out = open_memstream(&start, &size);
    if (!out) return false;
    put_start(out);
    FILE *in = fclose(out) == 0 ? fopen(path, "re") : NULL;
    if (!in) return false;
    while (same < size && getc(in) == start[same]) same++;
    fclose(in);
    return same == size;
}
