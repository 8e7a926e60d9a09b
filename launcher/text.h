/* Messages and strings. The launcher is short-lived, and most of its strings last until it ends. */
#pragma once

#include <stdlib.h>

enum { STATUS_USAGE = 2, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* One line on stderr, after "clprof: ". Control characters in it are made harmless. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
#define fail(status, ...) (say(__VA_ARGS__), exit(status))

/* Never NULL, and never to be freed. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_of(const char *format, ...);

/* A list that ends with NULL, as execv() wants it. It borrows its strings. All zero is empty. */
struct strings {
    char **items;
    size_t count;
};

void strings_add(struct strings *list, const char *string);
