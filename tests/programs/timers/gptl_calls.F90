! The 17 entry points that CIME's perf_mod calls, through implicit interfaces as it does, and the
! queries.
program gptl_calls
   implicit none
#include "gptl.inc"
#include "gptlmpi.inc"
   character(20) :: name = 'padded', tree = 'tree', stats = 'stats'
   double precision :: wall, usr, sys
   integer :: code, unit

   call expect(gptlsetutr(GPTLmpiwtime), 0)
   call expect(gptlsetoption(GPTLcpu, 0), 0)
   call expect(gptlsetoption(GPTLdopr_quotes, 1), 0)
   call expect(gptlsetoption(GPTLmaxthreads, 4), 0)
   call expect(gptlevent_name_to_code('NO_SUCH_EVENT', code), -1)
   call expect(gptlinitialize(), 0)
   call expect(gptlprefix_set('p:  '), 0)
   call expect(gptlstart(name), 0)
   call expect(gptlstop('padded'), 0)
   call expect(gptlprefix_unset(), 0)
   call expect(gptldisable(), 0)
   call expect(gptlstartstop_vals(name, 9d0, 9), 0)
   call expect(gptlenable(), 0)
   call expect(gptlstartstop_vals(name, 2d0, 4), 0)
   call expect(gptlstamp(wall, usr, sys), 0)
   if (wall <= 0 .or. usr < 0 .or. sys < 0) error stop 'stamp'

   open (newunit=unit, file=tree)
   write (unit, '(a)') 'the banner'
   close (unit)
   call expect(gptlprint_mode_set(GPTLprint_append), 0)
   call expect(gptlprint_mode_query(), GPTLprint_append)
   call expect(gptlpr_file(tree), 0)
   call expect(gptlpr_summary_file(0, stats), 0)
   call queries()
   call expect(gptlfinalize(), 0)

contains

   subroutine queries()
      integer :: count, running, sizes(5)
      integer(8) :: counters(1)
      character(20) :: found
      real :: peak

      call expect(gptlinit_handle(name, code), 0)
      call expect(gptlquery(name, 0, count, running, wall, usr, sys, counters, 1), 0)
      call expect(100*count + 10*running + nint(wall), 402)
      call expect(gptlquerycounters(name, 0, counters), 0)
      call expect(gptlget_wallclock(name, -1, usr), 0)
      call expect(gptlget_threadwork(name, sys, wall), 0)
      call expect(100*nint(usr) + 10*nint(sys) + nint(wall), 220)
      call expect(gptlget_count('p:padded', 0, count), 0)
      call expect(count, 1)
      call expect(gptlget_eventvalue(name, 'X1', 0, wall), -1)
      call expect(gptlget_nregions(0, count), 0)
      call expect(count, 2)
      call expect(gptlget_regionname(0, 1, found), 0)
      if (found /= name) error stop 'name'
      call expect(gptlget_memusage(sizes(1), sizes(2), sizes(3), sizes(4), sizes(5)), 0)
      call expect(gptlget_memusage(peak), 0)
      if (any(sizes <= 0) .or. peak < 1) error stop 'memory'
      call expect(gptlprint_memusage(name), 0)
   end subroutine queries

   subroutine expect(got, wanted)
      integer, intent(in) :: got, wanted
      if (got /= wanted) error stop 'wrong result'
   end subroutine expect

end program gptl_calls
