! clprof's region timers, with the names and meanings of clprof.h. See clprof(3).
!
!     gfortran app.f90 $(pkg-config --cflags --libs clprof-fortran)
!
! Names lose their trailing blanks. Where C returns a status, there is an optional `stat`.
module clprof
   use clprof_c
   use clprof_text
   implicit none
   private

   public :: clprof_handle, clprof_region, clprof_memory, clprof_events, CLPROF_LIKWID, CLPROF_NVTX
   public :: clprof_begin, clprof_end, clprof_handle_of, clprof_begin_excluded
   public :: clprof_add_time, clprof_now, clprof_add_interval
   public :: clprof_count_operations, clprof_count_bytes
   public :: clprof_set_prefix, clprof_set_thread_prefix, clprof_adjust_detail
   public :: clprof_set_detail_limit, clprof_set_depth_limit, clprof_disable, clprof_enable
   public :: clprof_add_counter, clprof_use_markers
   public :: clprof_query, clprof_query_path, clprof_query_counter
   public :: clprof_report, clprof_report_file, clprof_reset
   public :: clprof_allocated, clprof_freed, clprof_query_memory
   public :: clprof_charge_event, clprof_query_events, clprof_report_events, clprof_reset_events
   public :: clprof_pause, clprof_resume, clprof_name_buffer

   type :: clprof_handle
      private
      type(c_ptr) :: name = c_null_ptr
   end type clprof_handle

   interface clprof_begin
      module procedure begin_name, begin_handle
   end interface clprof_begin

   interface clprof_end
      module procedure end_name, end_handle
   end interface clprof_end

   ! Counts are integers of 32 or 64 bits.
   interface clprof_count_operations
      module procedure count_operations_32, count_operations_64
   end interface clprof_count_operations

   interface clprof_count_bytes
      module procedure count_bytes_32, count_bytes_64
   end interface clprof_count_bytes

   interface clprof_allocated
      module procedure allocated_32, allocated_64
   end interface clprof_allocated

   interface clprof_freed
      module procedure freed_32, freed_64
   end interface clprof_freed

   ! Some OpenCL bindings hold an object as a C pointer, and others as an integer.
   interface clprof_charge_event
      module procedure charge_event_pointer, charge_event_integer
   end interface clprof_charge_event

   interface clprof_name_buffer
      module procedure name_buffer_pointer, name_buffer_integer
   end interface clprof_name_buffer

