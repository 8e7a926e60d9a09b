$(UNIT)/test_python: $(call objects,$(addprefix preload/python/,frames.c known.c lines.c origin.c peek.c))
