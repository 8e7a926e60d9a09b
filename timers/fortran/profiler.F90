! V3FIT's profiler module on clprof's timers. See docs/migrating.md.
!
! The library holds it as built with PROFILE_ON. Built without, it records and writes nothing, and
! needs no library.
module profiler
   use, intrinsic :: iso_c_binding
   use, intrinsic :: iso_fortran_env, only: int64
#ifdef PROFILE_ON
   use clprof, only: clprof_now
   use clprof_text
#endif
   implicit none
   private

   public :: profiler_string_size, profiler_bucket_size, profiler_bucket, buckets
   public :: profiler_construct, profiler_destruct, profiler_get_start_time, profiler_set_stop_time
   public :: profiler_write, profiler_sort, profiler_hash_function

   ! Private, because callers have the same name from their stel_kinds.
   integer, parameter :: rprec = selected_real_kind(15, 300)

   integer, parameter :: profiler_string_size = 68, profiler_bucket_size = 1000

   type :: profiler_bucket
      integer(int64) :: number_of_calls = 0
      real(rprec) :: total_time = 0, average_time = 0
      character(profiler_string_size) :: symbol_name = ''
   end type profiler_bucket

   ! A copy of the first rows of the table, made by profiler_sort and profiler_write.
   type(profiler_bucket) :: buckets(profiler_bucket_size)

#ifdef PROFILE_ON
   ! struct v3fit_row of glue.h
   type, bind(c) :: row_t
      integer(c_int64_t) :: calls
      real(c_double) :: total_seconds
      character(kind=c_char) :: name(profiler_string_size)
   end type row_t

   interface
      subroutine c_add(name, length, start) bind(c, name='clprof_f_v3fit_add')
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_size_t), value :: length
         real(c_double), value :: start
      end subroutine c_add

      integer(c_size_t) function c_rows(rows, capacity) bind(c, name='clprof_f_v3fit_rows')
         import
         type(row_t), intent(out) :: rows(*)
         integer(c_size_t), value :: capacity
      end function c_rows

      subroutine c_write(file) bind(c, name='clprof_f_v3fit_write')
         import
         type(c_ptr), value :: file
      end subroutine c_write
   end interface
#endif

contains

   ! The timers need neither setting up nor locks.
   subroutine profiler_construct()
   end subroutine profiler_construct

   subroutine profiler_destruct()
   end subroutine profiler_destruct

   real(rprec) function profiler_get_start_time() result(seconds)
#ifdef PROFILE_ON
      seconds = clprof_now()
#else
      seconds = 0
#endif
   end function profiler_get_start_time

   subroutine profiler_set_stop_time(symbol_name, start_time)
      character(*), intent(in) :: symbol_name
      real(rprec), intent(in) :: start_time
#ifdef PROFILE_ON
      call c_add(symbol_name, trimmed(symbol_name), start_time)
#endif
   end subroutine profiler_set_stop_time

   subroutine profiler_write(iou)
      integer, intent(in) :: iou
#ifdef PROFILE_ON
      type(text_t), target :: text
      call profiler_sort(1, profiler_bucket_size)
      call text_open(text)
      call c_write(text%stream)
      call text_write(text, iou)
#endif
   end subroutine profiler_write

   ! Sets that range of buckets to the same places of the whole table, by falling average time.
   subroutine profiler_sort(low_index, high_index)
      integer, intent(in) :: low_index, high_index
#ifdef PROFILE_ON
      type(row_t), allocatable :: rows(:)
      integer(c_size_t) :: count
      integer :: i

      allocate (rows(profiler_bucket_size))
      count = c_rows(rows, size(rows, kind=c_size_t))
      do i = max(low_index, 1), min(high_index, profiler_bucket_size)
         buckets(i) = profiler_bucket()
         if (i > count) cycle
         buckets(i)%number_of_calls = rows(i)%calls
         buckets(i)%total_time = rows(i)%total_seconds
         buckets(i)%average_time = rows(i)%total_seconds/real(max(rows(i)%calls, 1_int64), rprec)
         buckets(i)%symbol_name = transfer(rows(i)%name, buckets(i)%symbol_name)
      end do
#endif
   end subroutine profiler_sort

   ! h becomes 33h + c in 64 bits that wrap. Fortran's integers may not, so h is kept in halves.
   pure integer function profiler_hash_function(symbol_name) result(bucket)
      character(*), intent(in) :: symbol_name
      integer(int64) :: low, high
      integer :: i

      low = 5381
      high = 0
      do i = 1, len_trim(symbol_name)
         low = 33*low + ichar(symbol_name(i:i))
         high = ibits(33*high + shiftr(low, 32), 0, 32)
         low = ibits(low, 0, 32)
      end do
      bucket = int(abs(mod(ior(shiftl(high, 32), low), int(profiler_bucket_size, int64)))) + 1
   end function profiler_hash_function

end module profiler