contains

   subroutine begin_name(name)
      character(*), intent(in) :: name
      call c_begin_n(name, trimmed(name))
   end subroutine begin_name

   subroutine end_name(name)
      character(*), intent(in) :: name
      call c_end_n(name, trimmed(name))
   end subroutine end_name

   type(clprof_handle) function clprof_handle_of(name) result(handle)
      character(*), intent(in) :: name
      handle%name = c_handle_of(c_string(name))
   end function clprof_handle_of

   subroutine begin_handle(handle)
      type(clprof_handle), intent(in) :: handle
      call c_begin_handle(handle%name)
   end subroutine begin_handle

   subroutine end_handle(handle)
      type(clprof_handle), intent(in) :: handle
      call c_end_handle(handle%name)
   end subroutine end_handle

   subroutine clprof_begin_excluded(name)
      character(*), intent(in) :: name
      call c_begin_excluded(c_string(name))
   end subroutine clprof_begin_excluded

   ! One call, unless `calls` says otherwise.
   subroutine clprof_add_time(name, seconds, calls)
      character(*), intent(in) :: name
      real(c_double), intent(in) :: seconds
      integer, optional, intent(in) :: calls
      integer(c_int64_t) :: count
      count = 1
      if (present(calls)) count = max(calls, 0)
      call c_add_time(c_string(name), seconds, count)
   end subroutine clprof_add_time

   subroutine clprof_add_interval(name, start)
      character(*), intent(in) :: name
      real(c_double), intent(in) :: start
      call c_add_interval(c_string(name), start)
   end subroutine clprof_add_interval

   ! C's counts are unsigned, and would take a negative one for a huge one.
   pure integer(c_int64_t) function unsigned(count)
      integer(c_int64_t), intent(in) :: count
      unsigned = max(count, 0_c_int64_t)
   end function unsigned

   subroutine count_operations_64(operations)
      integer(c_int64_t), intent(in) :: operations
      call c_count_operations(unsigned(operations))
   end subroutine count_operations_64

   subroutine count_operations_32(operations)
      integer(c_int32_t), intent(in) :: operations
      call count_operations_64(int(operations, c_int64_t))
   end subroutine count_operations_32

   subroutine count_bytes_64(bytes)
      integer(c_int64_t), intent(in) :: bytes
      call c_count_bytes(unsigned(bytes))
   end subroutine count_bytes_64

   subroutine count_bytes_32(bytes)
      integer(c_int32_t), intent(in) :: bytes
      call count_bytes_64(int(bytes, c_int64_t))
   end subroutine count_bytes_32

   subroutine clprof_set_prefix(prefix)
      character(*), intent(in) :: prefix
      call c_set_prefix(c_string(prefix))
   end subroutine clprof_set_prefix

   subroutine clprof_set_thread_prefix(prefix)
      character(*), intent(in) :: prefix
      call c_set_thread_prefix(c_string(prefix))
   end subroutine clprof_set_thread_prefix

   subroutine set_status(stat, status)
      integer, optional, intent(out) :: stat
      integer(c_int), intent(in) :: status
      if (present(stat)) stat = status
   end subroutine set_status

   subroutine clprof_add_counter(event, stat)
      character(*), intent(in) :: event
      integer, optional, intent(out) :: stat
      call set_status(stat, c_add_counter(c_string(event)))
   end subroutine clprof_add_counter

   subroutine clprof_use_markers(markers, stat)
      integer, intent(in) :: markers
      integer, optional, intent(out) :: stat
      call set_status(stat, c_use_markers(markers))
   end subroutine clprof_use_markers

   subroutine clprof_query(name, region, stat)
      character(*), intent(in) :: name
      type(clprof_region), intent(out) :: region
      integer, optional, intent(out) :: stat
      call set_status(stat, c_query(c_string(name), region, c_sizeof(region)))
   end subroutine clprof_query

   subroutine clprof_query_path(path, region, stat)
      character(*), intent(in) :: path(:)
      type(clprof_region), intent(out) :: region
      integer, optional, intent(out) :: stat
      character(len(path) + 1, c_char), target :: names(size(path))
      type(c_ptr) :: pointers(size(path))
      integer :: i
      do i = 1, size(path)
         names(i) = c_string(path(i))
         pointers(i) = c_loc(names(i) (1:1))
      end do
      call set_status(stat, &
                      c_query_path(pointers, size(path, kind=c_size_t), region, c_sizeof(region)))
   end subroutine clprof_query_path

   subroutine clprof_query_counter(name, event, value, stat)
      character(*), intent(in) :: name, event
      integer(c_int64_t), intent(out) :: value
      integer, optional, intent(out) :: stat
      call set_status(stat, c_query_counter(c_string(name), c_string(event), value))
   end subroutine clprof_query_counter

   ! To a unit that is open for formatted output; by default to standard output.
   subroutine clprof_report(unit, stat)
      integer, optional, intent(in) :: unit
      integer, optional, intent(out) :: stat
      type(text_t), target :: text
      call text_open(text)
      call set_status(stat, c_report(text%stream))
      call text_write(text, unit)
   end subroutine clprof_report

   subroutine clprof_report_file(path, stat)
      character(*), intent(in) :: path
      integer, optional, intent(out) :: stat
      call set_status(stat, c_report_file(c_string(path)))
   end subroutine clprof_report_file

   subroutine allocated_64(site, bytes)
      character(*), intent(in) :: site
      integer(c_int64_t), intent(in) :: bytes
      call c_allocated(c_string(site), unsigned(bytes))
   end subroutine allocated_64

   subroutine allocated_32(site, bytes)
      character(*), intent(in) :: site
      integer(c_int32_t), intent(in) :: bytes
      call allocated_64(site, int(bytes, c_int64_t))
   end subroutine allocated_32

   subroutine freed_64(bytes)
      integer(c_int64_t), intent(in) :: bytes
      call c_freed(unsigned(bytes))
   end subroutine freed_64

   subroutine freed_32(bytes)
      integer(c_int32_t), intent(in) :: bytes
      call freed_64(int(bytes, c_int64_t))
   end subroutine freed_32

   subroutine clprof_query_memory(memory)
      type(clprof_memory), intent(out) :: memory
      call c_query_memory(memory, c_sizeof(memory))
   end subroutine clprof_query_memory

   subroutine charge_event_pointer(name, event, stat)
      character(*), intent(in) :: name
      type(c_ptr), intent(in) :: event
      integer, optional, intent(out) :: stat
      call set_status(stat, c_charge_event(c_string(name), event))
   end subroutine charge_event_pointer

   subroutine charge_event_integer(name, event, stat)
      character(*), intent(in) :: name
      integer(c_intptr_t), intent(in) :: event
      integer, optional, intent(out) :: stat
      call charge_event_pointer(name, transfer(event, c_null_ptr), stat)
   end subroutine charge_event_integer

   subroutine clprof_query_events(name, events, stat)
      character(*), intent(in) :: name
      type(clprof_events), intent(out) :: events
      integer, optional, intent(out) :: stat
      call set_status(stat, c_query_events(c_string(name), events, c_sizeof(events)))
   end subroutine clprof_query_events

   subroutine clprof_report_events(unit, stat)
      integer, optional, intent(in) :: unit
      integer, optional, intent(out) :: stat
      type(text_t), target :: text
      call text_open(text)
      call set_status(stat, c_report_events(text%stream))
      call text_write(text, unit)
   end subroutine clprof_report_events

   subroutine name_buffer_pointer(buffer, name)
      type(c_ptr), intent(in) :: buffer
      character(*), intent(in) :: name
      call c_name_buffer(buffer, c_string(name))
   end subroutine name_buffer_pointer

   subroutine name_buffer_integer(buffer, name)
      integer(c_intptr_t), intent(in) :: buffer
      character(*), intent(in) :: name
      call name_buffer_pointer(transfer(buffer, c_null_ptr), name)
   end subroutine name_buffer_integer

end module clprof
