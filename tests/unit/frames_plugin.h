/* What test_unwind.c asks of its plugin: to call `probe` below a chain of frames. */
#pragma once

enum { SHAPE_PLAIN = 0, SHAPE_TWIN = 1, SHAPE_GROWING = 4, SHAPE_SIGNAL = 8, SHAPE_COUNT = 9 };
enum { PATH_MAX_LENGTH = 200 };

struct path {
    void (*probe)(void);
    int length;
    unsigned char shapes[PATH_MAX_LENGTH];
    unsigned sizes[PATH_MAX_LENGTH]; /* for alloca() */
};

typedef void step(const struct path *path, int at);
typedef void follower(const struct path *path);
