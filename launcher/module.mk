LAUNCHER := $(BUILD)/bin/clprof
ALL += $(LAUNCHER)
INSTALLS += install-launcher

$(LAUNCHER): $(call objects,$(wildcard launcher/*.c)) $(FORMAT_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

install-launcher:
	install -D -m 755 -t "$(DEST)/bin" $(LAUNCHER)
