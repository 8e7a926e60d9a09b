/** @param {Kernel} kernel */
function swatch(kernel) {
    const element = make("span", "swatch");
    element.style.background = kernelColour(data.kernels.indexOf(kernel));
    return element;
}

/**
 * The duration at a fraction of the histogram's axis.
 * @param {Kernel} kernel
 * @param {number} fraction
 */
function durationAt(kernel, fraction) {
    const low = Math.log1p(kernel.min_ns);
    return Math.expm1(low + fraction * (Math.log1p(kernel.max_ns) - low));
}

/**
 * A bar with a single launch stays visible, since outliers are what one looks for.
 * @param {Kernel} kernel
 */
function histogramBars(kernel) {
    const most = Math.max(...kernel.histogram);
    const bars = make("div", "histogram", ...kernel.histogram.map((launches) => {
        const column = make("span");
        column.style.height = launches ? `max(${100 * launches / most}%, 2px)` : "0";
        return make("div", "", column);
    }));
    bars.style.color = kernelColour(data.kernels.indexOf(kernel));
    return bars;
}

/** @param {Kernel} kernel */
function histogram(kernel) {
    if (!kernel.histogram.length) return note("No launch was timed.");
    const bars = histogramBars(kernel);
    const size = kernel.histogram.length;
    kernel.histogram.forEach((launches, i) => tooltip(
        /** @type {HTMLElement} */ (bars.children[i]), () => [
            `${counted(launches, "launch", "launches")}, ${share(launches, kernel.timed)}`,
            [i, i + 1].map((edge) => duration(durationAt(kernel, edge / size))).join(" to "),
        ]));
    const marks = size > 1 ? [0, 0.25, 0.5, 0.75, 1] : [0.5];
    const labels = marks.map((at) => make("span", "", duration(durationAt(kernel, at))));
    return make("div", "large", bars, make("div", "marks", ...labels));
}
