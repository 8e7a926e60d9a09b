$(UNIT)/test_window: $(call objects,preload/core/window.c timers/clock.c)
