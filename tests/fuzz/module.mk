# `make fuzz` builds the harness with clang under ASan and UBSan, in a build folder of its own, and
# runs it. What it finds, and its corpus, stay in that folder.
FUZZ_SECONDS ?= 1200
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_OBJECTS := $(call objects,$(wildcard tests/fuzz/*.c))

$(FUZZ_OBJECTS): MODULE_CFLAGS += $(ANALYZER_CFLAGS)

$(BUILD)/fuzz_trace: $(call objects,tests/fuzz/fuzz_trace.c) $(ANALYZER_LIB) $(PRINTERS_LIB) $(FORMAT_LIB)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(ANALYZER_LDLIBS)

$(BUILD)/seeds: $(call objects,tests/fuzz/seeds.c) $(SUPPORT_LIB) $(ANALYZER_LIB) $(PRINTERS_LIB) $(FORMAT_LIB)
	$(LINK) -o $@ $^ $(ANALYZER_LDLIBS)

.PHONY: fuzz
fuzz:
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang SANITIZE=address,undefined \
	    CFLAGS="-O1 -g -fsanitize=fuzzer-no-link" $(FUZZ_BUILD)/fuzz_trace $(FUZZ_BUILD)/seeds
	mkdir -p $(FUZZ_BUILD)/corpus
	$(FUZZ_BUILD)/seeds $(FUZZ_BUILD)/corpus
	G_SLICE=always-malloc TMPDIR=$(FUZZ_BUILD) $(FUZZ_BUILD)/fuzz_trace \
	    -max_total_time=$(FUZZ_SECONDS) -max_len=32768 \
	    -timeout=20 -malloc_limit_mb=256 -artifact_prefix=$(FUZZ_BUILD)/ $(FUZZ_BUILD)/corpus

# So that the harness cannot rot between runs.
CHECKS += $(FUZZ_OBJECTS)
