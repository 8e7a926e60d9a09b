/* The command line. */
#pragma once

#include "format/settings.h"
#include "launcher/text.h"

struct options {
    char **command;           /* the program and its arguments; part of argv */
    unsigned runs;            /* 0 without --runs */
    struct strings passed_on; /* to the gate or the doctor; else empty */
    bool no_report, all, doctor;
    struct settings settings;
};

/* Options that stand for a setting are put into the environment. Ends the process after --help,
 * --version, wrong usage, or a setting that makes no sense. */
void options_read(int argc, char **argv, struct options *options);
