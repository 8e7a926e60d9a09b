TRACER := $(BUILD)/lib/libclprof.so
SHIM := $(BUILD)/lib/clprof/libOpenCL.so.1
TRACER_OBJECTS := $(call objects,$(wildcard preload/*.c preload/*/*.c))
ALL += $(TRACER) $(SHIM)
INSTALLS += install-tracer

# A vector load is slow right after its words were stored one by one, as they are in the hot path.
$(TRACER_OBJECTS): MODULE_CFLAGS += -fno-plt -fno-tree-slp-vectorize
# Without this, a prefetch for writing is compiled as one for reading.
$(TRACER_OBJECTS): MODULE_CFLAGS += $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),-mprfchw)

# Never unloaded, since it has threads. Bound at load, since lazy binding is not safe on a small
# stack or in a signal handler.
$(TRACER): $(TRACER_OBJECTS) $(call objects,$(wildcard timers/*.c)) $(PROBE_LIB) $(FORMAT_LIB) \
    preload/libclprof.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F),-z,nodelete,-z,now,--version-script=$(filter %.map,$^) \
	    $(if $(SANITIZE),,-z defs) $(filter-out %.map,$^) -ldl -o $@

$(SHIM): preload/opencl/shim.map | $(TRACER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F),--version-script=$<,-rpath,'$$ORIGIN/..',--no-as-needed \
	    $(TRACER) -o $@
	ln -sf $(@F) $(@D)/libOpenCL.so

install-tracer:
	install -D -m 755 -t "$(DEST)/lib" $(TRACER)
	install -D -m 755 -t "$(DEST)/lib/clprof" $(SHIM)
	ln -sf libOpenCL.so.1 "$(DEST)/lib/clprof/libOpenCL.so"
