! The part of timer_pairs.c that calls perf_mod.
subroutine perf_mod_open() bind(c)
   use, intrinsic :: iso_fortran_env, only: error_unit
   use perf_mod
   call t_initf('', LogPrint=.false., LogUnit=error_unit)
end subroutine perf_mod_open

subroutine perf_mod_pairs(count) bind(c)
   use, intrinsic :: iso_c_binding, only: c_long
   use perf_mod
   implicit none
   integer(c_long), value :: count
   integer(c_long) :: i
   do i = 1, count
      call t_startf('ocean:step_0')
      call t_stopf('ocean:step_0')
   end do
end subroutine perf_mod_pairs
