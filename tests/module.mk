# tests/unit/test_NAME.c becomes the Check program $(UNIT)/test_NAME. For more than the libraries
# below, a tests/unit/test_NAME.mk adds prerequisites to that target, or sets UNIT_LDLIBS on it.
UNIT := $(BUILD)/tests/unit
UNIT_SOURCES := $(wildcard tests/unit/test_*.c)
UNIT_TESTS := $(patsubst tests/unit/%.c,$(UNIT)/%,$(UNIT_SOURCES))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
SUPPORT_LIB := $(BUILD)/obj/libsupport.a

$(call objects,$(UNIT_SOURCES)) $(SUPPORT_OBJECTS): \
    MODULE_CFLAGS += $(shell pkg-config --cflags check) $(ANALYZER_CFLAGS)

$(SUPPORT_LIB): $(SUPPORT_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

$(UNIT)/%: $(BUILD)/obj/tests/unit/%.o $(SUPPORT_LIB) $(ANALYZER_LIB) $(PRINTERS_LIB) $(FORMAT_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) -Wl,--end-group \
	    -Wl,--as-needed $(UNIT_LDLIBS) $(ANALYZER_LDLIBS) $(shell pkg-config --libs check) -ldl -lm

.PHONY: unit-tests
unit-tests: $(UNIT_TESTS)
CHECKS += $(UNIT_TESTS)

include $(wildcard tests/*/module.mk tests/unit/test_*.mk)

# What clang-tidy needs to read any C file of the project. MPI's and Python's headers are there for
# the test programs and clprof-report-mpi.
LINT_INCLUDES = $(shell pkg-config --cflags check mpich python3)
.PHONY: lint-flags
lint-flags:
	@echo -I. -Itimers -Itimers/gptl -Itests/programs -D_GNU_SOURCE '-DCLPROF_VERSION="$(VERSION)"' -std=gnu11 \
	    $(ANALYZER_CFLAGS) $(patsubst -I%,-isystem %,$(LINT_INCLUDES))
