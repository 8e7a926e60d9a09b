// What a click on a kernel opens.

/** @param {Caller} caller */
function callerItem(caller) {
    const frames = caller.frames.map(([name, line], i) =>
        make("li", i === caller.own ? "own" : "", lineLink(line, nameOf(name)) || nameOf(name)));
    if (!frames.length) frames.push(make("li", "", "(no stack)"));
    else if (caller.cut) frames.unshift(make("li", "", "(cut)"));
    const figures = make("div", "", make("b", "", caller.total), ` ${caller.share}`,
                         note(caller.launches));
    return make("div", "caller", figures, make("ol", "frames", ...frames));
}

/** @param {Kernel} kernel */
function listing({source}) {
    if (data.no_source) return [note("This page was made with --no-source.")];
    if (!source) {
        return [note("No source: the program was not built from text, CLPROF_SOURCES=0 left it " +
                     "out, or this page was made from a JSON profile.")];
    }
    const lines = make("ol", "source", ...source.lines.map((line) => make("li", "", nameOf(line))));
    lines.start = source.first_line;
    return [source.whole_program && note("No definition by this name: this is the whole program."),
            lines, leftOut(source.left_out, "line", "See clprof-report --show-kernel")];
}

/** @param {KernelPlace} place */
function kernelDialog(place) {
    const kernel = data.kernels[place];
    const position = nameOf(kernel.position);
    return {
        title: [swatch(kernelColour(place)), nameOf(kernel.label)],
        content: [
            note(nameOf(kernel.facts)),
            kernel.options > 0 && note(`Built with ${nameOf(kernel.options)}`),
            make("h3", "", "Launches by duration (logarithmic axis)"), histogram(place),
            grid({...kernel.sizes, name: "sizes"}, false).element,
            leftOut(kernel.sizes.left_out, "row"),
            make("h3", "", "Launched from"), ...kernel.callers.map(callerItem),
            leftOut(kernel.callers_left_out, "stack"),
            make("h3", "", position ? `Source, at ${position}` : "Source"), ...listing(kernel)],
    };
}
