# The module has a folder to itself, so that putting it on PYTHONPATH hides nothing else.
PYTHON_MODULE := $(BUILD)/lib/clprof/python/clprof.py
ALL += $(PYTHON_MODULE)
INSTALLS += install-python

$(PYTHON_MODULE): python/clprof.py
	install -D -m 644 $< $@

install-python:
	install -D -m 644 $(PYTHON_MODULE) "$(DEST)/lib/clprof/python/clprof.py"
