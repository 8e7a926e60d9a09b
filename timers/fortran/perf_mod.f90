! CIME's timing interface on clprof's timers. See docs/migrating.md.
!
! Callers use keywords, so the names of arguments are part of the interface.
module perf_mod
   use, intrinsic :: iso_c_binding
   use clprof_text
   implicit none
   private

   public :: t_initf, t_finalizef, t_setLogUnit, t_getLogUnit
   public :: t_startf, t_stopf, t_startstop_valsf, t_set_prefixf, t_unset_prefixf
   public :: t_enablef, t_disablef, t_adj_detailf, t_barrierf, t_stampf, t_prf
   public :: t_profile_onf, t_barrier_onf, t_single_filef

   integer, parameter :: r8 = selected_real_kind(12)

   logical :: started = .false. ! between t_initf and t_finalizef
   logical :: timing = .false.  ! the same, unless profile_disable is set
   integer :: log_unit = 6

   ! struct perf_request of glue.h
   type, bind(c) :: request_t
      type(c_ptr) :: path = c_null_ptr, comm = c_null_ptr
      type(c_ptr) :: outpe_num = c_null_ptr, outpe_stride = c_null_ptr
      integer(c_int) :: single_file = -1, global_stats = -1, this_rank = -1
   end type request_t

   interface
      integer(c_int) function c_startf(name, length) bind(c, name='GPTLstartf')
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_int), value :: length
      end function c_startf

      integer(c_int) function c_stopf(name, length) bind(c, name='GPTLstopf')
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_int), value :: length
      end function c_stopf

      integer(c_int) function c_startstop_valsf(name, length, seconds, calls) &
         bind(c, name='GPTLstartstop_valsf')
         import
         character(kind=c_char), intent(in) :: name(*)
         integer(c_int), value :: length
         real(c_double), value :: seconds
         integer(c_int), value :: calls
      end function c_startstop_valsf

      integer(c_int) function c_prefix_setf(prefix, length) bind(c, name='GPTLprefix_setf')
         import
         character(kind=c_char), intent(in) :: prefix(*)
         integer(c_int), value :: length
      end function c_prefix_setf

      integer(c_int) function c_stamp(wall, usr, sys) bind(c, name='GPTLstamp')
         import
         real(c_double), intent(out) :: wall
         real(c_double), intent(out) :: usr
         real(c_double), intent(out) :: sys
      end function c_stamp

      integer(c_int) function c_initialize(path, comm, log_values, log) &
         bind(c, name='clprof_f_perf_initialize')
         import
         character(kind=c_char), intent(in) :: path(*)
         integer(c_int), optional, intent(in) :: comm
         logical(c_bool), value :: log_values
         type(c_ptr), value :: log
      end function c_initialize

      subroutine c_finalize() bind(c, name='clprof_f_perf_finalize')
      end subroutine c_finalize

      logical(c_bool) function c_enabled() bind(c, name='clprof_f_perf_enabled')
         import
      end function c_enabled

      logical(c_bool) function c_barrier_on() bind(c, name='clprof_f_perf_barrier_on')
         import
      end function c_barrier_on

      logical(c_bool) function c_single_file() bind(c, name='clprof_f_perf_single_file')
         import
      end function c_single_file

      subroutine c_adjust_disabled(change) bind(c, name='clprof_f_perf_adjust_disabled')
         import
         integer(c_int), value :: change
      end subroutine c_adjust_disabled

      subroutine c_adjust_detail(change) bind(c, name='clprof_f_perf_adjust_detail')
         import
         integer(c_int), value :: change
      end subroutine c_adjust_detail

      subroutine c_barrier(event, comm) bind(c, name='clprof_f_perf_barrier')
         import
         character(kind=c_char), optional, intent(in) :: event(*)
         integer(c_int), optional, intent(in) :: comm
      end subroutine c_barrier

      subroutine c_print(request) bind(c, name='clprof_f_perf_print')
         import
         type(request_t), intent(in) :: request
      end subroutine c_print
   end interface

