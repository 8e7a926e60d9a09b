# The page's markup, styles and script, as strings in clprof-report.
PAGE := analyzer/html/page
PAGE_BUILD := $(BUILD)/obj/analyzer/html/page

# Browsers load no modules from a file:// page, so these are joined into one, each after those that
# it imports. Their top-level names must differ.
PAGE_SCRIPTS := $(addprefix $(PAGE)/,data.js units.js dom.js canvas.js table.js histogram.js \
    kernels.js summary.js tracks.js view.js timeline.js flame.js heat.js main.js)

$(PAGE_BUILD)/script.js: $(PAGE_SCRIPTS)
	@mkdir -p $(@D)
	sed -e '/^import .*;$$/d' -e 's/^export //' $^ >$@

# $(call c_string,NAME,FILE): a command that prints the file as a C array.
c_string = echo 'const unsigned char $(1)[] = {' && od -An -v -tu1 $(2) | sed 's/[0-9]\+/&,/g' && echo '0};'

$(PAGE_BUILD)/assets.c: $(PAGE)/page.html $(PAGE)/style.css $(PAGE_BUILD)/script.js
	{ $(call c_string,page_markup,$(word 1,$^)) && $(call c_string,page_style,$(word 2,$^)) && \
	    $(call c_string,page_script,$(word 3,$^)); } >$@

$(PAGE_BUILD)/assets.o: $(PAGE_BUILD)/assets.c
	$(CC) $(BASE_CFLAGS) $(CFLAGS) -c $< -o $@

ANALYZER_EXTRA_OBJECTS += $(PAGE_BUILD)/assets.o
