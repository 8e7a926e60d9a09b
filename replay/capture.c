#include "replay/capture.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/json/read.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"
#include "format/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reading goes on after a bad member, with a harmless value in its place. */
struct reader {
    struct capture *capture;
    const char *bad_key;
};

static bool expect(struct reader *reader, bool is_good, const char *key) {
    if (!is_good && !reader->bad_key) reader->bad_key = key;
    return is_good;
}

static size_t as_size(struct reader *reader, const json_t *value, const char *key, size_t most) {
    json_int_t number = json_integer_value(value);
    bool is_good = json_is_integer(value) && number >= 0 && (uint64_t)number <= most;
    return expect(reader, is_good, key) ? (size_t)number : 0;
}

static size_t size_in(struct reader *reader, const json_t *object, const char *key, size_t most) {
    return as_size(reader, json_object_get(object, key), key, most);
}

static const char *text_in(struct reader *reader, const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    g_autofree char *bytes =
        text ? g_convert(text, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL) : NULL;
    return expect(reader, bytes, key) ? g_intern_string(bytes) : "";
}

static int choice_in(struct reader *reader, const json_t *object, const char *key,
                     const char *const *words) {
    const char *word = text_in(reader, object, key);
    int index = 0;
    while (words[index] && strcmp(words[index], word) != 0) index++;
    return expect(reader, words[index], key) ? index : 0;
}

#define CHOICE(object, key, ...) choice_in(reader, object, key, (const char *[]){__VA_ARGS__, NULL})

static const json_t *list_in(struct reader *reader, const json_t *object, const char *key) {
    const json_t *list = json_object_get(object, key);
    expect(reader, json_is_array(list), key);
    return list;
}

static bool map_file(const char *path, struct file *file, const char *hash, GError **error) {
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return fail(error, "%s: %s", path, g_strerror(errno));
    bool fits =
        fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size == file->size;
    file->bytes = fits && file->size ? mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, fd, 0) : "";
    close(fd);
    if (file->bytes == MAP_FAILED) return fail(error, "%s: %s", path, g_strerror(errno));
    if (fits && hash_bytes(0, file->bytes, file->size) == g_ascii_strtoull(hash, NULL, 16))
        return true;
    return fail(error, "%s: is not as it was captured%s", path,
                file->options ? "; capture again, and give an edited copy to --source" : "");
}

static bool read_files(struct reader *reader, const json_t *manifest, GError **error) {
    FOR_EACH_JSON (row, list_in(reader, manifest, "files")) {
        struct file file = {text_in(reader, row, "name"),
                            json_object_get(row, "options") ? text_in(reader, row, "options")
                                                            : NULL,
                            .size = size_in(reader, row, "bytes", SIZE_MAX)};
        const char *hash = text_in(reader, row, "hash");
        expect(reader, *file.name != '.' && !strstr(file.name, "/../"), "name");
        if (reader->bad_key) break;
        g_autofree char *path = g_build_filename(reader->capture->folder, file.name, NULL);
        if (!map_file(path, &file, hash, error)) return false;
        g_array_append_val(reader->capture->files, file);
    }
    return true;
}

static const struct file *file_named(struct reader *reader, const char *name, const char *key) {
    static const struct file none = {"", "", "", 0};
    FOR_EACH_IN (const struct file, file, reader->capture->files)
        if (strcmp(file->name, name) == 0) return file;
    expect(reader, false, key);
    return &none;
}

static struct memory read_memory(struct reader *reader, const json_t *row) {
    const struct file *before = file_named(reader, text_in(reader, row, "before"), "before");
    struct memory memory = {CHOICE(row, "kind", "buffer", "image", "svm"), .bytes = before->size,
                            before->bytes};
    expect(reader, memory.bytes, "before");
    if (json_object_get(row, "after")) {
        const struct file *after = file_named(reader, text_in(reader, row, "after"), "after");
        expect(reader, after->size == before->size, "after");
        memory.after = after->bytes;
    }
    reader->capture->lacks_outputs |= !memory.after;
    if (memory.kind != MEMORY_IMAGE) return memory;
    memory.format = (cl_image_format){size_in(reader, row, "channel_order", UINT32_MAX),
                                      size_in(reader, row, "channel_type", UINT32_MAX)};
    memory.shape = (cl_image_desc){
        size_in(reader, row, "type", UINT32_MAX), size_in(reader, row, "width", memory.bytes),
        size_in(reader, row, "height", memory.bytes), size_in(reader, row, "depth", memory.bytes),
        .image_array_size = size_in(reader, row, "layers", memory.bytes)};
    return memory;
}

static void read_value(struct reader *reader, const char *hex, struct argument *argument) {
    argument->bytes = strlen(hex) / 2;
    expect(reader,
           argument->bytes && strspn(hex, "0123456789abcdefABCDEF") == 2 * argument->bytes &&
               !hex[2 * argument->bytes],
           "hex");
    guint8 *bytes = g_malloc0(argument->bytes + 1);
    for (size_t i = 0; !reader->bad_key && i < argument->bytes; i++)
        bytes[i] = g_ascii_xdigit_value(hex[2 * i]) << 4 | g_ascii_xdigit_value(hex[2 * i + 1]);
    argument->value = intern(bytes, argument->bytes);
    g_free(bytes);
}

