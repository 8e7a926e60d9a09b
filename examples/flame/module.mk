# The MPI example, when analyzer/report_mpi/module.mk has found an MPI compiler.
ifdef MPICC_STAMP
FLAME := $(BUILD)/examples/flame
$(FLAME): examples/flame/flame.c $(MPICC_STAMP)
	@mkdir -p $(@D)
	$(MPICC) $(WARNINGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -lOpenCL

examples: $(FLAME)
endif
