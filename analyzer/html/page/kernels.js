// The table of kernels, and what a click on one opens.
import {data, kernelColour, nameOf} from "./data.js";
import {bar, button, card, leftOut, make, note} from "./dom.js";
import {histogram, histogramBars} from "./histogram.js";
import {sortable} from "./table.js";
import {bytes, count, counted, duration, share, total} from "./units.js";

/** @type {import("./table.js").Column<Figures>} */
const TOTAL_COLUMN = {title: "total", value: (row) => row.total_ns, show: total};

/** @type {import("./table.js").Column<Figures>[]} */
const LAUNCH_COLUMNS = [
    {title: "launches", value: (row) => row.count, show: (row) => count(row.count)},
    .../** @type {const} */ (["mean", "min", "median", "max"]).map((title) => ({
        title,
        value: (/** @type {Figures} */ row) => (row.timed ? row[`${title}_ns`] : null),
        show: (/** @type {Figures} */ row) => duration(row[`${title}_ns`]),
    })),
];

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => Name} name
 * @returns {import("./table.js").Column<Row>}
 */
function nameColumn(title, name) {
    /** @param {Row} row */
    const show = (row) => nameOf(name(row));
    return {title, isText: true, value: show, show};
}

/** @param {Kernel} kernel */
function swatch(kernel) {
    const element = make("span", "swatch");
    element.style.background = kernelColour(data.kernels.indexOf(kernel));
    return element;
}

/**
 * @param {Caller} caller
 * @param {Kernel} kernel
 */
function callerItem(caller, kernel) {
    const frames = caller.frames.map((name, i) =>
        make("li", i === caller.own ? "own" : "", nameOf(name)));
    if (!frames.length) frames.push(make("li", "", "(no stack)"));
    else if (caller.cut) frames.unshift(make("li", "", "(cut)"));
    const figures = make("div", "", make("b", "", total(caller)),
                         ` ${share(caller.total_ns, kernel.total_ns)}`,
                         note(counted(caller.count, "launch", "launches")));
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
function kernelFacts(kernel) {
    return [
        `${total(kernel)} in ${counted(kernel.count, "launch", "launches")}`,
        kernel.timed < kernel.count && `${count(kernel.timed)} timed`,
        kernel.timed && `mean queue delay ${duration(kernel.delay_ns / kernel.timed)}`,
        kernel.local_bytes && `${bytes(kernel.local_bytes)} of local memory`,
        kernel.private_bytes && `${bytes(kernel.private_bytes)} of private memory`,
        `on ${nameOf(kernel.device)}`,
    ].filter(Boolean).join(", ");
}

/** @param {Kernel} kernel */
export function openKernel(kernel) {
    /** @type {import("./table.js").Column<Kernel["sizes"][0]>[]} */
    const columns = [nameColumn("global / local", (row) => row.size), TOTAL_COLUMN,
                     ...LAUNCH_COLUMNS];
    const position = nameOf(kernel.position);
    const dialog = make("dialog");
    dialog.append(make(
        "div", "",
        make("div", "head", make("h2", "", swatch(kernel), nameOf(kernel.label)),
             button("Close", () => dialog.close())),
        note(kernelFacts(kernel)),
        kernel.options > 0 && note(`Built with ${nameOf(kernel.options)}`),
        make("h3", "", "Launches by duration (logarithmic axis)"), histogram(kernel),
        sortable(columns, kernel.sizes), leftOut(kernel.sizes_left_out, "work sizes"),
        make("h3", "", "Launched from"), ...kernel.callers.map((each) => callerItem(each, kernel)),
        leftOut(kernel.callers_left_out, "stacks"),
        make("h3", "", position ? `Source, at ${position}` : "Source"), ...listing(kernel)));
    dialog.addEventListener("close", () => dialog.remove());
    dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
    document.body.append(dialog);
    dialog.showModal();
}

export function kernelsCard() {
    if (!data.kernels.length) return false;
    const oneDevice = data.kernels.every(({device}) => device === data.kernels[0].device);
    /** @type {import("./table.js").Column<Kernel>[]} */
    const columns = [
        {title: "kernel", isText: true, value: (row) => nameOf(row.label),
         show: (row) => make("button", "link", swatch(row), nameOf(row.label))},
        nameColumn("device", (row) => (oneDevice ? 0 : row.device)),
        nameColumn("source", (row) => row.position),
        TOTAL_COLUMN,
        {title: "share", value: (row) => row.total_ns,
         show: (row) => make("span", "share", share(row.total_ns, data.kernels_ns), bar(
             row.total_ns / data.kernels_ns, kernelColour(data.kernels.indexOf(row))))},
        ...LAUNCH_COLUMNS,
        {title: "durations", value: (row) => (row.timed ? row.max_ns / (row.min_ns || 1) : null),
         show: histogramBars},
        {title: "stall", value: (row) => row.stall_ns || null,
         show: (row) => duration(row.stall_ns)},
    ];
    return card("kernels", "Kernels", [note("Click one for its callers and source.")],
                sortable(columns, data.kernels, openKernel),
                leftOut(data.kernels_left_out, "kernels"));
}
