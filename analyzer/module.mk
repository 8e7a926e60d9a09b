# clprof-report, and everything in it but main() as a library for tests and clprof-report-mpi.
ANALYZER_PACKAGES := libdw libelf glib-2.0 jansson zlib sqlite3
ANALYZER_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(ANALYZER_PACKAGES)))
ANALYZER_LDLIBS := $(shell pkg-config --libs $(ANALYZER_PACKAGES)) -liberty -lm -ldl
ANALYZER_LIB := $(BUILD)/obj/libanalyzer.a
REPORT := $(BUILD)/bin/clprof-report

# Each program links this. A sanitizer must have the allocator to itself.
OUT_OF_MEMORY := $(if $(SANITIZE),,$(call objects,analyzer/cli/out_of_memory.c))

# A folder's own module.mk may name sources to leave out of the library.
ANALYZER_EXCLUDED := analyzer/cli/main.c analyzer/cli/out_of_memory.c
include $(wildcard analyzer/*/module.mk)
ANALYZER_SOURCES := $(filter-out $(ANALYZER_EXCLUDED),$(sort $(shell find analyzer -name '*.c')))

# The code that runs for each command is scalar, and a few percent faster when it is left so.
$(BUILD)/obj/analyzer/%.o: MODULE_CFLAGS += $(ANALYZER_CFLAGS) -fno-tree-vectorize

$(ANALYZER_LIB): $(call objects,$(ANALYZER_SOURCES)) $(PAGE_ASSETS)
	rm -f $@
	$(AR) qcs $@ $^

$(REPORT): $(call objects,analyzer/cli/main.c) $(OUT_OF_MEMORY) $(ANALYZER_LIB) $(PRINTERS_LIB) \
    $(FORMAT_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYZER_LDLIBS)

ALL += $(REPORT)
INSTALLS += install-analyzer
install-analyzer:
	install -D -m 755 $(REPORT) "$(DEST)/bin/clprof-report"
