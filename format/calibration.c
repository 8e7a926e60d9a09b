#include "format/calibration.h"

#include "format/hash.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The base directory specification has a relative path ignored. */
static const char *folder_in(const char *variable) {
    const char *folder = secure_getenv(variable);
    return folder && *folder == '/' ? folder : NULL;
}

uint64_t calibration_key(const struct device_record *device) {
    const struct string parts[] = {device->platform, device->name, device->driver};
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        hash = hash_bytes(hash, parts[i].data, parts[i].size);
    return hash;
}

char *calibration_path(uint64_t key) {
    const char *cache = folder_in("XDG_CACHE_HOME"), *home = folder_in("HOME");
    char *path;
    bool named = (cache || home) && asprintf(&path, "%s%s/clprof/device-%016" PRIx64, cache ?: home,
                                             cache ? "" : "/.cache", key) > 0;
    return named ? path : NULL;
}

#define LINE(name) #name " %" PRIu64 "\n"
#define ADDRESS(name) &found.name,
#define VALUE(name) , calibration->name

struct calibration calibration_read(const char *path) {
    char text[CALIBRATION_TEXT_SIZE] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), end = 0;
    ssize_t size = fd < 0 ? 0 : read(fd, text, sizeof text - 1);
    if (fd >= 0) close(fd);
    struct calibration found;
    /* NOLINTNEXTLINE(cert-err34-c): a number that is out of range reads as the largest */
    sscanf(text, CALIBRATION_FIGURES(LINE) "%n", CALIBRATION_FIGURES(ADDRESS) & end);
    return end && text[size - 1] == '\n' ? found : (struct calibration){0};
}

void calibration_format(const struct calibration *calibration, char text[CALIBRATION_TEXT_SIZE]) {
    snprintf(text, CALIBRATION_TEXT_SIZE, CALIBRATION_FIGURES(LINE) CALIBRATION_FIGURES(VALUE));
}
