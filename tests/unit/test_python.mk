$(UNIT)/test_python: $(call objects,$(addprefix probe/python/,cache.c frames.c lines.c) probe/memory/peek.c)
