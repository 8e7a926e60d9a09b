program profile_off
   use profiler
   implicit none
   call profiler_construct()
   call profiler_set_stop_time('work', profiler_get_start_time())
   call profiler_write(6)
   print '(f3.1)', profiler_get_start_time()
end program profile_off
