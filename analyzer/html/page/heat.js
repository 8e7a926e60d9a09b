// A row for each rank, and a column for each stretch of the run.

const MEASURES = [
    {title: "Device time", colour: "#2f7de1"},
    {title: "In MPI", colour: "#d9533b"},
    {title: "Waiting for the device", colour: "#8a5cd0"},
];
const [HEAT_LEFT, HEAT_RIGHT, TOTAL_BAR, TEXT_HEIGHT] = [130, 160, 80, 14];

/**
 * @param {Pen} pen
 * @param {Heat} heat
 * @param {number} measure
 * @param {number} rowHeight
 * @param {number} width of the cells alone
 */
function paintHeat(pen, heat, measure, rowHeight, width) {
    const columns = heat.rows[0].measures[0].permille.length;
    const most = Math.max(...heat.rows.map((row) => row.measures[measure].total_ns), 1);
    const [band, ink] = [themed("band"), themed("ink")];
    const height = rowHeight - (rowHeight > 6 ? 1 : 0);
    /** @param {number} column */
    const edge = (column) => HEAT_LEFT + Math.round(column * width / columns);
    paintAxis(pen, heat.start_ns, heat.start_ns + columns * heat.column_ns, HEAT_LEFT, width);
    heat.rows.forEach((row, i) => {
        const {permille, total_ns} = row.measures[measure];
        const [top, right] = [AXIS_HEIGHT + i * rowHeight, HEAT_LEFT + width + 10];
        pen.fillStyle = band;
        pen.fillRect(HEAT_LEFT, top, width, height);
        pen.fillStyle = MEASURES[measure].colour;
        permille.forEach((value, column) => {
            pen.globalAlpha = Math.min(value / 1000, 1);
            pen.fillRect(edge(column), top, edge(column + 1) - edge(column), height);
        });
        pen.globalAlpha = 1;
        pen.fillRect(right, top + height / 4, TOTAL_BAR * total_ns / most, Math.ceil(height / 2));
        if (i % Math.ceil(TEXT_HEIGHT / rowHeight)) return;
        write(pen, row.label, 0, top + height / 2, HEAT_LEFT - 6, ink);
        write(pen, duration(total_ns), right + TOTAL_BAR + 6, top + height / 2, 64, ink);
    });
}

/**
 * Names the rows that stand out, which in a large job are too thin to have a label.
 * @param {Heat} heat
 * @param {number} measure
 */
function extremes(heat, measure) {
    const rows = heat.rows.map(({label, measures}) => ({label, ns: measures[measure].total_ns}))
        .sort((a, b) => b.ns - a.ns);
    const [most, median, least] = [rows[0], rows[rows.length >> 1], rows[rows.length - 1]];
    if (!most.ns) return "None was recorded.";
    return `Most: ${most.label}, ${duration(most.ns)}. Least: ${least.label}, ` +
        `${duration(least.ns)}.${rows.length > 4 ? ` Median: ${duration(median.ns)}.` : ""}`;
}

/**
 * @param {Heat} heat
 * @param {(process: string, start: number, length: number) => void} showInTimeline
 */
function heatCard(heat, showInTimeline) {
    const rowHeight = Math.min(Math.max(Math.floor(520 / heat.rows.length), 2), 22);
    let measure = 0;
    const picture = new Picture(
        "Heat map", () => AXIS_HEIGHT + heat.rows.length * rowHeight + TEXT_HEIGHT / 2,
        (pen, width) => paintHeat(pen, heat, measure, rowHeight, width - HEAT_LEFT - HEAT_RIGHT));

    /**
     * @param {number} x
     * @param {number} y
     */
    const cellAt = (x, y) => {
        const row = heat.rows[Math.floor((y - AXIS_HEIGHT) / rowHeight)];
        if (!row) return undefined;
        const {permille, total_ns} = row.measures[measure];
        const fraction = (x - HEAT_LEFT) / (picture.width - HEAT_LEFT - HEAT_RIGHT);
        const column = Math.floor(fraction * permille.length);
        return {label: row.label, total_ns, value: permille[column],
                start: heat.start_ns + column * heat.column_ns};
    };
    tooltip(picture.canvas, (x, y) => {
        const cell = cellAt(x, y);
        return cell && [
            cell.label, `${MEASURES[measure].title}: ${duration(cell.total_ns)} in all`,
            cell.value === undefined ? "" : `${share(cell.value, 1000)} of the ` +
                `${duration(heat.column_ns)} from ${moment(cell.start, heat.column_ns)}`];
    });
    picture.canvas.addEventListener("click", (event) => {
        const cell = cellAt(event.offsetX, event.offsetY);
        if (cell?.value !== undefined)
            showInTimeline(cell.label, cell.start - 2 * heat.column_ns, 5 * heat.column_ns);
    });
    const summary = make("p", "", extremes(heat, measure));
    const measures = choice(MEASURES.map(({title}) => title), (index) => {
        measure = index;
        summary.textContent = extremes(heat, measure);
        picture.draw();
    });
    const title = heat.rows.some(({label}) => label.startsWith("rank")) ? "Ranks" : "Processes";
    return card("heat", title, [measures], picture.canvas, summary,
                note("Full colour is all of a stretch of time; bars are totals. ",
                     "Device time is that of timed commands alone. ",
                     heat.per_row > 1 && `A row is the mean of ${heat.per_row} processes. `,
                     "Click to see a stretch in the timeline."));
}
