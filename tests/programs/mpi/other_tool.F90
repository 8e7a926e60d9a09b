! The tool of other_tool.c for Fortran programs, whose calls need not pass through MPI's C names.
module tool_counts
   integer :: barriers = 0, broadcasts = 0
end module

subroutine MPI_Barrier(comm, error)
   use tool_counts
   integer :: comm, error
   barriers = barriers + 1
   call PMPI_Barrier(comm, error)
end subroutine

subroutine MPI_Bcast(data, count, type, root, comm, error)
   use tool_counts
   integer :: data(*), count, type, root, comm, error
   broadcasts = broadcasts + 1
   call PMPI_Bcast(data, count, type, root, comm, error)
end subroutine

subroutine MPI_Finalize(error)
   use tool_counts
   implicit none
   include 'mpif.h'
   integer :: rank, error
   call PMPI_Comm_rank(MPI_COMM_WORLD, rank, error)
   if (rank == 0) print '(a, i0, a, i0, a)', 'tool saw ', barriers, ' barriers, ', broadcasts, &
      ' broadcasts'
   call PMPI_Finalize(error)
end subroutine
