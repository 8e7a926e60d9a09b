/* The namelist &gptlnl. Its variables are the options, and three that take words. */
#include "timers/input/namelist.h"

#include "timers/engine.h"
#include "timers/gptl/options.h"
#include "timers/gptl/status.h"
#include "timers/input/text_file.h"

#include <stdlib.h>
#include <strings.h>

enum { MAX_EVENTS = 99, UNSET = INT_MIN };

struct gptlnl {
    int options[OPTIONS]; /* first, for options_variable() */
    char print_method[NAMELIST_TEXT_SIZE], utr[NAMELIST_TEXT_SIZE];
    char eventlist[MAX_EVENTS][NAMELIST_TEXT_SIZE];
};

/* In the order of their numbers, from 1. */
static const char *const methods[] = {"first_parent", "last_parent", "most_frequent", "full_tree",
                                      NULL};
static const char *const clocks[] = {"gettimeofday", "nanotime", "read_real_time", "mpiwtime",
                                     "clockgettime", "papitime", "placebo",        NULL};

static bool read_file(const char *path, struct gptlnl *values) {
    enum { TEXTS = 3 };
    struct namelist_variable variables[TEXTS + OPTIONS + 1] = {
        /* The first of a name counts, so this hides the number. */
        {"print_method", SETTING_TEXT, offsetof(struct gptlnl, print_method), 0},
        {"utr", SETTING_TEXT, offsetof(struct gptlnl, utr), 0},
        {"eventlist", SETTING_TEXT, offsetof(struct gptlnl, eventlist), MAX_EVENTS},
    };
    for (int option = 0, count = TEXTS; option < OPTIONS; option++) {
        values->options[option] = UNSET;
        variables[count] = options_variable(option);
        count += variables[count].name != NULL;
    }
    char *text = NULL;
    if (!text_file_load(path, &text)) return false;
    enum namelist_result result = namelist_read(path, text, "&gptlnl", variables, values);
    if (result == NAMELIST_ABSENT)
        STATUS_WARN("cannot read %s: %s", path,
                    text ? "it has no &gptlnl" : "there is no such file");
    free(text);
    return result == NAMELIST_READ;
}

/* As in GPTL, an unknown word is named and left out. */
static int number_of(const char *path, const char *variable, const char *word,
                     const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (strcasecmp(word, words[i]) == 0) return i + 1;
    if (*word) STATUS_WARN("%s: there is no %s '%s'; it is ignored", path, variable, word);
    return UNSET;
}

int GPTLprocess_namelist(const char *path) {
    struct gptlnl values = {0};
    if (status_require_uninitialized(__func__)) return -1;
    if (!read_file(path, &values)) return status_result(-1);
    values.options[GPTLprint_method] =
        number_of(path, "print_method", values.print_method, methods);
    /* These two decide how the others are announced. */
    const int first[] = {GPTLonlyprint_rank0, GPTLverbose};
    for (int i = -2; i < OPTIONS; i++) {
        int option = i < 0 ? first[i + 2] : i;
        if (values.options[option] != UNSET) GPTLsetoption(option, values.options[option]);
        values.options[option] = UNSET;
    }
    int clock = number_of(path, "utr", values.utr, clocks);
    if (clock != UNSET) GPTLsetutr(clock);
    for (int i = 0, code; i < MAX_EVENTS; i++) {
        /* An event that cannot be counted is no error here, so the engine is asked first. */
        const char *name = values.eventlist[i];
        if (*name && engine->find_counter(name, &code) == 0 &&
            GPTLevent_name_to_code(name, &code) == 0)
            GPTLsetoption(code, 1);
    }
    return 0;
}
