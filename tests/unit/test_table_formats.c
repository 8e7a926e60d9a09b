/* One table, as each format draws it. */
#include "analyzer/table/print.h"
#include "tests/support/suite.h"

static const char *drawn(void (*print)(const struct table *table, FILE *out)) {
    struct table *table =
        table_new("Parts", ": a *few*",
                  "part:name|unused:time|total:time|share:share|:bar|rate:rate|rank:id");
    ROW(table, TEXT("=a|b"), EMPTY, ESTIMATE_IF(true, 1500000), QUOTIENT(3, 4), QUOTIENT(1, 12),
        QUOTIENT(2000, 1000), NUMBER(-1));
    table_add(table, 1, CELLS(TEXT("\x1b[2J"), EMPTY, KNOWN_IF(false, 7), QUOTIENT(0, 4)));
    ck_assert_uint_eq(table_limit(table, 5, &(struct options){.top = 2}, 4), 2);
    table_note(table, "Ask @%s.", "me");
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    print(table, out);
    fclose(out);
    table_free(table);
    return intern_text(text);
}

static void print_text(const struct table *table, FILE *out) {
    table_print_text(table, &(struct terminal){out, USUAL_COLUMNS, false, false});
}

static const char *fitted(unsigned width, bool whole) {
    struct table *table = table_new("", "", "name:name|line:line|total:time|more:count?");
    const char *names[] = {"update_halo_left_cell_with_a_long_name_ocl_kernel",
                           "update_halo_left_face_with_a_long_name_ocl_kernel",
                           "reduce_the_minimum_over_all_the_cells_of_the_mesh"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        ROW(table, TEXT(names[i]),
            {CELL_TEXT, .text = "update_halo (update_halo_kernel_ocl.C:785)",
             .brief = "update_halo_kernel_ocl.C:785"},
            NUMBER(5), NUMBER(7));
    g_autofree char *text = NULL;
    FILE *out = open_memstream(&text, &(size_t){0});
    table_print_text(table, &(struct terminal){out, width, false, whole});
    fclose(out);
    table_free(table);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) ck_assert_uint_le(strlen(*line), width);
    return intern_text(text);
}

START_TEST(a_narrow_terminal_cuts_no_line_and_makes_no_two_names_alike) {
    for (unsigned width = 60; width < 120; width++) {
        const char *text = fitted(width, false);
        ck_assert_ptr_nonnull(strstr(text, "update_halo_kernel_ocl.C:785"));
        ck_assert(strstr(text, "left_c") && strstr(text, "left_f"));
        ck_assert(!strstr(text, "...") || width < 2 + 49 + 2 + 28 + 2 + 5);
        text = fitted(width, true);
        ck_assert(!strstr(text, "...") && strstr(text, "update_halo (") && strstr(text, "more"));
    }
    ck_assert_ptr_nonnull(strstr(fitted(70, false), "reduce_the"));
}

START_TEST(text_has_units_marks_and_indentation) {
    ck_assert_str_eq(drawn(print_text), "\nPARTS: a *few*\n"
                                        "  part          total  share           rate  rank\n"
                                        "  =a|b       ~1.50 ms    75%  ##  2.00 GB/s    -1\n"
                                        "    \\x1b[2J         -     0%\n"
                                        "  ... and 3 more; --all shows them.\n"
                                        "  Ask @me.\n");
}

START_TEST(markdown_keeps_names_out_of_the_markup) {
    ck_assert_str_eq(drawn(table_print_markdown), "\n### Parts: a \\*few\\*\n\n"
                                                  "| Part | Total | Share | Rate | Rank |\n"
                                                  "| --- | ---: | ---: | ---: | ---: |\n"
                                                  "| `=a\\|b` | ~1.50 ms | 75% | 2.00 GB/s | -1 |\n"
                                                  "| &emsp;`\\x1b[2J` | - | 0% |  |  |\n"
                                                  "\n... and 3 more; --all shows them.\n"
                                                  "\n`Ask @me.`\n");
}

START_TEST(markdown_cuts_no_sentence_of_a_list) {
    g_autofree char *sentence = g_strnfill(300, 'x'), *text = NULL;
    struct table *table = table_new("", "", "advice:name");
    table->layout = LAYOUT_LIST;
    ROW(table, TEXT(sentence));
    FILE *out = open_memstream(&text, &(size_t){0});
    table_print_markdown(table, out);
    fclose(out);
    table_free(table);
    ck_assert_ptr_nonnull(strstr(text, sentence));
}

START_TEST(csv_has_plain_numbers_and_says_which_are_estimates) {
    ck_assert_str_eq(drawn(table_print_csv), "part,unused,total,share,rate,rank,depth,marks\n"
                                             "'=a|b,,1500000,0.75,2e+09,-1,0,~total\n"
                                             "\\x1b[2J,,,0,,,1,\n");
}

SUITE_MAIN("table", a_narrow_terminal_cuts_no_line_and_makes_no_two_names_alike,
           text_has_units_marks_and_indentation, markdown_keeps_names_out_of_the_markup,
           markdown_cuts_no_sentence_of_a_list, csv_has_plain_numbers_and_says_which_are_estimates)
