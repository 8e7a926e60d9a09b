# What `clprof --doctor` hands over to, and the program that it runs on each device.
DOCTOR := $(BUILD)/lib/clprof/clprof-doctor
SELFTEST := $(BUILD)/lib/clprof/clprof-selftest
ALL += $(DOCTOR) $(SELFTEST)
INSTALLS += install-doctor

$(BUILD)/obj/doctor/%.o: MODULE_CFLAGS += $(ANALYZER_CFLAGS)

# It must start on a machine that has no libOpenCL.
$(DOCTOR): $(call objects,$(wildcard doctor/*.c)) $(ANALYZER_LIB) $(PRINTERS_LIB) $(PROBE_LIB) \
    $(FORMAT_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -Wl,--as-needed $(ANALYZER_LDLIBS)

$(SELFTEST): $(call objects,$(wildcard doctor/selftest/*.c) replay/status.c) $(ANALYZER_LIB) \
    $(FORMAT_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -Wl,--as-needed $(ANALYZER_LDLIBS) -lOpenCL

install-doctor:
	install -D -m 755 -t "$(DEST)/lib/clprof" $(DOCTOR) $(SELFTEST)
