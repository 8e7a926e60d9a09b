SIM := $(BUILD)/tests/libsim.so
SIM_OBJECTS := $(call objects,$(wildcard tests/sim/*.c))

# The API fixes the parameters, and a driver that runs no kernel has no use for many of them.
# -O3: the benchmark's ratios count from the cost of a bare launch.
$(SIM_OBJECTS): MODULE_CFLAGS += -Wno-unused-parameter -O3

# -Bsymbolic: the loader and the tracer export the same names as the driver's entry points.
$(SIM): $(SIM_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-Bsymbolic,-z,defs,-z,nodelete -o $@ $^ -lm

.PHONY: sim
sim: $(SIM)
CHECKS += $(SIM)
