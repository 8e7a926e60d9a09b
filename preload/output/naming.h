/* Gives a trace its name without overwriting another. Only the writer's thread claims one. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct trace_name {
    char path[PATH_MAX];      /* absolute, with everything filled in */
    size_t folder_size;       /* with its slash */
    size_t rank_at, rank_end; /* what differs between the ranks' file names; can be empty */
    bool has_pid;
    bool is_stream; /* a device, a pipe or a descriptor: to be written to, and never renamed */
};

/* The name that this process should have, from CLPROF_OUTPUT. Returns 0 or -ENAMETOOLONG. */
int naming_choose(struct trace_name *name);

/* Those that lead to a file. The path is changed only meanwhile. */
void naming_make_folders(char *path);

/* Moves the locked trace at `path` to that name, or beside it when a live process or one of this
 * run has it, and updates `path`. What an earlier run left becomes NAME.old. 0 or -errno. */
int naming_claim(const struct trace_name *name, char path[PATH_MAX]);
