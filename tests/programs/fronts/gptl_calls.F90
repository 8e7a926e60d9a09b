! The 17 entry points that CIME's perf_mod calls, through implicit interfaces as it does.
program gptl_calls
   implicit none
#include "gptl.inc"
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
   call expect(gptlfinalize(), 0)

contains

   subroutine expect(got, wanted)
      integer, intent(in) :: got, wanted
      if (got /= wanted) error stop 'wrong result'
   end subroutine expect

end program gptl_calls
