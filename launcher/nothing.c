#include "launcher/nothing.h"

#include "launcher/text.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A cause that is certain, with its remedy, or NULL. */
static const char *known_cause(const struct attempt *attempt) {
    const char *name = attempt->options->command[0];
    const char *folder = dirname(text_of("%s", attempt->pattern));
    if (!strchr(folder, '%') && access(folder, W_OK) != 0)
        return text_of("%s: %s. Choose another place with -o.", folder, strerror(errno));
    if (attempt->program.is_privileged)
        return text_of(
            "%s is setuid or setgid, so LD_PRELOAD is ignored. Try a copy without that bit.", name);
    if (attempt->program.kind == PROGRAM_STATIC)
        return text_of("%s is statically linked, so nothing can be preloaded. Link it dynamically.",
                       name);
    if (attempt->program.kind == PROGRAM_FOREIGN)
        return text_of("%s is for another processor or word size. Build clprof for that one.",
                       name);
    return NULL;
}

static void list_possible_causes(const struct attempt *attempt) {
    say("A trace starts at the first OpenCL context, region or MPI call. Possible causes:");
    if (WIFSIGNALED(attempt->status))
        say("- It ended by a signal (%s), perhaps before it got that far.",
            strsignal(WTERMSIG(attempt->status)));
    else if (WEXITSTATUS(attempt->status))
        say("- It ended with status %d, perhaps before it got that far.",
            WEXITSTATUS(attempt->status));
    if (attempt->options->settings.rank_ranges)
        say("- CLPROF_RANKS may name none of its ranks. Try without it.");
    if (!attempt->loader.path)
        say("- No libOpenCL.so.1 was found. Install an OpenCL driver, or set LD_LIBRARY_PATH.");
    else if (!attempt->loader.has_layers)
        say("- %s has no layer support. Opened by its full path, it hides the calls: try "
            "ocl-icd's.",
            attempt->loader.path);
    say("- It may have found no device (try clinfo -l), or need an option to use OpenCL.");
    say("- sudo, env -i, ssh and containers drop the tracer. Put clprof after them.");
    say("- A process on another host or in the background may write its trace elsewhere, or "
        "later.");
}

void nothing_explain(const struct attempt *attempt) {
    struct stat output;
    if (stat(attempt->pattern, &output) == 0 && !S_ISREG(output.st_mode)) {
        say("no report: %s is not a regular file", attempt->pattern);
        return;
    }
    say("nothing was recorded.");
    const char *cause = known_cause(attempt);
    if (cause)
        say("%s", cause);
    else
        list_possible_causes(attempt);
}
