# clprof-replay. Only this and the gate link OpenCL.
REPLAY_OBJECTS := $(call objects,$(wildcard replay/*.c))
REPLAY := $(BUILD)/bin/clprof-replay
ALL += $(REPLAY)
INSTALLS += install-replay

$(BUILD)/obj/replay/%.o: MODULE_CFLAGS += $(ANALYZER_CFLAGS)

$(REPLAY): $(REPLAY_OBJECTS) $(ANALYZER_LIB) $(PRINTERS_LIB) $(FORMAT_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -Wl,--as-needed $(ANALYZER_LDLIBS) -lOpenCL

install-replay:
	install -D -m 755 -t "$(DEST)/bin" $(REPLAY)
