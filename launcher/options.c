#include "launcher/options.h"

#include "format/identity.h"
#include "launcher/text.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_HOST_RATE "421" /* in step with no tick of the kernel's, and seldom with a loop */

enum { MAX_RUNS = 999 };
enum {
    OPTION_SETTING = 256,
    OPTION_RUNS,
    OPTION_NO_REPORT,
    OPTION_ALL,
    OPTION_DOCTOR,
    OPTION_GATE
};

static const struct {
    const char *option, *variable, *value, *help;
} setting_options[] = {
    {"output", "CLPROF_OUTPUT", "PATH", "the trace (trace.bin); %p pid, %r rank, %h host, %j job"},
    {"overhead", "CLPROF_OVERHEAD", "PERCENT",
     "stay within this slowdown; estimates short kernels"},
    {"stack-depth", "CLPROF_STACK_DEPTH", "N", "frames to keep (64); 0 for none"},
    {"device", "CLPROF_DEVICE", "0|1", "0 records the host side only"},
    {"host-rate", "CLPROF_HOST_RATE", "N",
     "samples a second of each thread (" DEFAULT_HOST_RATE "); 0 for none"},
    {"host-mode", "CLPROF_HOST_MODE", "HOW", "perf (the default), or timer where that is refused"},
    {"ranks", "CLPROF_RANKS", "LIST", "MPI ranks that record, such as 0,8-15 (all)"},
    {"max-size", "CLPROF_MAX_SIZE", "SIZE", "past this size a trace keeps only totals (1G)"},
    {"window", "CLPROF_WINDOW", "RANGE", "record only 10s-20s, or the commands 1000-2000"},
    {"sources", "CLPROF_SOURCES", "0|1", "0 keeps kernel sources out of the trace"},
    {"capture", "CLPROF_CAPTURE", "KERNEL@N", "save its Nth launch (the first) for clprof-replay"},
    {"capture-size", "CLPROF_CAPTURE_SIZE", "SIZE", "the most memory that a capture holds (1G)"},
    {"unwind", "CLPROF_UNWIND", "HOW", "fast (the default), or libunwind for no shortcuts"},
};

/* These go to the gate as they are, and two of them to the doctor. */
static const struct option gate_options[] = {
    {"against", required_argument, NULL, OPTION_GATE},
    {"budget", required_argument, NULL, OPTION_GATE},
    {"threshold", required_argument, NULL, OPTION_GATE},
    {"ignore", required_argument, NULL, OPTION_GATE},
    {"fail-on", required_argument, NULL, OPTION_GATE},
    {"settings", required_argument, NULL, OPTION_GATE},
    {"format", required_argument, NULL, OPTION_GATE},
    {"strict", no_argument, NULL, OPTION_GATE},
};

enum {
    SETTING_OPTIONS = sizeof setting_options / sizeof *setting_options,
    GATE_OPTIONS = sizeof gate_options / sizeof *gate_options,
};

static void print_help(void) {
    puts("Usage: clprof [OPTION...] [--] PROGRAM [ARGUMENT...]\n"
         "Runs an OpenCL program, records a trace, and prints where the time went on stderr.\n");
    for (int i = 0; i < SETTING_OPTIONS; i++)
        printf("  %s --%-17s %s\n", i ? "   " : "-o,",
               text_of("%s %s", setting_options[i].option, setting_options[i].value),
               setting_options[i].help);
    puts("      --against COMMAND   is PROGRAM slower? Runs both in turns, into -o DIR (against)\n"
         "      --budget TIME       for --against (60s), which also takes the options of compare\n"
         "      --runs N            run N times, into one folder each under -o DIR (runs)\n"
         "      --all               print the whole report, not its first screen\n"
         "      --doctor            test each device, and measure it; takes --format json\n"
         "      --no-report         only record\n"
         "  -h, --help              print this help\n"
         "  -V, --version           print the version\n\n"
         "  clprof ./app                     then, for more: clprof-report trace.bin\n"
         "  clprof mpirun -n 4 ./app\n"
         "  clprof --against './base/app in.dat' ./app in.dat\n\n"
         "clprof ends as the program did, or with status 2 after wrong usage. See man clprof.");
}

