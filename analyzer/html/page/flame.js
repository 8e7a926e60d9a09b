// Flame graphs, with the outermost function on top.

/**
 * @typedef {object} Box
 * @property {FlameRow} row
 * @property {number} depth
 * @property {number} start the time of all that is left of it
 * @property {number} time
 * @property {number} filled by its children
 */

const BOX_HEIGHT = 21;
const HOST_COLOURS = ["#dde4ee", "#cfd9e8", "#c4d0e2"];

/** @param {Flame} flame */
function layOut(flame) {
    /** @type {Box[]} */
    const boxes = [];
    for (const row of flame.nodes) {
        const [parent, time] = [boxes[row[0]], row[3]];
        boxes.push({row, time, filled: 0, depth: parent ? parent.depth + 1 : 0,
                    start: parent ? parent.start + parent.filled : 0});
        if (parent) parent.filled += time;
    }
    return boxes;
}

/** @param {Box} box */
function boxColour({row: [, name, , , , kernel]}) {
    if (kernel === -2) return HOST_COLOURS[name % HOST_COLOURS.length];
    return kernel < 0 ? COLOURS.transfer : kernelColour(kernel);
}

/**
 * @param {Box} box
 * @param {Box} root
 */
function describeBox({row: [, name, position, time, estimated]}, root) {
    return [nameOf(name), `${estimated ? "~" : ""}${duration(time)}, ${share(time, root.time)}`,
            estimated && estimated < time ? `${duration(estimated)} of it is estimated` : "",
            position === name ? "" : nameOf(position)];
}

/** @param {Box} box */
const boxIsFound = ({row}) => isFound(nameOf(row[1])) || isFound(nameOf(row[2]));

/** One flame graph, with the box that fills the width. */
class Graph {
    /**
     * @param {Box[]} boxes
     * @param {Box} focus
     */
    constructor(boxes, focus) {
        this.boxes = boxes;
        this.focus = focus;
        /** In rows, each from the left. What the search has found is never too narrow. */
        this.shown = boxes.filter((box) =>
            (box.time >= focus.time / 2000 || (query && boxIsFound(box))) &&
            box.start < focus.start + focus.time && box.start + box.time > focus.start)
            .sort((a, b) => a.depth - b.depth || a.start - b.start);
    }

    /**
     * @param {Box} box
     * @param {number} width
     */
    edges(box, width) {
        return [box.start, box.start + box.time].map(
            (ns) => clamp((ns - this.focus.start) / this.focus.time, 0, 1) * width);
    }

    /**
     * The callers of the focus, and what the search has not found, are plain.
     * @param {Pen} pen
     * @param {number} width
     */
    paint(pen, width) {
        const [band, ink] = [themed("band"), themed("ink")];
        for (const box of this.shown) {
            const [left, right] = this.edges(box, width);
            const top = box.depth * BOX_HEIGHT;
            const [name, figures] = describeBox(box, this.boxes[0]);
            const isPlain = query ? !boxIsFound(box) : box.depth < this.focus.depth;
            pen.fillStyle = isPlain ? band : query ? COLOURS.found : boxColour(box);
            pen.fillRect(left, top, Math.max(right - left - 1, query && !isPlain ? 2 : 0.5),
                         BOX_HEIGHT - 1);
            const whole = `${name}  ${figures}`;
            write(pen, pen.measureText(whole).width < right - left - 9 ? whole : name, left + 4,
                  top + BOX_HEIGHT / 2, right - left - 8, isPlain ? ink : COLOURS.text);
        }
    }
}

/**
 * @param {() => Graph} graph
 * @param {Picture} picture
 * @param {(box: Box) => void} widen
 * @returns {Items<Box>}
 */
function flameItems(graph, picture, widen) {
    return {
        at: (x, y) => graph().shown.find((box) => {
            const [left, right] = graph().edges(box, picture.width);
            return box.depth === Math.floor(y / BOX_HEIGHT) && left <= x &&
                x < Math.max(right, left + 1);
        }),
        first: () => (query && graph().shown.find(boxIsFound)) || graph().focus,
        next(box, right, down) {
            const {boxes, shown} = graph();
            if (down < 0) return boxes[box.row[0]];
            if (down > 0) return shown.find(({row}) => boxes[row[0]] === box);
            const row = shown.filter(({depth}) => depth === box.depth);
            return row[row.indexOf(box) + right];
        },
        box(box) {
            const [left, right] = graph().edges(box, picture.width);
            return [left, box.depth * BOX_HEIGHT, graph().shown.includes(box) ? right - left : -1,
                    BOX_HEIGHT - 1];
        },
        describe: (box) => describeBox(box, graph().boxes[0]),
        more: (box) => [button("Widen", () => widen(box)), ...linksTo(box.row[5], box.row[6])],
        act: (box) => (box.row[5] >= 0 ? openKernel(box.row[5]) : widen(box)),
    };
}

function flameCard() {
    if (!data.flames.length) return false;
    const layouts = data.flames.map(layOut);
    let mode = 0;
    let graph = new Graph(layouts[0], layouts[0][0]);
    const picture = new Picture(
        "Flame graph", () => (graph.shown[graph.shown.length - 1].depth + 1) * BOX_HEIGHT,
        (pen, width) => graph.paint(pen, width));
    const elsewhere = make("p", "warn", "Only another kind of time has what you search for.");
    // Each kind of time has a focus of its own.
    const focusKey = () => `flame.focus${mode}`;
    const draw = () => {
        const boxes = layouts[mode];
        graph = new Graph(boxes, boxes[Number(address.get(focusKey()))] ?? boxes[0]);
        elsewhere.hidden = boxes.some(boxIsFound);
        picture.draw();
    };
    const explorer = explore(picture, flameItems(
        () => graph, picture, (box) => go(focusKey(), `${graph.boxes.indexOf(box) || ""}`)));

    const missing = make("div");
    const modes = choice("flame", data.flames.map(({title}) => title), (index) => {
        mode = index;
        missing.replaceChildren(leftOut(data.flames[index].left_out, "box",
                                        "See --format folded for the narrowest", "boxes") || "");
        explorer.pick(undefined);
        watch(focusKey(), draw);
    });
    const element = card(
        "flame", "Flame graph", [modes], elsewhere, explorer.element,
        note("By host stack. Click a function to widen it, or a kernel to open it; ",
             "or use the arrow keys and Enter."), missing, explorer.readout);
    return searchable(element, () => {
        draw();
        return (elsewhere.hidden ? graph.boxes : layouts.flat()).filter(boxIsFound).length;
    });
}
