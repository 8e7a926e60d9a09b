! Region timers in Fortran: two components that both exchange a halo.
!
!     gfortran -O2 climate.f90 $(pkg-config --cflags --libs clprof-fortran) -o climate
!     ./climate
!
! "halo" gets one row under "ocean" and another under "ice". Under `clprof ./climate` the regions
! are in the trace as well, each with the device time of any OpenCL commands enqueued inside it.
program climate
   use, intrinsic :: iso_fortran_env, only: int64, real64
   use clprof
   implicit none

   integer, parameter :: steps = 200
   real(real64), allocatable :: ocean(:, :), ice(:, :)
   type(clprof_region) :: halo
   integer :: step

   call create('ocean', ocean, 400)
   call create('ice', ice, 100)

   call clprof_begin('run')
   do step = 1, steps
      call advance('ocean', ocean)
      call advance('ice', ice)
   end do
   call clprof_end('run')

   call clprof_freed(8*size(ocean, kind=int64))
   call clprof_freed(8*size(ice, kind=int64))
   deallocate (ocean, ice)

   call clprof_report()
   call clprof_query('halo', halo)
   print '(/,i0,a,f8.3,a)', halo%count, ' halo exchanges took', halo%total_ns/1e6_real64, ' ms'

contains

   subroutine create(name, field, n)
      character(*), intent(in) :: name
      real(real64), allocatable, intent(out) :: field(:, :)
      integer, intent(in) :: n
      allocate (field(0:n + 1, 0:n + 1))
      call random_number(field)
      call clprof_allocated(name, 8*size(field, kind=int64))
   end subroutine create

   subroutine advance(name, field)
      character(*), intent(in) :: name
      real(real64), intent(inout) :: field(0:, 0:)
      integer :: n

      n = size(field, 1) - 2
      call clprof_begin(name)

      call clprof_begin('halo')
      field(0, :) = field(n, :)
      field(n + 1, :) = field(1, :)
      field(:, 0) = field(:, n)
      field(:, n + 1) = field(:, 1)
      call clprof_count_bytes(4*8*(n + 2))
      call clprof_end('halo')

      call clprof_begin('diffuse')
      field(1:n, 1:n) = (field(0:n - 1, 1:n) + field(2:n + 1, 1:n) + &
                         field(1:n, 0:n - 1) + field(1:n, 2:n + 1))/4
      call clprof_count_operations(4*n*n)
      call clprof_end('diffuse')

      call clprof_end(name)
   end subroutine advance

end program climate
