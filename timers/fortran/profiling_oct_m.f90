! Octopus's profiling interface on clprof's timers. See docs/migrating.md.
!
! The program keeps its own namespace_t and type_t, so arguments of those types are CLASS(*) here.
module profiling_oct_m
   use, intrinsic :: iso_c_binding
   use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
   use clprof
   use clprof_c, only: c_begin_handle, c_end_handle
   use clprof_text
   implicit none
   private

   public :: profile_t, profile_pointer_t, profile_vars_t, prof_vars, C_PROFILING_COMPLETE_RUN
   public :: PROFILING_TIME, PROFILING_MEMORY, PROFILING_MEMORY_FULL, PROFILING_LIKWID, PROFILING_IO
   public :: profiling_init, profiling_end, profiling_output
   public :: profiling_in, profiling_out, profile_is_initialized
   public :: profiling_count_operations, profiling_count_transfers
   public :: profiling_memory_allocate, profiling_memory_deallocate
   public :: profiling_count_file_open, profiling_count_file_close

   integer, parameter :: PROFILING_TIME = 1, PROFILING_MEMORY = 2, PROFILING_MEMORY_FULL = 4, &
                         PROFILING_LIKWID = 8, PROFILING_IO = 16

   type :: profile_t
      private
      type(c_ptr) :: handle = c_null_ptr
   end type profile_t

   type :: profile_pointer_t
      type(profile_t), pointer :: p => null()
   end type profile_pointer_t

   type :: profile_vars_t
      integer :: mode = 0
   end type profile_vars_t

   type(profile_vars_t), target :: prof_vars
   type(profile_t), target :: C_PROFILING_COMPLETE_RUN

   interface profiling_in
      module procedure in_by_label, in_by_object
   end interface profiling_in

   interface profiling_out
      module procedure out_by_label, out_by_object
   end interface profiling_out

   interface profiling_count_operations
      module procedure operations_int32, operations_int64, operations_real32, operations_real64
   end interface profiling_count_operations

   interface profiling_count_transfers
      module procedure transfers_int32, transfers_int64
   end interface profiling_count_transfers

   interface
      integer(c_int) function c_initialize() bind(c, name='clprof_f_octopus_initialize')
         import
      end function c_initialize

      subroutine c_output() bind(c, name='clprof_f_octopus_output')
      end subroutine c_output

      subroutine c_finalize(log) bind(c, name='clprof_f_octopus_finalize')
         import
         type(c_ptr), value :: log
      end subroutine c_finalize

      subroutine c_begin(label, length, excluded) bind(c, name='clprof_f_octopus_begin')
         import
         character(kind=c_char), intent(in) :: label(*)
         integer(c_size_t), value :: length
         logical(c_bool), value :: excluded
      end subroutine c_begin

      subroutine c_end(label, length) bind(c, name='clprof_f_octopus_end')
         import
         character(kind=c_char), intent(in) :: label(*)
         integer(c_size_t), value :: length
      end subroutine c_end

      type(c_ptr) function c_handle(label, length) bind(c, name='clprof_f_octopus_handle')
         import
         character(kind=c_char), intent(in) :: label(*)
         integer(c_size_t), value :: length
      end function c_handle

      logical(c_bool) function c_memory(variable, file, line, bytes, frees) &
         bind(c, name='clprof_f_octopus_memory')
         import
         character(kind=c_char), intent(in) :: variable(*)
         character(kind=c_char), intent(in) :: file(*)
         integer(c_int), value :: line
         integer(c_int64_t), value :: bytes
         logical(c_bool), value :: frees
      end function c_memory

      subroutine c_count_file(closes) bind(c, name='clprof_f_octopus_count_file')
         import
         logical(c_bool), value :: closes
      end subroutine c_count_file
   end interface

