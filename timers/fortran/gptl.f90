! GPTL's module: the entry points of timers/gptl/fortran.c with GPTL's names for their arguments,
! and the calls that measure what a parallel loop loses to its threads. See gptl.h.
module gptl
   implicit none
   include 'gptl_constants.inc'

   interface
      integer function gptlsetoption(option, val)
         integer, intent(in) :: option, val
      end function
      integer function gptlsetutr(option)
         integer, intent(in) :: option
      end function
      integer function gptlevent_name_to_code(str, code)
         character(*), intent(in) :: str
         integer, intent(out) :: code
      end function
      integer function gptlevent_code_to_name(code, str)
         integer, intent(in) :: code
         character(*), intent(out) :: str
      end function
      integer function gptlpr(procid)
         integer, intent(in) :: procid
      end function
      integer function gptlpr_file(file)
         character(*), intent(in) :: file
      end function
      integer function gptlpr_summary(fcomm)
         integer, intent(in) :: fcomm
      end function
      integer function gptlinit_handle(name, handle)
         character(*), intent(in) :: name
         integer :: handle
      end function
      integer function gptlstartstop_val(name, value)
         character(*), intent(in) :: name
         double precision, intent(in) :: value
      end function
      integer function gptlstamp(wall, usr, sys)
         double precision, intent(out) :: wall, usr, sys
      end function
      integer function gptlquery(name, t, count, onflg, wallclock, usr, sys, papicounters_out, &
                                 maxcounters)
         character(*), intent(in) :: name
         integer, intent(in) :: t, maxcounters
         integer, intent(out) :: count, onflg
         double precision, intent(out) :: wallclock, usr, sys
         integer(selected_int_kind(18)) :: papicounters_out ! the first of them
      end function
      integer function gptlget_count(name, t, count)
         character(*), intent(in) :: name
         integer, intent(in) :: t
         integer, intent(out) :: count
      end function
      integer function gptlget_eventvalue(timername, eventname, t, value)
         character(*), intent(in) :: timername, eventname
         integer, intent(in) :: t
         double precision, intent(out) :: value
      end function
      integer function gptlget_threadwork(name, maxwork, imbal)
         character(*), intent(in) :: name
         double precision, intent(out) :: maxwork, imbal
      end function
      integer function gptlget_nregions(t, nregions)
         integer, intent(in) :: t
         integer, intent(out) :: nregions
      end function
      integer function gptlget_regionname(t, region, name)
         integer, intent(in) :: t, region
         character(*), intent(out) :: name
      end function
      integer function gptlget_procsiz(procsiz, rss)
         real, intent(out) :: procsiz, rss
      end function
      integer function gptlprint_memusage(str)
         character(*), intent(in) :: str
      end function
      integer function gptlstart(name)
         character(*), intent(in) :: name
      end function
      integer function gptlinitialize()
      end function
      integer function gptlbarrier(fcomm, name)
         integer, intent(in) :: fcomm
         character(*), intent(in) :: name
      end function
      integer function gptlget_wallclock(name, t, value)
         character(*), intent(in) :: name
         integer, intent(in) :: t
         double precision, intent(out) :: value
      end function
      subroutine gptlprocess_namelist(filename, unitno, outret)
         character(*), intent(in) :: filename
         integer, intent(in) :: unitno
         integer, intent(out) :: outret
      end subroutine
   end interface

   interface gptlget_memusage
      integer function gptlget_max_rss(rss)
         real, intent(out) :: rss
      end function
   end interface

   procedure(gptlinitialize) :: gptlfinalize, gptlreset, gptlenable, gptldisable
   procedure(gptlinitialize) :: gptlnum_errors, gptlnum_warn, gptl_papilibraryinit
   procedure(gptlstart) :: gptlstop, gptlreset_timer
   procedure(gptlinit_handle) :: gptlstart_handle, gptlstop_handle
   procedure(gptlbarrier) :: gptlpr_summary_file
   procedure(gptlget_wallclock) :: gptlget_wallclock_latest

contains

   ! NAME_OUT is the whole loop and NAME_INN its iterations. NAME_FNL has those of the latest loop.
   integer function gptlstart_threadohd_outer(name) result(ret)
      character(*), intent(in) :: name
      ret = gptlstart(trim(name)//'_OUT')
      if (ret == 0) ret = gptlreset_timer(trim(name)//'_FNL')
   end function

   integer function gptlstart_threadohd_inner(name) result(ret)
      character(*), intent(in) :: name
      ret = gptlstart(trim(name)//'_INN')
      if (ret == 0) ret = gptlstart(trim(name)//'_FNL')
   end function

   integer function gptlstop_threadohd_inner(name) result(ret)
      character(*), intent(in) :: name
      ret = gptlstop(trim(name)//'_FNL')
      if (ret == 0) ret = gptlstop(trim(name)//'_INN')
   end function

   ! NAME_imbal gets the slowest thread's time less the mean, and NAME_thdovr the loop's time less
   ! the slowest thread's.
   integer function gptlstop_threadohd_outer(name) result(ret)
      character(*), intent(in) :: name
      double precision :: slowest, imbalance, whole
      ret = gptlstop(trim(name)//'_OUT')
      if (ret == 0) ret = gptlget_threadwork(trim(name)//'_FNL', slowest, imbalance)
      if (ret == 0) ret = gptlget_wallclock_latest(trim(name)//'_OUT', -1, whole)
      if (ret == 0) ret = gptlstartstop_val(trim(name)//'_imbal', imbalance)
      if (ret == 0) ret = gptlstartstop_val(trim(name)//'_thdovr', whole - slowest)
   end function

end module gptl
