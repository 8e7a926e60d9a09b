# What `clprof --against` hands over to.
GATE := $(BUILD)/lib/clprof/clprof-gate
ALL += $(GATE)
INSTALLS += install-gate

$(BUILD)/obj/gate/%.o: MODULE_CFLAGS += $(ANALYZER_CFLAGS)

$(GATE): $(call objects,$(wildcard gate/*.c)) $(filter-out %/main.o,$(REPLAY_OBJECTS)) \
    $(ANALYZER_LIB) $(PRINTERS_LIB) $(FORMAT_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -Wl,--as-needed $(ANALYZER_LDLIBS) -lOpenCL

install-gate:
	install -D -m 755 -t "$(DEST)/lib/clprof" $(GATE)
