// The timeline's arrows, and an MPI job's matrix of who sends to whom.

const MAX_SEEN_ARROWS = 150;
const MATRIX_MARGIN = 56;

/**
 * Of those in view, the ones that were waited for longest.
 * @param {Pen} pen
 * @param {Timeline} timeline
 * @param {Lane[]} lanes
 * @param {View} view
 * @param {number} width
 */
function paintArrows(pen, {arrows, tracks}, lanes, view, width) {
    const heights = tracks.map(
        (track) => (lanes.findIndex((lane) => lane.track === track) + 0.5) * LANE_HEIGHT);
    /** @param {number} ns */
    const place = (ns) => (ns - view.start) / view.length * width;
    const seen = arrows.filter(([, , start, end]) => end >= view.start && start <= view.end);
    const [waited, ink] = [themed("accent"), themed("faint")];
    for (const [from, to, start, end, wait] of seen.slice(0, MAX_SEEN_ARROWS).reverse()) {
        const [x, y] = [place(end), heights[to]];
        const angle = Math.atan2(y - heights[from], x - place(start));
        pen.strokeStyle = wait ? waited : ink;
        pen.globalAlpha = wait ? 1 : 0.4;
        pen.beginPath();
        pen.moveTo(place(start), heights[from]);
        for (const turn of [-0.4, 0.4]) {
            pen.lineTo(x, y);
            pen.lineTo(x - 7 * Math.cos(angle + turn), y - 7 * Math.sin(angle + turn));
        }
        pen.stroke();
    }
    pen.globalAlpha = 1;
}

/** @param {Timeline} timeline */
function arrowsNote({arrows, arrows_left_out}) {
    return arrows.length > 0 && note(
        "Arrows are dependencies and messages, in colour if they were waited for. The view has " +
            `up to ${MAX_SEEN_ARROWS}, the most awaited first. `,
        arrows_left_out > 0 && `The page leaves out ${count(arrows_left_out)} more.`);
}

/** @param {Matrix} matrix */
function matrixCard({size, per_row, flows}) {
    const rows = Math.ceil(size / per_row);
    const cells = new Map(flows.map((flow) => [(flow[0] * rows + flow[1]) / per_row, flow]));
    /** @param {number} row */
    const ranks = (row) => per_row === 1 ? `${row}`
        : `${row * per_row}-${Math.min((row + 1) * per_row, size) - 1}`;
    let measure = 3;
    const side = () => clamp((Math.min(picture.width, 600) - MATRIX_MARGIN) / rows, 1, 40);
    /** @type {Picture} */
    const picture = new Picture("Messages", () => 0, (pen) => {
        const [step, most] = [side(), Math.max(...flows.map((flow) => flow[measure]), 1)];
        pen.fillStyle = themed("band");
        pen.fillRect(MATRIX_MARGIN, AXIS_HEIGHT, rows * step, rows * step);
        for (let row = 0; row < rows; row += Math.ceil(30 / step)) {
            const label = `${row * per_row}`;
            write(pen, label, MATRIX_MARGIN + row * step + 2, AXIS_HEIGHT / 2, 40, themed("faint"));
            write(pen, label, 12, AXIS_HEIGHT + row * step + Math.max(step / 2, 6), 40,
                  themed("faint"));
        }
        pen.fillStyle = themed("accent");
        for (const [cell, flow] of cells) {
            pen.globalAlpha = 0.15 + 0.85 * flow[measure] / most;
            pen.fillRect(MATRIX_MARGIN + cell % rows * step,
                         AXIS_HEIGHT + Math.floor(cell / rows) * step, step, step);
        }
    });
    picture.height = () => AXIS_HEIGHT + rows * side();
    /** @type {(from: number, to: number) => {from: number, to: number} | undefined} */
    const cell = (from, to) =>
        Math.min(from, to) >= 0 && Math.max(from, to) < rows ? {from, to} : undefined;
    const explorer = explore(picture, {
        at: (x, y) => cell(Math.floor((y - AXIS_HEIGHT) / side()),
                           Math.floor((x - MATRIX_MARGIN) / side())),
        first: () => cell(flows[0][0] / per_row, flows[0][1] / per_row),
        next: ({from, to}, right, down) => cell(from + down, to + right),
        box: ({from, to}) =>
            [MATRIX_MARGIN + to * side(), AXIS_HEIGHT + from * side(), side(), side()],
        describe({from, to}) {
            const [, , messages, bytes] = cells.get(from * rows + to) ?? [0, 0, 0, 0];
            return [`rank ${ranks(from)} to rank ${ranks(to)}`,
                    `${counted(messages, "message", "messages")}, ${count(bytes)} bytes`];
        },
        more: () => [],
        act() {},
    });
    const measures = choice("matrix", ["Bytes", "Messages"], (index) => {
        measure = 3 - index;
        picture.draw();
    });
    return card("matrix", "Who sends to whom", [measures], explorer.element,
                note("A row is a sender and a column a receiver; full colour is the most. ",
                     per_row > 1 && `Each stands for ${per_row} ranks. `,
                     "Collectives are not in it."), explorer.readout);
}
