#include "analyzer/source/source.h"
#include "format/codec.h"
#include "tests/support/suite.h"

#include <glib.h>

static void assert_at(const char *source, const char *file, uint32_t line) {
    struct source_kernel found;
    ck_assert_msg(source_find_kernel(string_of(source), "k", &found), "not found in %s", source);
    ck_assert_pstr_eq(found.file, file);
    ck_assert_uint_eq(found.line, line);
    g_free(found.file);
}

START_TEST(the_definition_is_found_among_other_mentions) {
    assert_at("// kernel void k() {}\n"
              "/* void k() {\n } */ kernel void k(int);\n"
              "#define CALL \\\n void k() {}\n"
              "void kk() { printf(\"void k() {\"); k(1); }\n"
              "#if 0\n#if 1\n#endif\nkernel void k() {}\n#endif\n"
              "__kernel void __attribute__((reqd_work_group_size(1, 1, 1)))\n"
              "k (global void *x) {}\n",
              NULL, 13);
}

START_TEST(line_markers_are_honoured) {
    assert_at("\n#line 40 \"a/b.cl\"\n\nkernel void k() {}", "a/b.cl", 41);
    assert_at("#line 1 \"a.cl\"\n  #  line 7\nkernel void k() {}\n#line 9 \"z.cl\"", "a.cl", 7);
    assert_at("# 12 \"cpp.cl\" 2\nkernel void k() {}", "cpp.cl", 12);
    assert_at("#if 0\n#line 50 \"no.cl\"\n#endif\nkernel void k() {}", NULL, 4);
}

START_TEST(every_kind_of_line_end_counts_once) {
    assert_at("\xef\xbb\xbf#line 5 \"a.cl\"\r\n#define A \\\r\n 1\r\nkernel void k() {}", "a.cl",
              7);
    assert_at("// one\r\rkernel void k() {}", NULL, 3);
}

START_TEST(a_name_made_by_a_macro_is_not_guessed) {
    struct source_kernel found;
    const char *source = "#define K(n) kernel void n() {}\nK(k)\nkernel void other() {}";
    ck_assert(!source_find_kernel(string_of(source), "k", &found));
}

static bool has_loop(const char *source) {
    struct source_kernel found;
    ck_assert(source_find_kernel(string_of(source), "k", &found));
    return found.has_loop;
}

START_TEST(loops_count_wherever_the_kernel_could_reach_them) {
    ck_assert(has_loop("kernel void k() { if (1) { for (;;); } }"));
    ck_assert(has_loop("void f() { while (1); } kernel void k() { f(); }"));
    ck_assert(has_loop("#define EACH for (;;)\nkernel void k() { EACH; }"));
    ck_assert(!has_loop("kernel void j() { for (;;); } kernel void k() { /* for */ format(); }"));
}

START_TEST(any_text_is_read_within_its_bounds) {
    static const char *const pieces[] = {"void ", "k",  "(", "{",     "}", "\"",   "\\", "\n", "\r",
                                         "/*",    "//", "#", "line ", "9", "if 0", ";",  "'"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned hits = 0;
    for (int trial = 0; trial < 20000; trial++) {
        g_autoptr(GString) text = g_string_new(trial % 2 ? "void k(" : "");
        for (int i = g_rand_int_range(random, 1, 12); i > 0; i--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *exact = g_memdup2(text->str, text->len);
        struct source_kernel found;
        if (!source_find_kernel((struct string){exact, text->len}, "k", &found)) continue;
        ck_assert(found.begin < found.end && found.end <= text->len);
        g_free(found.file);
        hits++;
    }
    ck_assert_uint_gt(hits, 100);
}

SUITE_MAIN("kernel source", the_definition_is_found_among_other_mentions, line_markers_are_honoured,
           every_kind_of_line_end_counts_once, a_name_made_by_a_macro_is_not_guessed,
           loops_count_wherever_the_kernel_could_reach_them, any_text_is_read_within_its_bounds)
