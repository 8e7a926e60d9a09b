! The calls of calls.c from Fortran. BINDING picks mpif.h (1), use mpi (2) or use mpi_f08 (3), where
! the optional error argument is left out.
#if BINDING == 3
#define ERR
#else
#define ERR , error
#endif
program calls
#if BINDING == 3
   use mpi_f08
   implicit none
   type(MPI_Request) :: requests(2)
   type(MPI_Status) :: status, statuses(2)
   type(MPI_Comm) :: half
#else
#if BINDING == 2
   use mpi
   implicit none
#else
   implicit none
   include 'mpif.h'
#endif
   integer :: requests(2), status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 2), half
#endif
   integer :: error, rank, ranks, next, previous, i
   integer :: me(1), total(1), most(1), word(1), all(64), swapped(64)
   integer, volatile :: got1(1), got2(1), got3(1), got4(1)

   call MPI_Init(error)
   call MPI_Comm_rank(MPI_COMM_WORLD, rank ERR)
   call MPI_Comm_size(MPI_COMM_WORLD, ranks ERR)
   me = rank
   most = 0
   word = merge(42, 0, rank == 0)
   call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, half ERR)
   do i = 1, 3
      call MPI_Barrier(half ERR) ! @barrier
   end do
   do i = 1, 2
      call MPI_Allreduce(me, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD ERR)
   end do
   call MPI_Reduce(me, most, 1, MPI_INTEGER, MPI_MAX, 0, MPI_COMM_WORLD ERR)
   call MPI_Bcast(word, 1, MPI_INTEGER, 0, MPI_COMM_WORLD ERR)
   call MPI_Allgather(me, 1, MPI_INTEGER, all, 1, MPI_INTEGER, MPI_COMM_WORLD ERR)
   call MPI_Alltoall(all, 1, MPI_INTEGER, swapped, 1, MPI_INTEGER, MPI_COMM_WORLD ERR)

   next = mod(rank + 1, ranks)
   previous = mod(rank + ranks - 1, ranks)
   call MPI_Irecv(got1, 1, MPI_INTEGER, previous, 1, MPI_COMM_WORLD, requests(1) ERR)
   call MPI_Send(me, 1, MPI_INTEGER, next, 1, MPI_COMM_WORLD ERR)
   call MPI_Wait(requests(1), status ERR)
   call MPI_Isend(me, 1, MPI_INTEGER, next, 2, MPI_COMM_WORLD, requests(1) ERR)
   call MPI_Recv(got2, 1, MPI_INTEGER, previous, 2, MPI_COMM_WORLD, status ERR)
   call MPI_Irecv(got3, 1, MPI_INTEGER, rank, 3, MPI_COMM_WORLD, requests(2) ERR)
   call MPI_Send(me, 1, MPI_INTEGER, rank, 3, MPI_COMM_WORLD ERR)
   call MPI_Waitall(2, requests, statuses ERR)
   call MPI_Sendrecv(me, 1, MPI_INTEGER, next, 4, got4, 1, MPI_INTEGER, previous, 4, &
                    MPI_COMM_WORLD, status ERR)

   if (rank == 0) print '(a, i0)', 'result ', &
    total + most + word + all(ranks) + swapped(1) + got1 + got2 + got3 + got4 + 4
   call MPI_Finalize(error)
end program
