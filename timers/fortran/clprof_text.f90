! Passes text between Fortran and C. For the other modules, not for programs.
module clprof_text
   use, intrinsic :: iso_c_binding
   use, intrinsic :: iso_fortran_env, only: output_unit
   implicit none
   private
   public :: c_string, trimmed, text_t, text_open, text_write

   ! A C stream whose contents end up on a Fortran unit. A variable of this type needs TARGET.
   type :: text_t
      type(c_ptr) :: stream, data
      integer(c_size_t) :: size
   end type text_t

   interface
      type(c_ptr) function open_memstream(data, size) bind(c)
         import
         type(c_ptr), value :: data, size
      end function open_memstream

      integer(c_int) function c_fclose(stream) bind(c, name='fclose')
         import
         type(c_ptr), value :: stream
      end function c_fclose

      subroutine c_free(data) bind(c, name='free')
         import
         type(c_ptr), value :: data
      end subroutine c_free
   end interface

contains

   ! LEN_TRIM, without its call into the run-time library for a name that has no padding.
   pure integer(c_size_t) function trimmed(text)
      character(*), intent(in) :: text
      trimmed = len(text, c_size_t)
      if (trimmed == 0) return
      if (ichar(text(trimmed:trimmed)) == ichar(' ')) trimmed = len_trim(text, c_size_t)
   end function trimmed

   ! The length is not deferred, because gfortran keeps a deferred one where all threads share it.
   pure function c_string(text)
      character(*), intent(in) :: text
      character(len_trim(text) + 1, c_char) :: c_string
      c_string = text
      c_string(len(c_string):) = c_null_char
   end function c_string

   subroutine text_open(text)
      type(text_t), target, intent(out) :: text
      text%stream = open_memstream(c_loc(text%data), c_loc(text%size))
      if (.not. c_associated(text%stream)) error stop 'clprof: out of memory'
   end subroutine text_open

   ! Closes the stream and writes its lines, by default to standard output.
   subroutine text_write(text, unit)
      type(text_t), target, intent(inout) :: text
      integer, optional, intent(in) :: unit
      character(kind=c_char), pointer :: characters(:)
      integer(c_size_t) :: first, at
      integer :: to

      to = output_unit
      if (present(unit)) to = unit
      if (c_fclose(text%stream) /= 0) error stop 'clprof: out of memory'
      call c_f_pointer(text%data, characters, [text%size])
      first = 1
      do at = 1, text%size
         if (characters(at) /= c_new_line) cycle
         write (to, '(*(a))') characters(first:at - 1)
         first = at + 1
      end do
      if (text%size > 0) flush (to)
      call c_free(text%data)
   end subroutine text_write

end module clprof_text
