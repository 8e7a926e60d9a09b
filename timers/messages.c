#include "timers/messages.h"

#include "timers/lock.h"
#include "timers/mpi_abi.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_WARNINGS = 100 };

size_t engine_print_name(FILE *stream, struct string name) {
    const unsigned char *bytes = (const unsigned char *)name.data;
    size_t size = name.size, columns = 0;
    for (size_t i = 0; i < size; i++) {
        /* U+0080 to U+009F are control characters too. */
        bool high_control = bytes[i] == 0xc2 && i + 1 < size && (bytes[i + 1] & 0xe0) == 0x80;
        i += high_control;
        if (high_control || bytes[i] < ' ' || bytes[i] == 0x7f) {
            if (stream) fprintf(stream, "\\x%02x", bytes[i]);
            columns += 4;
        } else {
            if (stream) fputc(bytes[i], stream);
            columns += (bytes[i] & 0xc0) != 0x80;
        }
    }
    return columns;
}

int engine_flush(FILE *stream) {
    return fflush(stream) != 0 ? -errno : ferror(stream) ? -EIO : 0;
}

static atomic_bool rank0_only;

/* The rank is remembered, because MPI no longer tells it after MPI_Finalize. */
bool engine_may_warn(void) {
    static _Atomic int rank = -1;
    if (!rank0_only) return true;
    if (rank < 0 && mpi_abi_running()) rank = mpi_abi_rank(mpi_abi_world());
    return rank <= 0;
}

void engine_warn_on_rank0_only(bool only) {
    rank0_only = only;
}

/* Returns how many warnings there have been with this one, or 0 if it is not to be shown. */
static int count_warning(struct string subject) {
    static _Atomic int warnings;
    /* First, so that no further names are stored. */
    if (warnings >= MAX_WARNINGS || !engine_may_warn()) return 0;
    struct clprof_name *name = engine_intern(subject);
    if (!name) return 0;
    engine_lock();
    int number = !name->warned && warnings < MAX_WARNINGS ? ++warnings : 0;
    name->warned = true;
    engine_unlock();
    return number;
}

void engine_warn(struct string subject, const char *message, const struct string *names) {
    int saved_errno = errno, number = count_warning(subject);
    char *line = NULL;
    size_t size = 0;
    /* Written in one piece, so that the lines of several threads or ranks stay whole. */
    FILE *stream = number ? open_memstream(&line, &size) : NULL;
    if (stream) {
        fputs("clprof: ", stream);
        for (; *message; message++) {
            if (*message != '%') {
                fputc(*message, stream);
            } else if (names) {
                engine_print_name(stream, *names++);
            }
        }
        fputs(number == MAX_WARNINGS ? "; further warnings are not shown\n" : "\n", stream);
        if (fclose(stream) == 0) fwrite(line, 1, size, stderr);
        free(line);
    }
    errno = saved_errno;
}

int engine_out_of_memory(void) {
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&said))
        fputs("clprof: out of memory; the timers' figures are incomplete\n", stderr);
    return -ENOMEM;
}
