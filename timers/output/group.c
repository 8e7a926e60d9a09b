#include "timers/output/group.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct group group_of(mpi_handle comm) {
    struct group alone = {.size = 1};
    if (!mpi_abi_running()) return alone;
    alone.world_rank = mpi_abi_rank(mpi_abi_world());
    if (mpi_abi_is_null(comm)) return alone;
    return (struct group){true, comm, mpi_abi_rank(comm), mpi_abi_size(comm), alone.world_rank};
}

struct group group_of_fortran(const int *comm) {
    if (!mpi_abi_running()) return (struct group){.size = 1};
    return group_of(comm ? mpi_abi_from_fortran(*comm) : mpi_abi_world());
}

int group_gather(const struct group *group, const void *data, size_t size,
                 struct mpi_gathered *all) {
    if (group->parallel) return mpi_abi_gather(group->comm, data, size, all);
    *all = (struct mpi_gathered){malloc(size + 1), calloc(2, sizeof *all->offsets)};
    if (!all->data || !all->offsets) return -ENOMEM;
    if (size) memcpy(all->data, data, size);
    all->offsets[1] = (int)size;
    return 0;
}

void group_free_gathered(struct mpi_gathered *all) {
    free(all->data);
    free(all->offsets);
}
