// Buttons that open a kernel or a line of the host's source, or false where the page has none.

const kernelKeys = distinct(data.kernels.map(({label}) => nameOf(label)));
const lineKeys = distinct(
    data.lines.map(([source, line]) => `${nameOf(data.sources[source].name)}:${line}`));

/** @param {KernelPlace} place */
const openKernel = (place) => go("kernel", kernelKeys[place]);

/**
 * @param {KernelPlace} place
 * @param {...Child} text
 */
function kernelLink(place, ...text) {
    if (place < 0) return false;
    const link = button("", () => openKernel(place), "link kernel");
    link.append(swatch(kernelColour(place)), make("span", "", ...text));
    return link;
}

/**
 * @param {LinePlace} place
 * @param {...Child} text
 */
function lineLink(place, ...text) {
    if (place < 0) return false;
    // Unlike a button, a link wraps with the text around it.
    const link = make("a", "link", ...text);
    link.href = `#${new URLSearchParams({line: lineKeys[place]})}`;
    link.draggable = false;
    link.addEventListener("click", (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        go("line", lineKeys[place]);
    });
    return link;
}

/**
 * For an item of a picture.
 * @param {KernelPlace} kernel
 * @param {LinePlace} line
 * @returns {Child[]}
 */
const linksTo = (kernel, line) =>
    [kernelLink(kernel, "Open kernel"), lineLink(line, `Source at ${lineKeys[line]}`)];
