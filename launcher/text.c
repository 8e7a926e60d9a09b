#include "launcher/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

/* Every string stays reachable from here, or a leak checker would report it. */
static struct strings kept;

__attribute__((noreturn)) static void out_of_memory(void) {
    fputs("clprof: out of memory\n", stderr);
    exit(STATUS_USAGE);
}

static char *text_from(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0) out_of_memory();
    strings_add(&kept, text);
    return text;
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *line = text_from(format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at)) *at = '?';
    fprintf(stderr, "clprof: %s\n", line);
}

char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_from(format, arguments);
    va_end(arguments);
    return text;
}

void strings_add(struct strings *list, const char *string) {
    list->items = reallocarray(list->items, list->count + 2, sizeof *list->items);
    if (!list->items) out_of_memory();
    list->items[list->count++] = (char *)string;
    list->items[list->count] = NULL;
}