static struct argument read_argument(struct reader *reader, const json_t *row) {
    const struct capture *capture = reader->capture;
    struct argument argument = {.kind = CHOICE(row, "kind", "value", "local", "sampler", "memory")};
    if (argument.kind == ARGUMENT_VALUE) {
        read_value(reader, text_in(reader, row, "hex"), &argument);
    } else if (argument.kind == ARGUMENT_LOCAL) {
        argument.bytes = size_in(reader, row, "bytes", UINT32_MAX);
    } else if (argument.kind == ARGUMENT_SAMPLER) {
        argument.normalized = size_in(reader, row, "normalized", 1);
        argument.addressing = size_in(reader, row, "addressing", UINT32_MAX);
        argument.filter = size_in(reader, row, "filter", UINT32_MAX);
    } else if (expect(reader, capture->memories->len, "memory")) {
        argument.memory = size_in(reader, row, "memory", capture->memories->len - 1);
        size_t bytes = capture_memory(capture, argument.memory)->bytes;
        argument.offset = size_in(reader, row, "offset", bytes);
        argument.bytes = size_in(reader, row, "bytes", bytes - argument.offset);
    }
    return argument;
}

static void read_sizes(struct reader *reader, const json_t *manifest, const char *key,
                       size_t sizes[3], size_t most) {
    const json_t *list = list_in(reader, manifest, key);
    expect(reader, json_array_size(list) == reader->capture->dimensions, key);
    for (size_t i = 0; i < reader->capture->dimensions; i++)
        sizes[i] = as_size(reader, json_array_get(list, i), key, most);
}

static void read_launch(struct reader *reader, const json_t *manifest) {
    static const char *const programs[] = {CAPTURE_SOURCE, CAPTURE_SOURCE, "kernel.spv",
                                           "kernel.binary"};
    struct capture *capture = reader->capture;
    capture->run_id = text_in(reader, manifest, "run_id");
    capture->kernel = text_in(reader, manifest, "kernel");
    capture->launch = size_in(reader, manifest, "launch", SIZE_MAX);
    capture->device = text_in(reader, manifest, "device");
    capture->options = text_in(reader, manifest, "options");
    capture->origin = CHOICE(manifest, "origin", "source", "linked", "il", "binary");
    capture->program = file_named(reader, programs[capture->origin], "files");
    expect(reader, !capture->program->options == (capture->origin > ORIGIN_LINKED), "files");
    capture->dimensions = CLAMP(json_array_size(json_object_get(manifest, "global")), 1, 3);
    read_sizes(reader, manifest, "global", capture->global, SIZE_MAX);
    read_sizes(reader, manifest, "local", capture->local.sizes, 1 << 20);
    read_sizes(reader, manifest, "offset", capture->offset, SIZE_MAX);
    for (cl_uint i = 0; i < capture->dimensions; i++) expect(reader, capture->global[i], "global");
    FOR_EACH_JSON (row, list_in(reader, manifest, "memories"))
        g_array_append_vals(capture->memories, (struct memory[]){read_memory(reader, row)}, 1);
    FOR_EACH_JSON (row, list_in(reader, manifest, "arguments"))
        g_array_append_vals(capture->arguments, (struct argument[]){read_argument(reader, row)}, 1);
}

bool capture_read(const char *folder, struct capture *capture, GError **error) {
    *capture = (struct capture){folder, .files = g_array_new(false, false, sizeof(struct file)),
                                g_array_new(false, false, sizeof(struct memory)),
                                g_array_new(false, false, sizeof(struct argument))};
    g_autofree char *path = g_build_filename(folder, CAPTURE_MANIFEST, NULL);
    if (access(folder, F_OK) != 0) return fail(error, "%s: %s", folder, g_strerror(errno));
    if (access(path, F_OK) != 0 && errno != EACCES)
        return fail(
            error,
            "%s: is not a capture. `clprof --capture KERNEL ./app` makes one, as captures/KERNEL",
            folder);
    json_auto_t *manifest = document_read(path, error);
    if (!manifest) return false;
    struct reader *reader = &(struct reader){capture, NULL};
    CHOICE(manifest, "format", CAPTURE_FORMAT);
    size_t version = size_in(reader, manifest, "version", SIZE_MAX);
    if (!reader->bad_key && version > CAPTURE_VERSION)
        return fail(error, "%s: has version %zu, which needs a newer clprof", path, version);
    expect(reader, version, "version");
    if (!read_files(reader, manifest, error)) return false;
    read_launch(reader, manifest);
    return !reader->bad_key || fail(error, "%s: \"%s\" is missing or wrong", path, reader->bad_key);
}

void capture_clear(struct capture *capture) {
    if (!capture->files) return;
    FOR_EACH_IN (const struct file, file, capture->files)
        if (file->size) munmap((void *)file->bytes, file->size);
    g_array_unref(capture->files);
    g_array_unref(capture->memories);
    g_array_unref(capture->arguments);
}

const char *sizes_text(const size_t sizes[3]) {
    if (!sizes[0]) return "auto";
    return extent_text((uint64_t[]){sizes[0], sizes[1], sizes[2]}, 1 + !!sizes[1] + !!sizes[2]);
}
