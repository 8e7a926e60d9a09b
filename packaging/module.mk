# ---- Bash completion. It is loaded by a command's name, so the other commands get links. ----
COMPLETIONS := share/bash-completion/completions
ALL += $(BUILD)/$(COMPLETIONS)/clprof
INSTALLS += install-completion

$(BUILD)/$(COMPLETIONS)/clprof: packaging/completion.bash.in analyzer/report/tables.h
	@mkdir -p $(@D)
	tables=$$(echo 'TABLES(NAME)' | $(CC) -E -P -I. $(ANALYZER_CFLAGS) '-DNAME(name,flags)=name' \
	    -imacros analyzer/report/tables.h -x c -) && sed "s/@TABLES@/$$(echo $$tables)/" $< >$@

install-completion:
	install -D -m 644 -t "$(DEST)/$(COMPLETIONS)" $(BUILD)/$(COMPLETIONS)/clprof
	for name in report report-mpi replay; do \
	    ln -sf clprof "$(DEST)/$(COMPLETIONS)/clprof-$$name" || exit; \
	done

# ---- `make deb` packs what `make install` installs, into $(BUILD)/deb. ----
DEB_TREE := $(BUILD)/deb/clprof
DEB_MAINTAINER := $(shell sed -n 's/^Maintainer: //p' packaging/debian/control)

.PHONY: deb
deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(DEB_TREE) PREFIX=/usr
	cp -R packaging/debian README.md docs $(DEB_TREE)
	cp LICENSE $(DEB_TREE)/debian/copyright
	printf 'clprof (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' $(VERSION) $(VERSION) \
	    '$(DEB_MAINTAINER)' "$$(date -R -u -d @$${SOURCE_DATE_EPOCH:-$$(date +%s)})" >$(DEB_TREE)/debian/changelog
	cd $(DEB_TREE) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign --ignore-builtin-builddeps
