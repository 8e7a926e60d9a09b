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
            estimated ? `${duration(estimated)} of it is estimated` : "",
            position === name ? "" : nameOf(position)];
}

function flameCard() {
    if (!data.flames.length) return false;
    let boxes = layOut(data.flames[0]);
    let focus = boxes[0];
    const shown = () => boxes.filter((box) => box.time >= focus.time / 2000 &&
        box.start < focus.start + focus.time && box.start + box.time > focus.start);
    /** @type {(box: Box, width: number) => number[]} */
    const edges = (box, width) => [box.start, box.start + box.time].map(
        (ns) => Math.min(Math.max((ns - focus.start) / focus.time, 0), 1) * width);

    const height = () => (Math.max(...shown().map((box) => box.depth)) + 1) * BOX_HEIGHT;
    const picture = new Picture("Flame graph", height, (pen, width) => {
        for (const box of shown()) {
            const [left, right] = edges(box, width);
            const top = box.depth * BOX_HEIGHT;
            const [name, figures] = describeBox(box, boxes[0]);
            pen.globalAlpha = box.depth < focus.depth ? 0.5 : 1;
            pen.fillStyle = boxColour(box);
            pen.fillRect(left, top, Math.max(right - left - 1, 0.5), BOX_HEIGHT - 1);
            const whole = `${name}  ${figures}`;
            write(pen, pen.measureText(whole).width < right - left - 9 ? whole : name, left + 4,
                  top + BOX_HEIGHT / 2, right - left - 8);
        }
    });

    /** @type {(x: number, y: number) => Box | undefined} */
    const boxAt = (x, y) => shown().find((box) => {
        const [left, right] = edges(box, picture.width);
        return box.depth === Math.floor(y / BOX_HEIGHT) && left <= x && x < right;
    });
    tooltip(picture.canvas, (x, y) => {
        const box = boxAt(x, y);
        return box && describeBox(box, boxes[0]);
    });
    picture.canvas.addEventListener("click", (event) => {
        const box = boxAt(event.offsetX, event.offsetY);
        if (box && box.row[5] >= 0) return openKernel(data.kernels[box.row[5]]);
        focus = box ?? focus;
        picture.draw();
    });

    const missing = make("div");
    /** @param {number} index */
    const choose = (index) => {
        boxes = layOut(data.flames[index]);
        focus = boxes[0];
        missing.replaceChildren(leftOut(data.flames[index].left_out, "boxes, the narrowest,",
                                        "--format folded has them all") || "");
        picture.draw();
    };
    choose(0);
    return card("flame", "Flame graph", [choice(data.flames.map(({title}) => title), choose)],
                picture.canvas,
                note("By host stack. Click a function to widen it, or a kernel to open it."),
                missing);
}
