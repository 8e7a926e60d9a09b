LAUNCHER := $(BUILD)/bin/clprof
EMPTY_DRIVER := $(BUILD)/lib/clprof/libempty-driver.so
ALL += $(LAUNCHER) $(EMPTY_DRIVER)
INSTALLS += install-launcher

$(LAUNCHER): $(call objects,$(filter-out %/empty_driver.c,$(wildcard launcher/*.c))) \
    $(PROBE_LIB) $(FORMAT_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -ldl

$(EMPTY_DRIVER): $(call objects,launcher/empty_driver.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^

install-launcher:
	install -D -m 755 -t "$(DEST)/bin" $(LAUNCHER)
	install -D -m 755 -t "$(DEST)/lib/clprof" $(EMPTY_DRIVER)
