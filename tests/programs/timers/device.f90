! Enqueues commands under the timers of each module, and hands OpenCL objects to the module clprof.
program device
   use, intrinsic :: iso_c_binding
   use clprof
   use perf_mod
   use profiling_oct_m
   implicit none

   interface
      integer(c_intptr_t) function device_open() bind(c)
         import
      end function device_open

      type(c_ptr) function device_step() bind(c)
         import
      end function device_step
   end interface

   type(clprof_events) :: events
   integer :: stat

   call clprof_name_buffer(device_open(), 'density  ')
   call t_initf('none', LogPrint=.false.)
   call profiling_init()
   call t_startf('ocean')
   call clprof_charge_event('steps  ', device_step())
   call profiling_in('hpsi')
   call clprof_charge_event('steps', transfer(device_step(), 0_c_intptr_t), stat)
   call profiling_out('hpsi')
   call t_stopf('ocean')
   call profiling_end()
   call t_finalizef()

   call clprof_report_events()
   call clprof_query_events('steps', events)
   print '(a,3(1x,i0))', 'events', stat, events%count, events%total_ns
end program device
