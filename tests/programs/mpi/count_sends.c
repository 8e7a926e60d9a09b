/* Counts what MPICH hands to UCX, through which all its messages go under MPIR_CVAR_NOLOCAL, and
 * prints the counts at exit. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef uintptr_t word;

static unsigned long messages, bytes;

#define COUNTED(name, size)                                                                        \
    word name(word a, word b, word c, word d, word e, word f, word g) {                            \
        word (*next)(word, word, word, word, word, word, word) = dlsym(RTLD_NEXT, #name);          \
        messages++;                                                                                \
        bytes += (size);                                                                           \
        return next(a, b, c, d, e, f, g);                                                          \
    }

COUNTED(ucp_tag_send_nbx, c)
COUNTED(ucp_tag_send_sync_nbx, c)
COUNTED(ucp_am_send_nb, d)
COUNTED(ucp_put, c)
COUNTED(ucp_put_nb, c)
COUNTED(ucp_put_nbi, c)

__attribute__((destructor)) static void print_counts(void) {
    if (messages) printf("rank %s sent %lu, %lu bytes\n", getenv("PMI_RANK"), messages, bytes);
}
