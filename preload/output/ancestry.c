#include "preload/output/ancestry.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ANCESTORS = 64 };

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum { STAT_STATE = 3, STAT_PARENT = 4, STAT_GROUP = 5, STAT_START = 22, STAT_IGNORED = 33 };

struct process {
    int pid, parent, group;
    uint64_t start_ticks, ignored_signals;
};

static int open_file(int pid, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

void ancestry_read(int pid, const char *name, char *text, size_t room) {
    int fd = open_file(pid, name);
    ssize_t size = fd < 0 ? 0 : read(fd, text, room - 1);
    if (fd >= 0) close(fd);
    while (size > 0 && !text[size - 1]) size--;
    for (ssize_t i = 0; i < size; i++)
        if (!text[i]) text[i] = ' ';
    text[size > 0 ? size : 0] = '\0';
}

/* All zero for one that cannot be seen. */
static struct process process_of(int pid) {
    char text[1024];
    ancestry_read(pid, "stat", text, sizeof text);
    struct process process = {0};
    const char *at = strrchr(text, ')'); /* ends the name, which can hold anything */
    for (int field = STAT_STATE; at && (at = strchr(at + 1, ' ')); field++) {
        uint64_t value = strtoull(at, NULL, 10);
        process.pid = pid;
        if (field == STAT_PARENT) process.parent = (int)value;
        if (field == STAT_GROUP) process.group = (int)value;
        if (field == STAT_START) process.start_ticks = value;
        if (field == STAT_IGNORED) process.ignored_signals = value;
    }
    return process;
}

static bool names_tracer(const char *entry, const char *prefix) {
    return strncmp(entry, prefix, strlen(prefix)) == 0 && strstr(entry, "libclprof.so");
}

/* The file holds the environment that the process was started with, whatever it has set since. */
static bool was_started_with_tracer(int pid) {
    int fd = open_file(pid, "environ");
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (!file) {
        if (fd >= 0) close(fd);
        return false;
    }
    bool was = false;
    char *entry = NULL;
    for (size_t room = 0; !was && getdelim(&entry, &room, '\0', file) > 0;)
        was = names_tracer(entry, "LD_PRELOAD=") || names_tracer(entry, "OPENCL_LAYERS=");
    free(entry);
    fclose(file);
    return was;
}

/* Only a shell with job control both ignores Ctrl-Z and puts its children in other groups. */
static bool is_job_of(const struct process *child, const struct process *parent) {
    return child->group != parent->group && (parent->ignored_signals >> (SIGTSTP - 1) & 1);
}

struct founder ancestry_founder(void) {
    struct process process = process_of(getpid());
    for (int i = 0; i < MAX_ANCESTORS && was_started_with_tracer(process.parent); i++) {
        struct process parent = process_of(process.parent);
        if (!parent.pid || is_job_of(&process, &parent)) break;
        process = parent;
    }
    return (struct founder){process.pid, process.start_ticks};
}

bool ancestry_hydra_address(char *address, size_t room) {
    static const char flag[] = "--control-port ";
    for (int i = 0, pid = getppid(); i < MAX_ANCESTORS && pid > 1; i++) {
        ancestry_read(pid, "cmdline", address, room);
        const char *found = strstr(address, "hydra_pmi_proxy") ? strstr(address, flag) : NULL;
        if (found) {
            found += strlen(flag);
            size_t size = strcspn(found, " ");
            memmove(address, found, size);
            address[size] = '\0';
            return true;
        }
        pid = process_of(pid).parent;
    }
    return false;
}
