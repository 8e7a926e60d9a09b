! GPTL's constants and functions, for fixed and free form. See gptl.h.
      integer, parameter :: GPTLsync_mpi = 0
      integer, parameter :: GPTLwall = 1
      integer, parameter :: GPTLcpu = 2
      integer, parameter :: GPTLabort_on_error = 3
      integer, parameter :: GPTLoverhead = 4
      integer, parameter :: GPTLdepthlimit = 5
      integer, parameter :: GPTLverbose = 6
      integer, parameter :: GPTLnarrowprint = 7
      integer, parameter :: GPTLpercent = 9
      integer, parameter :: GPTLpersec = 10
      integer, parameter :: GPTLmultiplex = 11
      integer, parameter :: GPTLdopr_preamble = 12
      integer, parameter :: GPTLdopr_threadsort = 13
      integer, parameter :: GPTLdopr_multparent = 14
      integer, parameter :: GPTLdopr_collision = 15
      integer, parameter :: GPTLprint_method = 16
      integer, parameter :: GPTLprofile_ovhd = 27
      integer, parameter :: GPTLdopr_quotes = 28
      integer, parameter :: GPTLprint_mode = 50
      integer, parameter :: GPTLtablesize = 51
      integer, parameter :: GPTLmaxthreads = 52
      integer, parameter :: GPTLgettimeofday = 1
      integer, parameter :: GPTLnanotime = 2
      integer, parameter :: GPTLread_real_time = 3
      integer, parameter :: GPTLmpiwtime = 4
      integer, parameter :: GPTLclockgettime = 5
      integer, parameter :: GPTLpapitime = 6
      integer, parameter :: GPTLplacebo = 7
      integer, parameter :: GPTLfirst_parent = 1
      integer, parameter :: GPTLlast_parent = 2
      integer, parameter :: GPTLmost_frequent = 3
      integer, parameter :: GPTLfull_tree = 4
      integer, parameter :: GPTLprint_write = 1
      integer, parameter :: GPTLprint_append = 2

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

! Outside CIME's fork this takes one real, which must not compile here.
      interface
        integer function gptlget_memusage(size, rss, share, text, stack)
          integer, intent(out) :: size, rss, share, text, stack
        end function gptlget_memusage
      end interface