contains

   subroutine profiling_init(namespace)
      class(*), optional, intent(in) :: namespace
      character(*), parameter :: root = 'COMPLETE_RUN'
      if (present(namespace)) continue
      if (prof_vars%mode /= 0) return
      prof_vars%mode = c_initialize()
      if (prof_vars%mode < 0) stop 1
      if (prof_vars%mode == 0) return
      C_PROFILING_COMPLETE_RUN = profile_t(c_handle(root, trimmed(root)))
   end subroutine profiling_init

   subroutine profiling_end(namespace)
      class(*), optional, intent(in) :: namespace
      type(text_t), target :: log
      if (present(namespace)) continue
      if (prof_vars%mode == 0) return
      call text_open(log)
      call c_finalize(log%stream)
      call text_write(log)
      prof_vars%mode = 0
   end subroutine profiling_end

   subroutine profiling_output(namespace)
      class(*), optional, intent(in) :: namespace
      if (present(namespace)) continue
      if (prof_vars%mode /= 0) call c_output()
   end subroutine profiling_output

   pure logical(c_bool) function is_set(flag)
      logical, optional, intent(in) :: flag
      is_set = .false.
      if (present(flag)) is_set = flag
   end function is_set

   subroutine in_by_label(label, exclude)
      character(*), intent(in) :: label
      logical, optional, intent(in) :: exclude
      if (prof_vars%mode /= 0) call c_begin(label, trimmed(label), is_set(exclude))
   end subroutine in_by_label

   subroutine out_by_label(label)
      character(*), intent(in) :: label
      if (prof_vars%mode /= 0) call c_end(label, trimmed(label))
   end subroutine out_by_label

   ! An object keeps its first label, but an excluded visit begins by name and so takes this one.
   ! Threads may share an object, since all would store the same handle.
   subroutine in_by_object(this, label, exclude)
      type(profile_t), target, intent(inout) :: this
      character(*), intent(in) :: label
      logical, optional, intent(in) :: exclude
      if (prof_vars%mode == 0) return
      if (is_set(exclude) .or. .not. c_associated(this%handle)) &
         this%handle = c_handle(label, trimmed(label))
      if (is_set(exclude)) then
         call in_by_label(label, exclude)
      else
         call c_begin_handle(this%handle)
      end if
   end subroutine in_by_object

   subroutine out_by_object(this)
      type(profile_t), intent(in) :: this
      if (prof_vars%mode /= 0) call c_end_handle(this%handle)
   end subroutine out_by_object

   pure logical function profile_is_initialized(this)
      type(profile_t), intent(in) :: this
      profile_is_initialized = c_associated(this%handle)
   end function profile_is_initialized

   subroutine operations_int64(ops)
      integer(int64), intent(in) :: ops
      if (prof_vars%mode /= 0) call clprof_count_operations(ops)
   end subroutine operations_int64

   subroutine operations_int32(ops)
      integer(int32), intent(in) :: ops
      call operations_int64(int(ops, int64))
   end subroutine operations_int32

   subroutine operations_real64(ops)
      real(real64), intent(in) :: ops
      if (ops > 0) call operations_int64(nint(min(ops, 9e18_real64), int64))
   end subroutine operations_real64

   subroutine operations_real32(ops)
      real(real32), intent(in) :: ops
      call operations_real64(real(ops, real64))
   end subroutine operations_real32

   ! Octopus's type_t holds one integer: 1 to 5 for TYPE_FLOAT, TYPE_CMPLX, TYPE_INTEGER, TYPE_BYTE
   ! and TYPE_INTEGER8. Anything else is an element itself.
   integer function element_bytes(element)
      class(*), intent(in) :: element
      integer, parameter :: type_bytes(5) = [8, 16, 4, 1, 8]
      integer(int32) :: code

      element_bytes = storage_size(element)/8
      if (storage_size(element) /= storage_size(code)) return
      select type (element)
      type is (integer(int32))
      type is (real(real32))
      type is (logical)
      class default
         code = transfer(element, code)
         if (code >= 1 .and. code <= size(type_bytes)) element_bytes = type_bytes(code)
      end select
   end function element_bytes

   subroutine transfers_int64(trf, type)
      integer(int64), intent(in) :: trf
      class(*), intent(in) :: type
      if (prof_vars%mode /= 0) call clprof_count_bytes(trf*element_bytes(type))
   end subroutine transfers_int64

   subroutine transfers_int32(trf, type)
      integer(int32), intent(in) :: trf
      class(*), intent(in) :: type
      call transfers_int64(int(trf, int64), type)
   end subroutine transfers_int32

   subroutine profiling_memory_allocate(var, file, line, size_)
      character(*), intent(in) :: var, file
      integer, intent(in) :: line
      integer(int64), intent(in) :: size_
      if (.not. c_memory(c_string(var), c_string(file), line, size_, .false._c_bool)) stop 1
   end subroutine profiling_memory_allocate

   subroutine profiling_memory_deallocate(var, file, line, size)
      character(*), intent(in) :: var, file
      integer, intent(in) :: line
      integer(int64), intent(in) :: size
      if (.not. c_memory(c_string(var), c_string(file), line, size, .true._c_bool)) stop 1
   end subroutine profiling_memory_deallocate

   ! For the program's own I/O layer to call, where it opens and closes a file.
   subroutine profiling_count_file_open()
      call c_count_file(.false._c_bool)
   end subroutine profiling_count_file_open

   subroutine profiling_count_file_close()
      call c_count_file(.true._c_bool)
   end subroutine profiling_count_file_close

end module profiling_oct_m
