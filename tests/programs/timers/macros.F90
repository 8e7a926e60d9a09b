#include "clprof.inc"
program macros
   CLPROF_USE
   implicit none
   CLPROF_BEGIN('work')
   CLPROF_CALL(clprof_add_time('added', 1d0, calls=2))
   CLPROF_END('work')
   CLPROF_CALL(clprof_report())
   print '(a)', 'done'
end program macros
