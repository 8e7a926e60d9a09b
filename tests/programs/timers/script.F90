! Makes the calls of perf_mod, profiling_oct_m and profiler that its arguments spell, such as
! "start|ocean" or "vals|io|1.5|3". "@2|..." is for rank 2 alone. Commands between "parallel" and
! "join" run on three OpenMP threads, and there "@2|..." is for thread 2.

! What an Octopus program has of its own.
module octopus_types
   implicit none
   type :: namespace_t
      character(16) :: name = ''
   end type namespace_t
   type :: type_t
      integer :: code
   end type type_t
end module octopus_types

module commands
   use, intrinsic :: iso_c_binding, only: c_long_long
   use, intrinsic :: iso_fortran_env
#ifdef WITH_MPI
   use mpi
#endif
   use octopus_types
   use perf_mod
   use profiler
   use profiling_oct_m
   implicit none

   integer :: rank = 0, comm = 0
   type(profile_t) :: objects(2)
   real(real64) :: starts(2)
   integer(c_long_long), bind(c) :: work_done = 0 ! what the stand-in for PAPI counts
   !$omp threadprivate(work_done)

contains

   ! The command's Nth field; its verb is field 0.
   character(300) function field(command, n)
      character(*), intent(in) :: command
      integer, intent(in) :: n
      character(len(command) + 1) :: rest
      integer :: i
      rest = trim(command)//'|'
      do i = 1, n
         rest = rest(index(rest, '|') + 1:)
      end do
      field = rest(:index(rest, '|') - 1)
   end function field

   real(real64) function number(command, n)
      character(*), intent(in) :: command
      integer, intent(in) :: n
      character(300) :: text
      text = field(command, n)
      read (text, *) number
   end function number

   subroutine spin(seconds)
      real(real64), intent(in) :: seconds
      integer(int64) :: start, now, rate
      call system_clock(start, rate)
      do
         call system_clock(now)
         if (now - start >= seconds*rate) exit
      end do
   end subroutine spin

   subroutine run(line, me)
      character(*), intent(in) :: line
      integer, intent(in) :: me
      character(len(line)) :: c
      c = line
      if (c(1:1) == '@') then
         if (nint(number(c(2:), 0)) /= me) return
         c = c(index(c, '|') + 1:)
      end if
      if (c(1:2) == 'o_') then
         call run_octopus(c)
      else if (c(1:2) == 'v_') then
         call run_v3fit(c)
      else
         call run_perf(c)
      end if
   end subroutine run

   subroutine run_perf(c)
      character(*), intent(in) :: c
      real(real64) :: wall, usr, sys
      integer :: handle, unit

      select case (field(c, 0))
      case ('init'); call t_initf(field(c, 1))
      case ('init_quiet'); call t_initf(NLFilename=field(c, 1), LogPrint=.false., MaxThreads=1)
      case ('init_shared'); call t_initf(field(c, 1), mpicom=comm, MasterTask=rank == 1)
      case ('init_log')
         open (newunit=unit, file=field(c, 2))
         call t_initf(field(c, 1), LogUnit=unit)
         call t_getLogUnit(LogUnit=handle)
         call t_setLogUnit(LogUnit=42)
         print *, handle == unit
         call t_getLogUnit(handle)
         print *, handle
      case ('finalize'); call t_finalizef()
      case ('start'); call t_startf(event=field(c, 1), handle=handle)
      case ('stop'); call t_stopf(event=field(c, 1))
      case ('val'); call t_startstop_valsf(field(c, 1))
      case ('vals')
         call t_startstop_valsf(field(c, 1), walltime=number(c, 2), callcount=nint(number(c, 3)))
      case ('prefix'); call t_set_prefixf(prefix_string=field(c, 1))
      case ('unprefix'); call t_unset_prefixf()
      case ('disable'); call t_disablef()
      case ('enable'); call t_enablef()
      case ('detail'); call t_adj_detailf(detail_adjustment=nint(number(c, 1)))
      case ('barrier'); call t_barrierf(event=field(c, 1), mpicom=comm)
      case ('plain_barrier'); call t_barrierf()
      case ('stamp')
         call t_stampf(wall=wall, usr=usr, sys=sys)
         print '(a,3f22.6)', 'stamp', wall, usr, sys
      case ('state')
         print '(a,3l2)', 'state', t_profile_onf(), t_barrier_onf(), t_single_filef()
      case ('prf'); call t_prf()
      case ('prf_named'); call t_prf(filename=field(c, 1), mpicom=comm)
      case ('prf_ranks')
         call t_prf(num_outpe=nint(number(c, 1)), stride_outpe=nint(number(c, 2)), &
                    global_stats=.false.)
      case ('prf_only')
         call t_prf(field(c, 1), single_file=.true., global_stats=number(c, 3) > 0, &
                    output_thispe=rank == nint(number(c, 2)))
      case ('spin'); call spin(number(c, 1))
      case ('work'); work_done = work_done + nint(number(c, 1))
      case ('die'); error stop 3
#ifdef WITH_MPI
      case ('end_mpi'); call MPI_Finalize(handle)
      case ('split'); call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), rank, comm, handle)
