$(UNIT)/test_replay: $(call objects,replay/elements.c preload/capture/variables.c)
