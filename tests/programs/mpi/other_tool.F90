! The tool of other_tool.c for Fortran, whose calls need not pass through MPI's C names. BINDING is
! that of calls.F90.
#if BINDING == 3
#define BARRIER MPI_Barrier_f08
#define FINALIZE MPI_Finalize_f08
#define COMM type(MPI_Comm)
#define ERROR integer, optional
#define USE_MPI use mpi_f08, only: MPI_Comm, MPI_COMM_WORLD, MPI_Comm_rank, PMPI_Barrier, PMPI_Finalize
#else
#define BARRIER MPI_Barrier
#define FINALIZE MPI_Finalize
#define COMM integer
#define ERROR integer
#define USE_MPI use mpi, only: MPI_COMM_WORLD, MPI_Comm_rank
#endif
module tool_counts
   integer :: barriers = 0
end module

subroutine BARRIER(comm, error)
   USE_MPI
   use tool_counts
   COMM :: comm
   ERROR :: error
   barriers = barriers + 1
   call PMPI_Barrier(comm, error)
end subroutine

subroutine FINALIZE(error)
   USE_MPI
   use tool_counts
   ERROR :: error
   integer :: rank, status
   call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
   if (rank == 0) print '(a, i0, a)', 'tool saw ', barriers, ' barriers'
   call PMPI_Finalize(error)
end subroutine
