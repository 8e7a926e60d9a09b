$(UNIT)/test_unwind: $(TRACER_OBJECTS) $(call objects,$(wildcard timers/*.c)) $(PROBE_LIB) \
    | $(UNIT)/libframes24.so $(UNIT)/libframes88.so
$(UNIT)/test_unwind: UNIT_LDLIBS += -lunwind

$(UNIT)/libframes%.so: tests/unit/frames_plugin.c tests/unit/frames_plugin.h
	@mkdir -p $(@D)
	$(CC) -I. -O2 -fomit-frame-pointer -fPIC -shared $(WARNINGS) -DPAD=$* $< -o $@
