! Each routine of the module clprof that needs no OpenCL object, and what it leaves behind.
program module_calls
   use, intrinsic :: iso_c_binding
   use clprof
   implicit none
   character(12) :: padded = 'ocean'
   type(clprof_handle) :: halo
   type(clprof_region) :: region
   type(clprof_memory) :: memory
   type(clprof_events) :: events
   integer(c_int64_t) :: value
   integer :: stat, unit, i

   call clprof_add_time('forgotten', 1d0)
   call clprof_reset()
   halo = clprof_handle_of('halo  ')
   call clprof_begin(padded)
   do i = 1, 3
      call clprof_begin(halo)
      call clprof_count_operations(2)
      call clprof_count_operations(5000000000_c_int64_t)
      call clprof_count_bytes(-1)
      call clprof_count_bytes(8_c_int64_t)
      call clprof_end(halo)
   end do
   call clprof_begin_excluded('dump')
   call clprof_end('dump')
   call clprof_end('ocean')
   call clprof_add_time('halo', 1.5d0, calls=2)
   call clprof_add_interval('interval', clprof_now() - 100)
   call clprof_set_prefix('a:')
   call clprof_set_thread_prefix('b:')
   call clprof_add_time('c', 1d0)
   call clprof_set_prefix('')
   call clprof_set_thread_prefix('')

   call clprof_disable()
   call clprof_add_time('hidden', 1d0)
   call clprof_enable()
   call clprof_set_detail_limit(0)
   call clprof_adjust_detail(1)
   call clprof_add_time('hidden', 1d0)
   call clprof_adjust_detail(-1)
   call clprof_set_depth_limit(0)
   call clprof_add_time('hidden', 1d0)
   call clprof_pause()
   call clprof_resume()

   call clprof_query_path([character(8) :: 'ocean', 'halo'], region)
   print *, 'path', region%count, region%operations, region%bytes
   call show('halo')
   call show('dump')
   call show('a:b:c')
   call show('hidden')
   call show('forgotten')
   call clprof_query('interval', region)
   print *, 'interval', region%total_ns/100000000000_c_int64_t

   call clprof_allocated('grid', 100)
   call clprof_allocated('field', 5000000000_c_int64_t)
   call clprof_freed(5000000000_c_int64_t)
   call clprof_freed(40)
   call clprof_query_memory(memory)
   print *, 'memory', memory

   call clprof_add_counter('NO_SUCH_EVENT', stat)
   print *, 'add_counter', stat < 0
   call clprof_query_counter('halo', 'NO_SUCH_EVENT', value, stat)
   print *, 'counter', value, stat
   call clprof_use_markers(0, stat)
   print *, 'markers', stat
   call clprof_reset_events()
   call clprof_query_events('none', events, stat)
   print *, 'events', events%count, stat

   open (newunit=unit, file='unit.txt')
   write (unit, '(a)') 'before'
   call clprof_report(unit)
   write (unit, '(a)') 'after'
   close (unit)
   call clprof_report_file('file.txt  ')

contains

   subroutine show(name)
      character(*), intent(in) :: name
      call clprof_query(name, region, stat)
      print *, name, region%count, stat
   end subroutine show

end program module_calls
