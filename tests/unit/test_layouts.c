/* The GPTL and Octopus layouts of traces that a program cannot be made to write on demand. */
#include "analyzer/cli/command.h"
#include "tests/support/builder.h"
#include "tests/support/suite.h"

#include <glib/gstdio.h>

static const char *const formats[] = {"gptl", "gptl-stats", "octopus"};

/* The report of a trace with these launches of 2 ms. */
static char *layout(const char *format, int timed, int untimed) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *trace = g_build_filename(folder, "trace.bin", NULL);
    g_autofree char *out = g_build_filename(folder, "out", NULL);
    struct builder *builder = builder_open(trace, NULL);
    uint32_t site = builder_kernel_site(builder, "tick", builder_stack(builder, "main app.c:9"));
    for (int i = 0; i < timed; i++) builder_run(builder, site, 2000000);
    for (int i = 0; i < untimed; i++)
        BUILDER_ADD(builder, COMMAND, command, .site = site, .thread = 1, .queue = 1,
                    .state = COMMAND_UNTIMED, .enter_ns = builder->now_ns,
                    .return_ns = builder->now_ns);
    builder_close(builder, END_EXIT);

    char *arguments[] = {"clprof-report", "--format", (char *)format, "-o", out, trace, NULL};
    char *text = NULL;
    ck_assert_int_eq(report_main(G_N_ELEMENTS(arguments) - 1, arguments, (struct cluster){0}), 0);
    ck_assert(g_file_get_contents(out, &text, NULL, NULL));
    g_remove(out);
    g_remove(trace);
    g_rmdir(folder);
    return text;
}

START_TEST(estimates_are_marked) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *exact = layout(formats[i], 7, 0), *estimated = layout(formats[i], 3, 4);
        ck_assert(strstr(exact, " 0.014000") && strstr(estimated, " 0.014000"));
        ck_assert(!strstr(exact, "estimate") && strstr(estimated, "is an estimate"));
    }
}
END_TEST

START_TEST(a_run_without_commands_has_its_headers) {
    const char *const headers[] = {"UTR Overhead", "walltotal", "COMPLETE_RUN"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *text = layout(formats[i], 0, 0);
        ck_assert(strstr(text, headers[i]) && !strstr(text, "tick"));
    }
}
END_TEST

SUITE_MAIN("layouts", estimates_are_marked, a_run_without_commands_has_its_headers)
