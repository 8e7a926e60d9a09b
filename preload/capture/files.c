#include "preload/capture/files.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *text_of(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return size < 0 ? NULL : text;
}

struct file *files_add(struct files *files, char *name, char *bytes, size_t size) {
    struct file *file = name && bytes ? malloc(sizeof *file) : NULL;
    if (!file) {
        files->lacks_memory = true;
        free(name);
        free(bytes);
        return NULL;
    }
    *file = (struct file){.name = name, .bytes = bytes, .size = size};
    *(files->last ? &files->last->next : &files->first) = file;
    return files->last = file;
}

struct file *files_find(const struct files *files, const char *name) {
    struct file *file = files->first;
    while (file && strcmp(file->name, name) != 0) file = file->next;
    return file;
}

void files_clear(struct files *files) {
    for (struct file *file = files->first, *next; file; file = next) {
        next = file->next;
        free(file->name);
        free(file->bytes);
        free(file->options);
        free(file);
    }
    *files = (struct files){0};
}
