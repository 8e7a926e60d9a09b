/* The JSON document, which is written as it is made. */
#include "analyzer/read/run.h"
#include "tests/support/builder.h"
#include "tests/support/reports.h"
#include "tests/support/sample.h"
#include "tests/support/suite.h"

static void assert_written_as_built(const char *path) {
    json_auto_t *built = run_document((char *[]){(char *)path, NULL}, &(struct options){0}, NULL);
    g_autofree char *text = json_dumps(built, JSON_INDENT(1) | JSON_ENSURE_ASCII);
    ck_assert(output_of("json", path, NULL) == intern_printf("%s\n", text));
}

START_TEST(a_job_is_written_as_jansson_would_write_it_whole) {
    for (uint32_t rank = 0; rank < 3; rank++)
        sample_write(scratch_path(intern_printf("%u", rank)), rank, 3,
                     rank ? END_EXIT : END_NOT_YET);
    assert_written_as_built(scratch_path(""));
}

START_TEST(so_are_empty_lists_and_names_with_line_ends) {
    builder_close(builder_open(scratch_path("t"), NULL), END_EXIT);
    assert_written_as_built(scratch_path("t"));
    struct builder *b = builder_open(scratch_path("t"), NULL);
    builder_run(b, builder_kernel_site(b, "核\n\"", builder_stack(b, "ma\nin a.c:1")), 5);
    builder_close(b, END_EXIT);
    assert_written_as_built(scratch_path("t"));
}

SUITE_MAIN("json", a_job_is_written_as_jansson_would_write_it_whole,
           so_are_empty_lists_and_names_with_line_ends)
