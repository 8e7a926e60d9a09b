$(UNIT)/test_python: $(call objects,$(addprefix preload/python/,cache.c frames.c lines.c peek.c))
