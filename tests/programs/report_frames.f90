! Launches below a module procedure and an internal one.
module ocean
   use iso_c_binding
   implicit none
   interface
      subroutine launch() bind(c)
      end subroutine
   end interface
contains
   subroutine step()
      call inner() ! @step
   contains
      subroutine inner()
         call launch() ! @inner
      end subroutine
   end subroutine
end module

program model
   use ocean
   call step() ! @model
end program
