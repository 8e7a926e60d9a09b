PAGE := analyzer/html/page
PAGE_SCRIPT := $(BUILD)/obj/analyzer/html/page.js
PAGE_ASSETS := $(BUILD)/obj/analyzer/html/assets.o

# Browsers load no modules from a file:// page, so these are parts of one script, with one scope.
# Each uses only those before it.
$(PAGE_SCRIPT): $(addprefix $(PAGE)/,data.js units.js dom.js address.js search.js dialog.js \
    canvas.js explore.js histogram.js links.js table.js kernels.js sources.js summary.js tracks.js \
    view.js messages.js timeline.js flame.js heat.js main.js)
	@mkdir -p $(@D)
	cat $^ >$@

$(PAGE_ASSETS): analyzer/html/assets.S $(PAGE)/page.html $(PAGE)/style.css $(PAGE_SCRIPT)
	$(CC) -Wa,-I$(PAGE),-I$(dir $(PAGE_SCRIPT)) -c $< -o $@
