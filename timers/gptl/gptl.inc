! GPTL's constants and functions, for fixed and free form. See gptl.h.
      include 'gptl_constants.inc'

      integer, external :: gptlsetoption
      integer, external :: gptlsetutr
      integer, external :: gptlevent_name_to_code
      integer, external :: gptlinitialize
      integer, external :: gptlfinalize
      integer, external :: gptlreset
      integer, external :: gptlenable
      integer, external :: gptldisable
      integer, external :: gptlstart
      integer, external :: gptlstop
      integer, external :: gptlstart_handle
      integer, external :: gptlstop_handle
      integer, external :: gptlstartstop_val
      integer, external :: gptlstartstop_vals
      integer, external :: gptlprefix_set
      integer, external :: gptlprefix_unset
      integer, external :: gptlstamp
      integer, external :: gptlprint_mode_query
      integer, external :: gptlprint_mode_set
      integer, external :: gptlpr
      integer, external :: gptlpr_file
      integer, external :: gptlpr_summary
      integer, external :: gptlpr_summary_file
      integer, external :: gptlbarrier
      integer, external :: gptlinit_handle
      integer, external :: gptlquery
      integer, external :: gptlquerycounters
      integer, external :: gptlget_wallclock
      integer, external :: gptlget_count
      integer, external :: gptlget_eventvalue
      integer, external :: gptlget_threadwork
      integer, external :: gptlget_nregions
      integer, external :: gptlget_regionname
      integer, external :: gptlprint_memusage
      integer, external :: gptlget_wallclock_latest
      integer, external :: gptlget_procsiz
      integer, external :: gptlreset_timer
      integer, external :: gptlnum_errors
      integer, external :: gptlnum_warn
      integer, external :: gptl_papilibraryinit
      integer, external :: gptlevent_code_to_name

! This takes five integers in CIME's fork, and one real elsewhere.
      interface gptlget_memusage
        integer function gptlget_memusage(size, rss, share, text, stack)
          integer, intent(out) :: size, rss, share, text, stack
        end function gptlget_memusage
        integer function gptlget_max_rss(rss)
          real, intent(out) :: rss
        end function gptlget_max_rss
      end interface
