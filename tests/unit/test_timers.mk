$(UNIT)/test_timers $(UNIT)/test_timers_misuse $(UNIT)/test_timers_traced: \
    $(call objects,$(wildcard timers/*.c))