contains

   ! Any number of threads may time, so MaxThreads is not needed.
   subroutine t_initf(NLFilename, LogPrint, LogUnit, mpicom, MasterTask, MaxThreads)
      character(*), intent(in) :: NLFilename
      logical, optional, intent(in) :: LogPrint, MasterTask
      integer, optional, intent(in) :: LogUnit, mpicom, MaxThreads
      type(text_t), target :: log
      logical(c_bool) :: log_values
      integer :: outcome

      if (started) return
      if (present(MaxThreads)) continue
      if (present(LogUnit)) log_unit = LogUnit
      log_values = .true.
      if (present(LogPrint)) log_values = LogPrint

      call text_open(log)
      if (present(MasterTask)) then
         outcome = c_initialize(c_string(NLFilename), mpicom, log_values, log%stream)
      else
         outcome = c_initialize(c_string(NLFilename), log_values=log_values, log=log%stream)
      end if
      call text_write(log, log_unit)
      if (outcome < 0) stop 1
      started = .true.
      timing = outcome > 0
   end subroutine t_initf

   subroutine t_finalizef()
      if (timing) call c_finalize()
      started = .false.
      timing = .false.
   end subroutine t_finalizef

   subroutine t_setLogUnit(LogUnit)
      integer, intent(in) :: LogUnit
      log_unit = LogUnit
   end subroutine t_setLogUnit

   subroutine t_getLogUnit(LogUnit)
      integer, intent(out) :: LogUnit
      LogUnit = log_unit
   end subroutine t_getLogUnit

   ! A failed call has said why on stderr, and the program goes on. The handle is ignored.
   subroutine t_startf(event, handle)
      character(*), intent(in) :: event
      integer, optional :: handle
      integer :: status
      if (present(handle)) continue
      if (timing) status = c_startf(event, int(trimmed(event)))
   end subroutine t_startf

   subroutine t_stopf(event, handle)
      character(*), intent(in) :: event
      integer, optional :: handle
      integer :: status
      if (present(handle)) continue
      if (timing) status = c_stopf(event, int(trimmed(event)))
   end subroutine t_stopf

   subroutine t_startstop_valsf(event, walltime, callcount, handle)
      character(*), intent(in) :: event
      real(r8), optional, intent(in) :: walltime
      integer, optional, intent(in) :: callcount
      integer, optional :: handle
      real(r8) :: seconds
      integer :: calls, status

      if (present(handle)) continue
      seconds = 0
      if (present(walltime)) seconds = walltime
      calls = 1
      if (present(callcount)) calls = callcount
      if (timing) status = c_startstop_valsf(event, int(trimmed(event)), seconds, calls)
   end subroutine t_startstop_valsf

   subroutine t_set_prefixf(prefix_string)
      character(*), intent(in) :: prefix_string
      integer :: status
      if (timing) status = c_prefix_setf(prefix_string, len_trim(prefix_string))
   end subroutine t_set_prefixf

   subroutine t_unset_prefixf()
      call t_set_prefixf('')
   end subroutine t_unset_prefixf

   subroutine t_enablef()
      if (timing) call c_adjust_disabled(-1)
   end subroutine t_enablef

   subroutine t_disablef()
      if (timing) call c_adjust_disabled(1)
   end subroutine t_disablef

   subroutine t_adj_detailf(detail_adjustment)
      integer, intent(in) :: detail_adjustment
      if (timing) call c_adjust_detail(detail_adjustment)
   end subroutine t_adj_detailf

   subroutine t_barrierf(event, mpicom)
      character(*), optional, intent(in) :: event
      integer, optional, intent(in) :: mpicom
      if (.not. timing) return
      if (.not. c_barrier_on()) return
      if (present(event)) then
         call c_barrier(c_string(event), mpicom)
      else
         call c_barrier(comm=mpicom)
      end if
   end subroutine t_barrierf

   subroutine t_stampf(wall, usr, sys)
      real(r8), intent(out) :: wall, usr, sys
      integer :: status
      wall = 0
      usr = 0
      sys = 0
      if (t_profile_onf()) status = c_stamp(wall, usr, sys)
   end subroutine t_stampf

   subroutine t_prf(filename, mpicom, num_outpe, stride_outpe, single_file, global_stats, &
                    output_thispe)
      character(*), optional, intent(in) :: filename
      integer, optional, target, intent(in) :: mpicom, num_outpe, stride_outpe
      logical, optional, intent(in) :: single_file, global_stats, output_thispe
      character(:, c_char), allocatable, target :: path
      type(request_t) :: request

      if (.not. timing) return
      if (present(filename)) then
         path = c_string(filename)
         request%path = c_loc(path(1:1))
      end if
      if (present(mpicom)) request%comm = c_loc(mpicom)
      if (present(num_outpe)) request%outpe_num = c_loc(num_outpe)
      if (present(stride_outpe)) request%outpe_stride = c_loc(stride_outpe)
      if (present(single_file)) request%single_file = merge(1, 0, single_file)
      if (present(global_stats)) request%global_stats = merge(1, 0, global_stats)
      if (present(output_thispe)) request%this_rank = merge(1, 0, output_thispe)
      call c_print(request)
   end subroutine t_prf

   logical function t_profile_onf()
      t_profile_onf = .false.
      if (timing) t_profile_onf = c_enabled()
   end function t_profile_onf

   logical function t_barrier_onf()
      t_barrier_onf = c_barrier_on()
   end function t_barrier_onf

   logical function t_single_filef()
      t_single_filef = c_single_file()
   end function t_single_filef

end module perf_mod
