! clprof.h as Fortran sees it. Programs use the module clprof.
!
! Each interface is written out. With PROCEDURE and a shared abstract interface, gfortran 12 passes
! some VALUE arguments by reference.
module clprof_c
   use, intrinsic :: iso_c_binding
   implicit none

   integer(c_int), parameter :: CLPROF_LIKWID = 1, CLPROF_NVTX = 2

   type, bind(c) :: clprof_region
      integer(c_int64_t) :: count, recursions, total_ns, self_ns, min_ns, max_ns
      integer(c_int64_t) :: operations, bytes, open
   end type clprof_region

   type, bind(c) :: clprof_memory
      integer(c_int64_t) :: allocations, frees, live_bytes, peak_bytes
   end type clprof_memory

   type, bind(c) :: clprof_events
      integer(c_int64_t) :: count, total_ns, min_ns, max_ns, pending, failed
   end type clprof_events

   interface
      subroutine c_begin_n(name, length) bind(c, name='clprof_begin_n')
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_size_t), value :: length
      end subroutine c_begin_n

      subroutine c_end_n(name, length) bind(c, name='clprof_end_n')
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_size_t), value :: length
      end subroutine c_end_n

      type(c_ptr) function c_handle_of(name) bind(c, name='clprof_handle_of')
         import
         character(kind=c_char), intent(in) :: name(*)
      end function c_handle_of

      subroutine c_begin_handle(handle) bind(c, name='clprof_begin_handle')
         import
         type(c_ptr), value :: handle
      end subroutine c_begin_handle

      subroutine c_end_handle(handle) bind(c, name='clprof_end_handle')
         import
         type(c_ptr), value :: handle
      end subroutine c_end_handle

      subroutine c_begin_excluded(name) bind(c, name='clprof_begin_excluded')
         import
         character(kind=c_char), intent(in) :: name(*)
      end subroutine c_begin_excluded

      subroutine c_add_time(name, seconds, calls) bind(c, name='clprof_add_time')
         import
         character(kind=c_char), intent(in) :: name(*)
         real(c_double), value :: seconds
         integer(c_int64_t), value :: calls
      end subroutine c_add_time

      real(c_double) function clprof_now() bind(c)
         import
      end function clprof_now

      subroutine c_add_interval(name, start) bind(c, name='clprof_add_interval')
         import
         character(kind=c_char), intent(in) :: name(*)
         real(c_double), value :: start
      end subroutine c_add_interval

      subroutine c_count_operations(operations) bind(c, name='clprof_count_operations')
         import
         integer(c_int64_t), value :: operations
      end subroutine c_count_operations

      subroutine c_count_bytes(bytes) bind(c, name='clprof_count_bytes')
         import
         integer(c_int64_t), value :: bytes
      end subroutine c_count_bytes

      subroutine c_set_prefix(prefix) bind(c, name='clprof_set_prefix')
         import
         character(kind=c_char), intent(in) :: prefix(*)
      end subroutine c_set_prefix

      subroutine c_set_thread_prefix(prefix) bind(c, name='clprof_set_thread_prefix')
         import
         character(kind=c_char), intent(in) :: prefix(*)
      end subroutine c_set_thread_prefix

      subroutine clprof_adjust_detail(change) bind(c)
         import
         integer(c_int), value :: change
      end subroutine clprof_adjust_detail

      subroutine clprof_set_detail_limit(limit) bind(c)
         import
         integer(c_int), value :: limit
      end subroutine clprof_set_detail_limit

      subroutine clprof_set_depth_limit(limit) bind(c)
         import
         integer(c_int), value :: limit
      end subroutine clprof_set_depth_limit

      subroutine clprof_disable() bind(c)
      end subroutine clprof_disable

      subroutine clprof_enable() bind(c)
      end subroutine clprof_enable

      integer(c_int) function c_add_counter(event) bind(c, name='clprof_add_counter')
         import
         character(kind=c_char), intent(in) :: event(*)
      end function c_add_counter

      integer(c_int) function c_use_markers(markers) bind(c, name='clprof_use_markers')
         import
         integer(c_int), value :: markers
      end function c_use_markers

      integer(c_int) function c_query(name, region, size) bind(c, name='clprof_query')
         import
         character(kind=c_char), intent(in) :: name(*)
         type(clprof_region), intent(out) :: region
         integer(c_size_t), value :: size
      end function c_query

      integer(c_int) function c_query_path(path, depth, region, size) &
         bind(c, name='clprof_query_path')
         import
         type(c_ptr), intent(in) :: path(*)
         integer(c_size_t), value :: depth
         type(clprof_region), intent(out) :: region
         integer(c_size_t), value :: size
      end function c_query_path

      integer(c_int) function c_query_counter(name, event, value) &
         bind(c, name='clprof_query_counter')
         import
         character(kind=c_char), intent(in) :: name(*)
         character(kind=c_char), intent(in) :: event(*)
         integer(c_int64_t), intent(out) :: value
      end function c_query_counter

      integer(c_int) function c_report(stream) bind(c, name='clprof_report')
         import
         type(c_ptr), value :: stream
      end function c_report

      integer(c_int) function c_report_file(path) bind(c, name='clprof_report_file')
         import
         character(kind=c_char), intent(in) :: path(*)
      end function c_report_file

      subroutine clprof_reset() bind(c)
      end subroutine clprof_reset

      subroutine c_allocated(site, bytes) bind(c, name='clprof_allocated')
         import
         character(kind=c_char), intent(in) :: site(*)
         integer(c_int64_t), value :: bytes
      end subroutine c_allocated

      subroutine c_freed(bytes) bind(c, name='clprof_freed')
         import
         integer(c_int64_t), value :: bytes
      end subroutine c_freed

      subroutine c_query_memory(memory, size) bind(c, name='clprof_query_memory')
         import
         type(clprof_memory), intent(out) :: memory
         integer(c_size_t), value :: size
      end subroutine c_query_memory

      integer(c_int) function c_charge_event(name, event) bind(c, name='clprof_charge_event')
         import
         character(kind=c_char), intent(in) :: name(*)
         type(c_ptr), value :: event
      end function c_charge_event

      integer(c_int) function c_query_events(name, events, size) &
         bind(c, name='clprof_query_events')
         import
         character(kind=c_char), intent(in) :: name(*)
         type(clprof_events), intent(out) :: events
         integer(c_size_t), value :: size
      end function c_query_events

      integer(c_int) function c_report_events(stream) bind(c, name='clprof_report_events')
         import
         type(c_ptr), value :: stream
      end function c_report_events

      subroutine clprof_reset_events() bind(c)
      end subroutine clprof_reset_events

      subroutine clprof_pause() bind(c)
      end subroutine clprof_pause

      subroutine clprof_resume() bind(c)
      end subroutine clprof_resume

      subroutine c_name_buffer(buffer, name) bind(c, name='clprof_name_buffer')
         import
         type(c_ptr), value :: buffer
         character(kind=c_char), intent(in) :: name(*)
      end subroutine c_name_buffer
   end interface

end module clprof_c
