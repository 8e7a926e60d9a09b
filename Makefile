# Each folder describes what it builds in a module.mk, by adding to ALL, CHECKS and INSTALLS.
VERSION := $(shell cat VERSION)
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

# WERROR=1 turns warnings into errors, as in CI. SANITIZE=address,undefined or SANITIZE=thread
# instruments the build; give it a BUILD folder of its own.
WARNINGS := -Wall -Wextra $(if $(WERROR),-Werror)
SANITIZER := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
BASE_CPPFLAGS := -I. -D_GNU_SOURCE -DCLPROF_VERSION='"$(VERSION)"'
BASE_CFLAGS := -std=gnu11 -fPIC -fvisibility=hidden -pthread $(WARNINGS) $(SANITIZER)
LINK = $(CC) -pthread $(SANITIZER) $(CFLAGS) $(LDFLAGS)
DEST = $(DESTDIR)$(PREFIX)

# $(call objects,SOURCES): the object files of C sources.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

ALL :=      # files that `make` builds
CHECKS :=   # further files that the tests need
INSTALLS := # phony targets that `make install` runs

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
include $(wildcard $(addsuffix /module.mk,format printers probe timers preload analyzer replay gate doctor launcher python examples docs packaging tests))

.PHONY: all checks install dist clean $(INSTALLS)
all: $(ALL)
checks: all $(CHECKS)
install: $(INSTALLS)
$(INSTALLS): all

# A module sets MODULE_CFLAGS on its objects for what only they need.
$(BUILD)/obj/%.o: %.c VERSION
	@mkdir -p $(@D)
	$(CC) $(BASE_CPPFLAGS) $(CPPFLAGS) $(BASE_CFLAGS) $(CFLAGS) $(MODULE_CFLAGS) -MMD -MP -c $< -o $@

dist:
	git archive --prefix=clprof-$(VERSION)/ -o clprof-$(VERSION).tar.gz HEAD

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
