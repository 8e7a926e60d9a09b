! Every procedure of the module gptl, by its arguments' names.
module counted
   use, intrinsic :: iso_c_binding
   integer(c_long_long), bind(c) :: work_done = 0 ! what the stand-in for PAPI counts
   !$omp threadprivate(work_done)
end module counted

program gptl_module
   use gptl
   use omp_lib
   implicit none
   character(12) :: name = 'padded', found
   double precision :: wall, usr, sys
   real :: size, rss
   integer :: ret, handle, count, running, loop
   integer(8) :: counter

   call gptlprocess_namelist(filename='gptlnl  ', unitno=1, outret=ret)
   call expect(ret, 0)
   call gptlprocess_namelist('missing', 1, ret)
   call expect(ret, -1)
   call expect(gptlsetoption(option=gptl_ipc, val=1), -1)
   call expect(gptlsetutr(option=gptlnanotime), 0)
   call expect(gptl_papilibraryinit(), 0)
   call expect(gptlevent_name_to_code(str='X12', code=ret), 0)
   call expect(gptlevent_code_to_name(code=ret, str=found(:2)), -1)
   call expect(gptlevent_code_to_name(code=ret, str=found), 0)
   if (found /= 'X12') error stop 'event'
   call expect(gptlinitialize(), 0)

   call expect(gptlinit_handle(name=name, handle=handle), 0)
   call expect(gptlstart_handle(name='other', handle=handle), -1)
   call expect(gptlstart_handle(name='padded'//char(0), handle=handle), 0)
   call expect(gptlstop_handle(name=name, handle=handle), 0)
   call expect(gptlstart(name='padded'//char(0)), 0)
   call expect(gptlstop(name=name), 0)
   call expect(gptlget_count(name=name, t=0, count=count), 0)
   call expect(count, 2)
   call expect(gptlreset_timer(name=name), 0)
   call expect(gptlstartstop_val(name=name, value=4d0), 0)
   call expect(gptlstartstop_val(name=name, value=3d0), 0)
   call expect(gptlget_wallclock(name=name, t=0, value=wall), 0)
   call expect(gptlget_wallclock_latest(name=name, t=0, value=usr), 0)
   call expect(nint(10*wall + usr), 73)
   call expect(gptlquery(name=name, t=0, count=count, onflg=running, wallclock=wall, usr=usr, &
                         sys=sys, papicounters_out=counter, maxcounters=1), 0)
   call expect(10*count + running, 20)
   call expect(gptlget_threadwork(name=name, maxwork=wall, imbal=usr), 0)
   call expect(gptlget_eventvalue(timername=name, eventname='X12', t=0, value=wall), -1)
   call expect(gptlget_nregions(t=0, nregions=count), 0)
   call expect(gptlget_regionname(t=0, region=count - 1, name=found), 0)
   if (found /= name) error stop 'name'
   call expect(10*gptlnum_errors() + gptlnum_warn(), 50)
   call expect(gptlget_procsiz(procsiz=size, rss=rss), 0)
   call expect(gptlget_memusage(rss=rss), 0)
   if (rss < 1 .or. size < 1) error stop 'memory'
   call expect(gptlprint_memusage(str=name), 0)
   call expect(gptlstamp(wall=wall, usr=usr, sys=sys), 0)
   call expect(gptldisable() + gptlenable() + gptlreset(), 0)

   do loop = 1, 3
      call expect(gptlstart_threadohd_outer(name), 0)
      !$omp parallel num_threads(2)
      call expect(gptlstart_threadohd_inner(name), 0)
      if (omp_get_thread_num() == 1) call spin(0.01d0)
      call expect(gptlstop_threadohd_inner(name), 0)
      !$omp end parallel
      call expect(gptlstop_threadohd_outer(name), 0)
   end do
   call expect(gptlbarrier(fcomm=0, name=name), 0)
   call expect(gptlpr(procid=0) + gptlpr_file(file='tree'), 0)
   call expect(gptlpr_summary(fcomm=0) + gptlpr_summary_file(fcomm=0, name='stats'), 0)
   call expect(gptlfinalize(), 0)

contains

   subroutine spin(seconds)
      double precision, intent(in) :: seconds
      double precision :: start
      start = omp_get_wtime()
      do while (omp_get_wtime() < start + seconds)
      end do
   end subroutine spin

   subroutine expect(got, wanted)
      integer, intent(in) :: got, wanted
      if (got /= wanted) error stop 'wrong result'
   end subroutine expect

end program gptl_module
