// What a click on a kernel opens.

/** @param {Caller} caller */
function callerItem(caller) {
    const frames = caller.frames.map((name, i) =>
        make("li", i === caller.own ? "own" : "", nameOf(name)));
    if (!frames.length) frames.push(make("li", "", "(no stack)"));
    else if (caller.cut) frames.unshift(make("li", "", "(cut)"));
    const figures = make("div", "", make("b", "", caller.total), ` ${caller.share}`,
                         note(caller.launches));
    return make("div", "caller", figures, make("ol", "frames", ...frames));
}

/** @param {Kernel} kernel */
function listing({source}) {
    if (!source) {
        return [note("No source: the program was not built from text, CLPROF_SOURCES=0 left it " +
                     "out, or this page was made from a JSON profile.")];
    }
    const lines = make("ol", "source", ...source.lines.map((line) => make("li", "", nameOf(line))));
    lines.start = source.first_line;
    return [source.whole_program && note("No definition by this name: this is the whole program."),
            lines, leftOut(source.left_out, "lines", "clprof-report --show-kernel prints them")];
}

/** @param {Kernel} kernel */
function openKernel(kernel) {
    const position = nameOf(kernel.position);
    const dialog = make("dialog");
    dialog.append(make(
        "div", "",
        make("div", "head", make("h2", "", swatch(kernel), nameOf(kernel.label)),
             button("Close", () => dialog.close())),
        note(nameOf(kernel.facts)),
        kernel.options > 0 && note(`Built with ${nameOf(kernel.options)}`),
        make("h3", "", "Launches by duration (logarithmic axis)"), histogram(kernel),
        ...tableContent(kernel.sizes, openKernel),
        make("h3", "", "Launched from"), ...kernel.callers.map(callerItem),
        leftOut(kernel.callers_left_out, "stacks"),
        make("h3", "", position ? `Source, at ${position}` : "Source"), ...listing(kernel)));
    dialog.addEventListener("close", () => dialog.remove());
    dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
    document.body.append(dialog);
    dialog.showModal();
}
