FORMAT_LIB := $(BUILD)/obj/libformat.a

$(FORMAT_LIB): $(call objects,$(wildcard format/*.c))
	rm -f $@
	$(AR) rcs $@ $^