#endif
      case default; error stop 'unknown command'
      end select
   end subroutine run_perf

   subroutine run_octopus(c)
      character(*), intent(in) :: c
      type(namespace_t) :: namespace
      integer :: i

      select case (field(c, 0))
      case ('o_init'); call profiling_init(namespace=namespace)
      case ('o_end'); call profiling_end(namespace)
      case ('o_output'); call profiling_output(namespace)
      case ('o_in'); call profiling_in(label=field(c, 1))
      case ('o_exclude'); call profiling_in(field(c, 1), exclude=.true.)
      case ('o_out'); call profiling_out(field(c, 1))
      case ('o_object_in')
         call profiling_in(this=objects(nint(number(c, 1))), label=field(c, 2), &
                           exclude=field(c, 3) == 'exclude')
      case ('o_object_out'); call profiling_out(objects(nint(number(c, 1))))
      case ('o_state')
         print '(a,i3,3l2)', 'state', prof_vars%mode, &
            (profile_is_initialized(objects(i)), i=1, 2), &
            profile_is_initialized(C_PROFILING_COMPLETE_RUN)
      case ('o_operations')
         call profiling_count_operations(nint(number(c, 1)))
         call profiling_count_operations(real(number(c, 1), real32))
         call profiling_count_operations(ops=number(c, 1))
      case ('o_transfers'); call count_transfers(field(c, 1), nint(number(c, 2), int64))
      case ('o_allocate')
         call profiling_memory_allocate(var=field(c, 1), file=field(c, 2), &
                                        line=nint(number(c, 3)), size_=nint(number(c, 4), int64))
      case ('o_free')
         call profiling_memory_deallocate(var=field(c, 1), file=field(c, 2), &
                                          line=nint(number(c, 3)), size=nint(number(c, 4), int64))
      case ('o_open'); call profiling_count_file_open()
      case ('o_close'); call profiling_count_file_close()
      case default; error stop 'unknown command'
      end select
   end subroutine run_octopus

   subroutine count_transfers(kind, count)
      character(*), intent(in) :: kind
      integer(int64), intent(in) :: count
      select case (kind)
      case ('int32'); call profiling_count_transfers(trf=int(count), type=1_int32)
      case ('int64'); call profiling_count_transfers(count, 1_int64)
      case ('real32'); call profiling_count_transfers(count, 1.0_real32)
      case ('real64'); call profiling_count_transfers(int(count), 1.0_real64)
      case ('complex32'); call profiling_count_transfers(count, (1.0_real32, 0.0_real32))
      case ('complex64'); call profiling_count_transfers(count, (1.0_real64, 0.0_real64))
      case default; call profiling_count_transfers(count, type_t(nint(number(kind, 0))))
      end select
   end subroutine count_transfers

   subroutine run_v3fit(c)
      character(*), intent(in) :: c
      character(12) :: name
      integer :: i, unit

      select case (field(c, 0))
      case ('v_construct'); call profiler_construct()
      case ('v_destruct'); call profiler_destruct()
      case ('v_start'); starts(nint(number(c, 1))) = profiler_get_start_time()
      case ('v_stop')
         call profiler_set_stop_time(symbol_name=field(c, 2), start_time=starts(nint(number(c, 1))))
      case ('v_took')
         call profiler_set_stop_time(field(c, 1), profiler_get_start_time() - number(c, 2))
      case ('v_many')
         do i = 1, nint(number(c, 1))
            write (name, '(a,i0)') 'name', i
            call profiler_set_stop_time(name, profiler_get_start_time())
         end do
      case ('v_write')
         open (newunit=unit, file=field(c, 1))
         write (unit, '(a)') 'before'
         call profiler_write(iou=unit)
         write (unit, '(a)') 'after'
         close (unit)
      case ('v_sort')
         call profiler_sort(low_index=1, high_index=profiler_bucket_size)
         print '(a,1x,i0,2f8.0)', (trim(buckets(i)%symbol_name), buckets(i)%number_of_calls, &
                                   buckets(i)%total_time, buckets(i)%average_time, i=1, 2)
      case ('v_hash'); print '(i0)', profiler_hash_function(field(c, 1))
      case default; error stop 'unknown command'
      end select
   end subroutine run_v3fit

end module commands

program script
   use commands
   use omp_lib
   implicit none
   character(400), allocatable :: lines(:)
   integer :: i, j, last

   allocate (lines(command_argument_count()))
   do i = 1, size(lines)
      call get_command_argument(i, lines(i))
   end do
   i = 1
   if (lines(1) (1:7) == 'v_start') then ! before MPI_Init
      call run(lines(1), 0)
      i = 2
   end if
#ifdef WITH_MPI
   call MPI_Init(j)
   comm = MPI_COMM_WORLD
   call MPI_Comm_rank(comm, rank, j)
#endif
   do while (i <= size(lines))
      if (lines(i) == 'parallel') then
         last = i + findloc(lines(i:) == 'join', .true., 1) - 2
         !$omp parallel num_threads(3) private(j)
         do j = i + 1, last
            call run(lines(j), omp_get_thread_num())
         end do
         !$omp end parallel
         i = last + 1
      else
         call run(lines(i), rank)
      end if
      i = i + 1
   end do
#ifdef WITH_MPI
   if (all(lines /= 'end_mpi')) call MPI_Finalize(j)
#endif
   deallocate (lines)
end program script
