# `make examples`. Unlike the product they link libOpenCL, so plain `make` leaves them out.
HEAT := $(BUILD)/examples/heat

$(HEAT): $(call objects,examples/heat.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lOpenCL -lm

.PHONY: examples
examples: $(HEAT)
CHECKS += $(HEAT)

include $(wildcard examples/*/module.mk)
