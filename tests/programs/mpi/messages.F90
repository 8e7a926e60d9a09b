! One rank sends to itself from Fortran, and ignores every status. BINDING is that of calls.F90.
program messages
#if BINDING == 3
   use mpi_f08
   implicit none
   type(MPI_Request) :: requests(2)
#else
#if BINDING == 2
   use mpi
   implicit none
#else
   implicit none
   include 'mpif.h'
#endif
   integer :: requests(2)
#endif
   integer :: error, tag, which, done, indices(2), sent(2)
   integer, volatile :: got(2)
   logical :: flag

   call MPI_Init(error)
   sent = 0
   do tag = 1, 4
      call MPI_Irecv(got, 2, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &
                     requests(2), error)
      call MPI_Send(sent, 2, MPI_INTEGER, 0, tag, MPI_COMM_WORLD, error) ! @send
      requests(1) = MPI_REQUEST_NULL
      if (tag == 1) call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
      if (tag == 2) call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, error)
      if (tag == 3) call MPI_Waitsome(2, requests, done, indices, MPI_STATUSES_IGNORE, error)
      flag = tag < 4
      do while (.not. flag)
         call MPI_Test(requests(2), flag, MPI_STATUS_IGNORE, error)
      end do
   end do
   call MPI_Send_init(sent, 2, MPI_INTEGER, 0, 5, MPI_COMM_WORLD, requests(1), error)
   call MPI_Start(requests(1), error)
   call MPI_Recv(got, 2, MPI_INTEGER, 0, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
   call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
   call MPI_Request_free(requests(1), error)
   call MPI_Waitall(0, requests, MPI_STATUSES_IGNORE, error)
   call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, sent, 2, MPI_INTEGER, MPI_COMM_WORLD, error)
   call MPI_Finalize(error)
end program
