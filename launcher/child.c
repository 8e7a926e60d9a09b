#include "launcher/child.h"

#include "launcher/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noreturn)) static void cannot_run(const char *name, int error) {
    const char *hint =
        !strchr(name, '/') && access(name, X_OK) == 0 ? text_of(" (try ./%s)", name) : "";
    fail(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s%s", name,
         strerror(error), hint);
}

void child_exec(char **command) {
    execvp(command[0], command);
    cannot_run(command[0], errno);
}

/* The terminal signals the whole foreground group, so the program has those already. Only a
 * hang-up goes to the session's leader alone. */
static bool must_forward(const siginfo_t *signal, pid_t child) {
    if (signal->si_code != SI_KERNEL) return signal->si_pid != child;
    if (signal->si_signo == SIGHUP) return getsid(0) == getpid();
    return signal->si_signo != SIGINT && signal->si_signo != SIGQUIT &&
           signal->si_signo != SIGWINCH;
}

static int wait_for(pid_t child, const sigset_t *watched) {
    for (;;) {
        siginfo_t signal;
        int status;
        if (sigwaitinfo(watched, &signal) < 0) continue;
        if (signal.si_signo == SIGCHLD && waitpid(child, &status, WNOHANG) == child) return status;
        if (signal.si_signo != SIGCHLD && must_forward(&signal, child))
            kill(child, signal.si_signo);
    }
}

int child_run(char **command, int output, void (*started)(void)) {
    /* Job control must stop the launcher too, or the shell would not get its terminal back. */
    static const int unwatched[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t watched, inherited_mask;
    sigfillset(&watched);
    for (size_t i = 0; i < sizeof unwatched / sizeof *unwatched; i++)
        sigdelset(&watched, unwatched[i]);
    sigprocmask(SIG_BLOCK, &watched, &inherited_mask);
    sighandler_t inherited_action = signal(SIGCHLD, SIG_DFL); /* SIG_IGN would lose the status */

    int errors[2], error;
    pid_t launcher = getpid(), child = pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) cannot_run(command[0], errno);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
        signal(SIGCHLD, inherited_action);
        sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
        if (output != STDOUT_FILENO) dup2(output, STDOUT_FILENO);
        if (getppid() == launcher) execvp(command[0], command);
        _exit(write(errors[1], &errno, sizeof errno) < 0 ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND);
    }
    close(errors[1]);
    if (read(errors[0], &error, sizeof error) == sizeof error) cannot_run(command[0], error);
    close(errors[0]);
    if (started) started();

    int status = wait_for(child, &watched);
    /* A signal that came as the program ended was meant for it, and must not cost the report. */
    while (sigtimedwait(&watched, NULL, &(struct timespec){0}) > 0) continue;
    signal(SIGCHLD, inherited_action);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    return status;
}

void child_exit_like(int status) {
    if (WIFEXITED(status)) exit(WEXITSTATUS(status));
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    prctl(PR_SET_DUMPABLE, 0); /* our core file would replace the program's */
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(status));
    exit(128 + WTERMSIG(status)); /* as process 1 of a container, which its own signals spare */
}
