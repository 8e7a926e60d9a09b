// A row for each rank, and a column for each stretch of the run.

const MEASURES = [
    {title: "Device time", colour: "#2f7de1", covers: "That of timed commands alone."},
    {title: "In MPI", colour: "#d9533b", covers: "Without MPI_Init and MPI_Finalize."},
    {title: "Waiting for the device", colour: "#8a5cd0", covers: ""},
];
const [TOTAL_TEXT, TEXT_HEIGHT] = [64, 14];

/** Where the parts of the map are. */
class HeatMap {
    /** @param {Heat} heat */
    constructor(heat) {
        this.heat = heat;
        this.measure = 0;
        this.columns = heat.rows[0].measures[0].permille.length;
        this.rowHeight = clamp(Math.floor(520 / heat.rows.length), 2, 22);
        this.left = this.width = 0; // of the cells, once they are painted
        /** By row: the first of its tracks in the timeline. */
        this.tracks = heat.rows.map((_, row) => data.timeline?.tracks.find(
            ({place}) => Math.floor(place / heat.per_row) === row));
    }

    /** @param {number} column */
    edge(column) {
        return this.left + Math.round(column * this.width / this.columns);
    }

    /** @param {number} column */
    timeAt(column) {
        return this.heat.start_ns + column * this.heat.column_ns;
    }

    /**
     * @param {Pen} pen
     * @param {number} width
     */
    paint(pen, width) {
        const {heat: {rows}, measure, rowHeight} = this;
        const barWidth = Math.min(width / 14, 80);
        this.left = Math.min(Math.max(...rows.map(({label}) => pen.measureText(label).width)) + 16,
                             width / 3);
        this.width = width - this.left - barWidth - TOTAL_TEXT - 10;
        const most = Math.max(...rows.map((row) => row.measures[measure].total_ns), 1);
        const [band, ink] = [themed("band"), themed("ink")];
        const height = rowHeight - (rowHeight > 6 ? 1 : 0);
        const right = this.left + this.width + 6;
        const isPartial = this.tracks.includes(undefined);
        paintAxis(pen, this.timeAt(0), this.timeAt(this.columns), this.left, this.width);
        let freeFrom = 0;
        rows.forEach((row, i) => {
            const {permille, total_ns} = row.measures[measure];
            const [top, strength] = [AXIS_HEIGHT + i * rowHeight, isFound(row.label) ? 1 : 0.15];
            pen.fillStyle = band;
            pen.fillRect(this.left, top, this.width, height);
            pen.fillStyle = ink;
            if (isPartial && this.tracks[i]) pen.fillRect(this.left - 7, top, 4, height);
            pen.fillStyle = MEASURES[measure].colour;
            permille.forEach((value, column) => {
                pen.globalAlpha = Math.min(value / 1000, 1) * strength;
                const left = this.edge(column);
                pen.fillRect(left, top, this.edge(column + 1) - left, height);
            });
            pen.globalAlpha = strength;
            pen.fillRect(right, top + height / 4, barWidth * total_ns / most,
                         Math.ceil(height / 2));
            pen.globalAlpha = 1;
            if (top < freeFrom || strength < 1) return;
            freeFrom = top + TEXT_HEIGHT;
            write(pen, row.label, 0, top + height / 2, this.left - 10, ink);
            write(pen, duration(total_ns), right + barWidth + 4, top + height / 2, TOTAL_TEXT, ink);
        });
    }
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
 * @param {HeatMap} map
 * @returns {Items<{row: number, column: number}>}
 */
function heatItems(map) {
    const {rows, column_ns} = map.heat;
    /** @type {(row: number, column: number) => {row: number, column: number} | undefined} */
    const cell = (row, column) => rows[row] && {row, column: clamp(column, 0, map.columns - 1)};
    /** @param {{row: number, column: number}} item */
    const act = ({row, column}) => {
        const track = map.tracks[row];
        if (track) showInTimeline(track, map.timeAt(column - 2), 5 * column_ns);
    };
    return {
        at: (x, y) => cell(Math.floor((y - AXIS_HEIGHT) / map.rowHeight),
                           Math.floor((x - map.left) / map.width * map.columns)),
        first: () => cell(rows.findIndex(({label}) => isFound(label)), 0),
        next: ({row, column}, right, down) => cell(row + down, column + right),
        box: ({row, column}) => [map.edge(column), AXIS_HEIGHT + row * map.rowHeight,
                                 map.edge(column + 1) - map.edge(column), map.rowHeight],
        describe({row, column}) {
            const {permille, total_ns} = rows[row].measures[map.measure];
            return [rows[row].label, `${MEASURES[map.measure].title}: ${duration(total_ns)} in all`,
                    `${share(permille[column], 1000)} of the ${duration(column_ns)} from ` +
                        moment(map.timeAt(column), column_ns)];
        },
        more(item) {
            const [track, {traces}] = [map.tracks[item.row], rows[item.row]];
            return [track ? button(`Show ${track.process} in the timeline`, () => act(item))
                          : make("span", "warn", "Not in this page's timeline. To see it, make " +
                                 `a page from ${nameOf(traces)}.`)];
        },
        act,
    };
}

/** @param {Heat} heat */
function heatCard(heat) {
    const map = new HeatMap(heat);
    const picture = new Picture(
        "Heat map", () => AXIS_HEIGHT + heat.rows.length * map.rowHeight + TEXT_HEIGHT / 2,
        (pen, width) => map.paint(pen, width));
    const explorer = explore(picture, heatItems(map));
    const summary = make("p");
    const measures = choice("heat", MEASURES.map(({title}) => title), (index) => {
        map.measure = index;
        summary.replaceChildren(extremes(heat, index), " ",
                                make("span", "note", MEASURES[index].covers));
        explorer.pick(undefined);
        picture.draw();
    });
    const who = heat.rows.some(({label}) => label.startsWith("rank")) ? "Ranks" : "Processes";
    const element = card(
        "heat", `${who} over time`, [measures], explorer.element, summary,
        note("Full colour is all of a stretch of time; bars are totals. ",
             heat.per_row > 1 && `A row is the mean of ${heat.per_row} processes. `,
             map.tracks.includes(undefined) && "Only rows with a mark are in the timeline. ",
             "Click to see a stretch in the timeline, or use the arrow keys and Enter."),
        explorer.readout);
    return searchable(element, () => {
        picture.draw();
        return heat.rows.filter(({label}) => isFound(label)).length;
    });
}
