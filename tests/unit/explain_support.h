/* Builds a trace between begin() and explain(), which leaves its explanation in `found`. */
#pragma once

#include "analyzer/explain/explain.h"
#include "analyzer/read/reduce.h"
#include "tests/support/builder.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

#include <unistd.h>

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)

/* Each test runs in a process of its own. */
static char *path;
static struct builder *b;
static struct profile *profile;
static const struct explanation *found;

static inline void begin(void) {
    close(g_file_open_tmp("explain-XXXXXX", &path, NULL));
    b = builder_open(path, NULL);
    b->device_offset_ns = 3 * UINT64_C(86400000) * MS;
}

static inline void read_back(void) {
    static const struct options options;
    builder_close(b, END_EXIT);
    if (profile) profile_free(profile);
    profile = profile_read((char *[]){path, NULL}, &options, NULL);
    unlink(path);
    g_free(path);
    ck_assert_ptr_nonnull(profile);
    found = explanation_of(profile);
}

static inline void explain(void) {
    read_back();
    ck_assert_uint_eq(parts_sum_ns(found->run.part_ns), profile_wall_ns(profile));
}

static inline uint32_t kernel(const char *name) {
    return builder_kernel_site(b, name, builder_stack(b, "main app.c:1"));
}

static inline uint32_t call(const char *function, enum op op) {
    return builder_site(b, function, (struct site_record){.op = op});
}
