#include "replay/worker.h"

#include "analyzer/base/error.h"
#include "analyzer/base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared memory. A byte on the socket hands it to the other side. */
struct mailbox {
    struct order order;
    struct answer answer;
};

static bool hand_over(int socket) {
    return send(socket, "", 1, MSG_NOSIGNAL) == 1;
}

static bool take_over(int socket) {
    return read(socket, &(char){0}, 1) == 1;
}

/* A kernel's printf, and a compiler's messages, would land in the report. */
__attribute__((noreturn)) static void serve(const struct worker *worker, int socket) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    while (take_over(socket)) {
        order_carry_out(worker->job, &worker->mailbox->order, &worker->mailbox->answer);
        hand_over(socket);
    }
    _exit(STATUS_DONE);
}

static void start(struct worker *worker) {
    worker_stop(worker);
    if (!worker->mailbox)
        worker->mailbox = mmap(NULL, sizeof *worker->mailbox, PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2];
    signal(SIGCHLD, SIG_DFL);
    if (worker->mailbox == MAP_FAILED ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        (worker->pid = fork()) < 0) {
        GError *error = NULL;
        fail(&error, "cannot start a process: %s", g_strerror(errno));
        exit(error_report(error));
    }
    close(ends[!!worker->pid]);
    if (!worker->pid) serve(worker, ends[1]);
    worker->socket = ends[0];
    worker->generation++;
}

/* Returns its wait status. */
static int end(struct worker *worker) {
    int status = 0;
    kill(worker->pid, SIGKILL);
    waitpid(worker->pid, &status, 0);
    close(worker->socket);
    worker->pid = 0;
    return status;
}

void worker_stop(struct worker *worker) {
    if (worker->pid) end(worker);
}

const struct answer *worker_answer(const struct worker *worker) {
    return &worker->mailbox->answer;
}

const struct answer *worker_ask(struct worker *worker, struct order order, uint64_t limit_ns) {
    if (order.kind == ORDER_OPEN) start(worker);
    struct answer *answer = &worker->mailbox->answer;
    worker->mailbox->order = order;
    hand_over(worker->socket);
    bool is_late = !poll(&(struct pollfd){worker->socket, .events = POLLIN}, 1,
                         (int)MIN(limit_ns / 1000000, INT_MAX));
    if (!is_late && take_over(worker->socket)) {
        if (answer->outcome == OUTCOME_OVERRUNS) end(worker);
        return answer;
    }
    int status = end(worker);
    answer->outcome = is_late ? OUTCOME_HANGS : OUTCOME_CRASHES;
    if (is_late)
        g_snprintf(answer->message, sizeof answer->message,
                   "it had not finished after %s, and was stopped.", DURATION(limit_ns));
    else
        g_snprintf(answer->message, sizeof answer->message, "%s crashed (%s).",
                   order.kind == ORDER_BUILD ? "the compiler" : "it",
                   WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status))
                                       : "the driver ended the process");
    return answer;
}
