# GPTL's headers go in a folder of their own, where they cannot replace those of a real GPTL.
GPTL_HEADERS := $(patsubst timers/gptl/%,$(BUILD)/include/clprof/%, \
    $(wildcard timers/gptl/gptl*.h timers/gptl/gptl*.inc))
ALL += $(GPTL_HEADERS)
INSTALLS += install-gptl

$(GPTL_HEADERS): $(BUILD)/include/clprof/%: timers/gptl/%
	install -D -m 644 $< $@

install-gptl:
	install -D -m 644 -t "$(DEST)/include/clprof" $(GPTL_HEADERS)
