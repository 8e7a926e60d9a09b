TIMERS_LIB := $(BUILD)/lib/libclprof-timers.so
TIMERS_HEADER := $(BUILD)/include/clprof.h
TIMERS_PC := $(BUILD)/lib/pkgconfig/clprof.pc
TIMERS_CMAKE := $(addprefix $(BUILD)/lib/cmake/clprof/,clprof-config.cmake clprof-config-version.cmake)
TIMERS_OBJECTS := $(call objects,$(wildcard timers/*.c timers/gptl/*.c timers/input/*.c timers/output/*.c))
ALL += $(TIMERS_LIB) $(TIMERS_HEADER) $(TIMERS_PC) $(TIMERS_CMAKE)
INSTALLS += install-timers

# A begin/end pair is short enough for the jump through the PLT to show, and so do the instructions
# with which GCC packs two stores into one vector.
$(TIMERS_OBJECTS): MODULE_CFLAGS += -fno-plt -fno-tree-slp-vectorize

# Never unloaded: threads hold its destructor, and the tracer may hold its table.
$(TIMERS_LIB): $(TIMERS_OBJECTS) $(PRINTERS_LIB) $(FORMAT_LIB) timers/libclprof-timers.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F),-z,nodelete,--version-script=$(filter %.map,$^) \
	    $(if $(SANITIZE),,-z defs) $(filter-out %.map,$^) -ldl -o $@

$(TIMERS_HEADER): timers/clprof.h
	install -D -m 644 $< $@

fill_in_version = mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/' $< > $@

$(TIMERS_PC): timers/clprof.pc.in VERSION
	$(fill_in_version)

$(BUILD)/lib/cmake/clprof/%: timers/%.in VERSION
	$(fill_in_version)

install-timers:
	install -D -m 755 -t "$(DEST)/lib" $(TIMERS_LIB)
	install -D -m 644 -t "$(DEST)/include" $(TIMERS_HEADER)
	install -D -m 644 -t "$(DEST)/lib/pkgconfig" $(TIMERS_PC)
	install -D -m 644 -t "$(DEST)/lib/cmake/clprof" $(TIMERS_CMAKE)

include timers/gptl/module.mk timers/fortran/module.mk
