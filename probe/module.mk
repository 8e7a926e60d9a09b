PROBE_LIB := $(BUILD)/obj/libprobe.a

$(PROBE_LIB): $(call objects,$(wildcard probe/*.c probe/*/*.c))
	rm -f $@
	$(AR) rcs $@ $^
