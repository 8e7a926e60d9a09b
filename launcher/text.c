#include "launcher/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static struct words kept; /* every string made, so that a leak checker sees that they are meant */

__attribute__((noreturn)) static void out_of_memory(void) {
    fputs("clprof: out of memory\n", stderr);
    exit(STATUS_USAGE);
}

static char *text_from(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0) out_of_memory();
    words_add(&kept, text);
    return text;
}

static void say_from(const char *format, va_list arguments) {
    char *line = text_from(format, arguments);
    for (char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at)) *at = '?';
    fprintf(stderr, "clprof: %s\n", line);
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_from(format, arguments);
    va_end(arguments);
}

void fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_from(format, arguments);
    va_end(arguments);
    exit(status);
}

char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_from(format, arguments);
    va_end(arguments);
    return text;
}

void words_add(struct words *words, const char *word) {
    words->items = reallocarray(words->items, words->count + 2, sizeof *words->items);
    if (!words->items) out_of_memory();
    words->items[words->count++] = (char *)word;
    words->items[words->count] = NULL;
}
