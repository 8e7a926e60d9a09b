PRINTERS_LIB := $(BUILD)/obj/libprinters.a

$(PRINTERS_LIB): $(call objects,$(wildcard printers/*.c))
	rm -f $@
	$(AR) rcs $@ $^
