# The Fortran modules. Make's own default for FC is f77; FC= leaves them out.
ifeq ($(origin FC),default)
FC := gfortran
endif
FFLAGS ?= -O2 -g

FORTRAN_LIB := $(BUILD)/lib/libclprof-fortran.so
FORTRAN_PC := $(BUILD)/lib/pkgconfig/clprof-fortran.pc
FORTRAN_INCLUDE := $(BUILD)/include/clprof/fortran
FORTRAN_SOURCES := $(wildcard timers/fortran/*.[fF]90)
fortran_objects = $(patsubst %,$(BUILD)/obj/timers/fortran/%.mod.o,$(1))
FORTRAN_OBJECTS := $(call fortran_objects,$(basename $(notdir $(FORTRAN_SOURCES))))
FORTRAN_GLUE := $(call objects,$(wildcard timers/fortran/*.c timers/input/*.c timers/output/*.c) \
    timers/clock.c timers/mpi_abi.c timers/symbols.c)

ifneq ($(shell command -v $(firstword $(FC) no-fortran-compiler)),)
ALL += $(FORTRAN_LIB) $(FORTRAN_PC) $(FORTRAN_INCLUDE)/clprof.inc
INSTALLS += install-fortran
endif

# -frecursive keeps local variables on the stack, where each thread has its own. With -flto,
# trimmed() is inlined into the other modules' begins and ends.
define compile_fortran
@mkdir -p $(@D) $(FORTRAN_INCLUDE)
$(FC) -std=f2018 -fPIC -frecursive -fno-semantic-interposition -fno-plt -flto $(WARNINGS) \
    $(SANITIZER) $(FFLAGS) $(1) -Itimers/gptl -J$(FORTRAN_INCLUDE) -c $< -o $@
endef

$(call fortran_objects,%): timers/fortran/%.f90
	$(call compile_fortran)

$(call fortran_objects,%): timers/fortran/%.F90
	$(call compile_fortran,-DPROFILE_ON)

$(call fortran_objects,gptl): timers/gptl/gptl_constants.inc
$(call fortran_objects,clprof): $(call fortran_objects,clprof_c)
$(call fortran_objects,clprof perf_mod): $(call fortran_objects,clprof_text)
$(call fortran_objects,profiling_oct_m profiler): $(call fortran_objects,clprof)

$(FORTRAN_LIB): $(FORTRAN_OBJECTS) $(FORTRAN_GLUE) $(PRINTERS_LIB) $(FORMAT_LIB) $(TIMERS_LIB)
	$(FC) -shared -pthread -flto $(SANITIZER) $(FFLAGS) $(LDFLAGS) $(if $(SANITIZE),,-z defs) \
	    -Wl,-soname,$(@F),-rpath,'$$ORIGIN' $^ -ldl -o $@

$(FORTRAN_INCLUDE)/clprof.inc: timers/fortran/clprof.inc
	install -D -m 644 $< $@

$(FORTRAN_PC): timers/fortran/clprof-fortran.pc.in VERSION
	$(fill_in_version)

# Module files suit one compiler, so the sources go along for the others. They need no -I.
install-fortran:
	install -D -m 755 -t "$(DEST)/lib" $(FORTRAN_LIB)
	install -D -m 644 -t "$(DEST)/lib/pkgconfig" $(FORTRAN_PC)
	install -D -m 644 -t "$(DEST)/include/clprof/fortran" $(FORTRAN_INCLUDE)/*
	install -D -m 644 -t "$(DEST)/share/clprof/fortran" $(FORTRAN_SOURCES)
	sed -i -e '/^ *include /{r timers/gptl/gptl_constants.inc' -e 'd}' \
	    "$(DEST)/share/clprof/fortran/gptl.f90"
