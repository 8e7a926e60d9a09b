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
 * @param {KernelPlace} place
 */
function histogramBars(place) {
    const kernel = data.kernels[place];
    const most = Math.max(...kernel.histogram);
    const bars = make("div", "histogram", ...kernel.histogram.map((launches) => {
        const column = make("span");
        column.style.height = launches ? `max(${100 * launches / most}%, 2px)` : "0";
        return make("div", "", column);
    }));
    bars.style.color = kernelColour(place);
    return bars;
}

/** @param {KernelPlace} place */
function histogram(place) {
    const kernel = data.kernels[place];
    if (!kernel.histogram.length) return note("No launch was timed.");
    const bars = histogramBars(place);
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
