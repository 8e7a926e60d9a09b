# clprof-report-mpi, for the MPI whose compiler is MPICC. It is left out when there is none.
MPICC ?= mpicc
REPORT_MPI := $(BUILD)/bin/clprof-report-mpi
REPORT_MPI_SOURCE := analyzer/report_mpi/main.c
ANALYZER_EXCLUDED += $(REPORT_MPI_SOURCE)

ifneq ($(shell command -v $(firstword $(MPICC))),)
# The stamp names the compiler, so that choosing another MPI builds the program again.
MPICC_STAMP := $(BUILD)/obj/mpicc-$(firstword $(shell echo '$(MPICC)' | cksum))
$(MPICC_STAMP):
	@mkdir -p $(@D)
	@rm -f $(@D)/mpicc-* && touch $@

$(call objects,$(REPORT_MPI_SOURCE)): $(MPICC_STAMP)
$(call objects,$(REPORT_MPI_SOURCE)) $(REPORT_MPI): private override CC := $(MPICC)
$(REPORT_MPI): $(call objects,$(REPORT_MPI_SOURCE)) $(OUT_OF_MEMORY) $(ANALYZER_LIB) \
    $(PRINTERS_LIB) $(FORMAT_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(ANALYZER_LDLIBS)

ALL += $(REPORT_MPI)
INSTALLS += install-report-mpi
install-report-mpi:
	install -D -m 755 $(REPORT_MPI) "$(DEST)/bin/clprof-report-mpi"
endif

# The tests run it on each of Debian's MPIs that is installed.
TESTED_MPIS := $(foreach mpi,openmpi mpich,$(if $(shell command -v mpicc.$(mpi)),$(mpi)))
$(BUILD)/tests/%/clprof-report-mpi: $(REPORT_MPI_SOURCE) $(OUT_OF_MEMORY) $(ANALYZER_LIB) \
    $(PRINTERS_LIB) $(FORMAT_LIB)
	@mkdir -p $(@D)
	mpicc.$* $(BASE_CPPFLAGS) $(BASE_CFLAGS) $(CFLAGS) $(ANALYZER_CFLAGS) $(LDFLAGS) -o $@ $^ \
	    $(ANALYZER_LDLIBS)
CHECKS += $(TESTED_MPIS:%=$(BUILD)/tests/%/clprof-report-mpi)