static unsigned parse_runs(const char *text) {
    char *end;
    long runs = strtol(text, &end, 10);
    if (runs < 1 || runs > MAX_RUNS || end[strspn(end, " \t\r\n")])
        fail(STATUS_USAGE, "--runs %s: expected a number from 1 to %d", text, MAX_RUNS);
    return (unsigned)runs;
}

static void complain(const char *message) {
    say("%s", message);
}

static const char *misspelt_names;

static void warn_of_name(const char *name, const char *message) {
    say("%s", message);
    misspelt_names = text_of("%s %s", name, misspelt_names ?: "");
}

static void apply(int option, struct options *options) {
    switch (option) {
    case 'h': print_help(); exit(EXIT_SUCCESS);
    case 'V': puts("clprof " CLPROF_VERSION); exit(EXIT_SUCCESS);
    case OPTION_RUNS: options->runs = parse_runs(optarg); break;
    case OPTION_NO_REPORT: options->no_report = true; break;
    case OPTION_DOCTOR: options->doctor = true; break;
    case OPTION_ALL: options->all = true; break;
    default: fail(STATUS_USAGE, "try clprof --help");
    }
}

static bool is_for_doctor(const char *option) {
    return strcmp(option, "format") == 0 || strcmp(option, "budget") == 0;
}

void options_read(int argc, char **argv, struct options *options) {
    struct option known[SETTING_OPTIONS + GATE_OPTIONS + 7] = {
        [SETTING_OPTIONS + GATE_OPTIONS] = {"runs", required_argument, NULL, OPTION_RUNS},
        {"no-report", no_argument, NULL, OPTION_NO_REPORT},
        {"all", no_argument, NULL, OPTION_ALL},
        {"doctor", no_argument, NULL, OPTION_DOCTOR},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
    };
    for (int i = 0; i < SETTING_OPTIONS; i++)
        known[i] =
            (struct option){setting_options[i].option, required_argument, NULL, OPTION_SETTING};
    memcpy(known + SETTING_OPTIONS, gate_options, sizeof gate_options);

    *options = (struct options){0};
    bool has_base = false, suits_doctor = true;
    argv[0] = "clprof"; /* getopt starts its messages with it */
    for (int option, index = 0;
         (option = getopt_long(argc, argv, "+o:f:hV", known, &index)) >= 0;) {
        if (option == 'o' || option == OPTION_SETTING)
            setenv(setting_options[option == 'o' ? 0 : index].variable, optarg, true);
        else if (option == 'f')
            strings_add(&options->passed_on, text_of("--format=%s", optarg));
        else if (option == OPTION_GATE)
            strings_add(&options->passed_on,
                        text_of("--%s%s%s", known[index].name, optarg ? "=" : "", optarg ?: ""));
        else
            apply(option, options);
        has_base |= option == OPTION_GATE && index == SETTING_OPTIONS;
        suits_doctor &= option == OPTION_DOCTOR || option == 'f' ||
                        (option == OPTION_GATE && is_for_doctor(known[index].name));
    }
    if (options->doctor && (!suits_doctor || optind < argc))
        fail(STATUS_USAGE, "--doctor takes no program, and no options but --format and --budget");
    if (options->doctor) return;
    if (options->passed_on.count && !has_base)
        fail(STATUS_USAGE, "%s needs --against", options->passed_on.items[0]);
    if (has_base && options->runs)
        fail(STATUS_USAGE, "--against chooses the number of runs: leave out --runs");
    if (optind >= argc) fail(STATUS_USAGE, "no program to run; try clprof --help");
    options->command = argv + optind;

    bool repeats = options->runs || has_base;
    if (repeats && !FIRST_SET("CLPROF_OUTPUT"))
        setenv("CLPROF_OUTPUT", has_base ? "against" : "runs", true);
    /* Runs that are to be compared are disturbed as little as possible. */
    if (!FIRST_SET("CLPROF_HOST_RATE"))
        setenv("CLPROF_HOST_RATE", repeats ? "0" : DEFAULT_HOST_RATE, true);
    if (rank_from_environment() <= 0) settings_check_names(warn_of_name);
    if (misspelt_names) setenv("CLPROF_MISSPELT", misspelt_names, true);
    if (settings_read(&options->settings, complain)) exit(STATUS_USAGE);
}
