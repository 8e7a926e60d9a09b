! clprof.h as Fortran sees it. Programs use the module clprof.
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

   ! The signatures that several functions share.
   abstract interface
      subroutine takes_nothing() bind(c)
      end subroutine takes_nothing

      subroutine takes_limit(limit) bind(c)
         import
         integer(c_int), value :: limit
      end subroutine takes_limit

      subroutine takes_count(count) bind(c)
         import
         integer(c_int64_t), value :: count
      end subroutine takes_count

      subroutine takes_handle(handle) bind(c)
         import
         type(c_ptr), value :: handle
      end subroutine takes_handle

      subroutine takes_name(name) bind(c)
         import
         character(kind=c_char), intent(in) :: name(*)
      end subroutine takes_name

      subroutine takes_name_and_length(name, length) bind(c)
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_size_t), value :: length
      end subroutine takes_name_and_length

      integer(c_int) function status_of_name(name) bind(c)
         import
         character(kind=c_char), intent(in) :: name(*)
      end function status_of_name

      integer(c_int) function status_of_stream(stream) bind(c)
         import
         type(c_ptr), value :: stream
      end function status_of_stream
   end interface

   procedure(takes_nothing), bind(c) :: clprof_disable, clprof_enable, clprof_pause, clprof_resume
   procedure(takes_nothing), bind(c) :: clprof_reset, clprof_reset_events
   procedure(takes_limit), bind(c) :: clprof_set_detail_limit, clprof_set_depth_limit
   procedure(takes_count), bind(c, name='clprof_count_operations') :: c_count_operations
   procedure(takes_count), bind(c, name='clprof_count_bytes') :: c_count_bytes
   procedure(takes_count), bind(c, name='clprof_freed') :: c_freed
   procedure(takes_handle), bind(c, name='clprof_begin_handle') :: c_begin_handle
   procedure(takes_handle), bind(c, name='clprof_end_handle') :: c_end_handle
   procedure(takes_name), bind(c, name='clprof_begin_excluded') :: c_begin_excluded
   procedure(takes_name), bind(c, name='clprof_set_prefix') :: c_set_prefix
   procedure(takes_name), bind(c, name='clprof_set_thread_prefix') :: c_set_thread_prefix
   procedure(takes_name_and_length), bind(c, name='clprof_begin_n') :: c_begin_n
   procedure(takes_name_and_length), bind(c, name='clprof_end_n') :: c_end_n
   procedure(status_of_name), bind(c, name='clprof_add_counter') :: c_add_counter
   procedure(status_of_name), bind(c, name='clprof_report_file') :: c_report_file
   procedure(status_of_stream), bind(c, name='clprof_report') :: c_report
   procedure(status_of_stream), bind(c, name='clprof_report_events') :: c_report_events

   interface
      type(c_ptr) function c_handle_of(name) bind(c, name='clprof_handle_of')
         import
         character(kind=c_char), intent(in) :: name(*)
      end function c_handle_of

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

      subroutine clprof_adjust_detail(change) bind(c)
         import
         integer(c_int), value :: change
      end subroutine clprof_adjust_detail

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

      subroutine c_allocated(site, bytes) bind(c, name='clprof_allocated')
         import
         character(kind=c_char), intent(in) :: site(*)
         integer(c_int64_t), value :: bytes
      end subroutine c_allocated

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

      subroutine c_name_buffer(buffer, name) bind(c, name='clprof_name_buffer')
         import
         type(c_ptr), value :: buffer
         character(kind=c_char), intent(in) :: name(*)
      end subroutine c_name_buffer
   end interface

end module clprof_c
