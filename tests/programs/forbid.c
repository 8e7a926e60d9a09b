/* `forbid refuse|kill CALL COMMAND...` runs a command under a seccomp filter against one system
 * call, as a container does. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static unsigned number_of(const char *name) {
#define CALL(call)                                                                                 \
    if (strcmp(name, #call) == 0) return SYS_##call
    CALL(perf_event_open);
    CALL(process_vm_readv);
    CALL(timer_create);
    CALL(close_range);
    CALL(reboot);
    _exit(2);
}

int main(int argc, char **argv) {
    if (argc < 4) return 2;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number_of(argv[2]), 0, 1),
        BPF_STMT(BPF_RET | BPF_K,
                 strcmp(argv[1], "kill") ? SECCOMP_RET_ERRNO | EPERM : SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) ||
        prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter))
        return 2;
    execvp(argv[3], argv + 3);
    return 127;
}
