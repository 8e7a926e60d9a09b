INSTALLS += install-docs
install-docs:
	for page in $(wildcard docs/man/*.[1-8]); do \
	    install -D -m 644 -t "$(DEST)/share/man/man$${page##*.}" $$page || exit; \
	done
