/**
 * @param {Span} span
 * @param {number} pixel in nanoseconds
 */
function describeSpan(span, pixel) {
    const [, name, detail, caller] = span.site.map(nameOf);
    const when = `at ${moment(span.start, pixel)}`;
    const from = caller && `from ${caller}`;
    if (span.count === 1) {
        return [name, `${duration(span.total)}, ${when}`, detail, from,
                span.lead ? `enqueued ${duration(span.lead)} earlier` : ""];
    }
    return [span.mixed ? `${count(span.count)} events` : `${count(span.count)} × ${name}`,
            `${duration(span.total)} in all, ${share(span.total, span.end - span.start)} of ` +
                `${duration(span.end - span.start)}, ${when}`,
            span.mixed ? `the longest is ${name}` : detail, from];
}

/** @param {Lane[]} lanes */
function laneLabels(lanes) {
    return make("div", "labels", ...lanes.map(({track, isFirst}, i) => {
        const opens = track.process !== "" && track.process !== lanes[i - 1]?.track.process;
        const label = make("div", opens ? "opens" : "", opens && make("b", "", `${track.process} `),
                           isFirst && nameOf(track.label));
        label.title = label.textContent ?? "";
        label.style.height = label.style.lineHeight = `${LANE_HEIGHT}px`;
        return label;
    }));
}

/** @param {Timeline} timeline */
function legend({sites, grain_ns}) {
    const used = new Set(sites.map(([kind]) => kind));
    const kinds = KINDS.filter(({title}, kind) => used.has(kind) && title !== "kernel");
    if (grain_ns) kinds.push({title: "mixed", colour: COLOURS.mixed});
    return kinds.map(({title, colour}) => {
        const mark = make("span", "swatch");
        mark.style.background = colour;
        return make("span", "key", mark, title);
    });
}

/**
 * @param {Pen} pen
 * @param {Lane[]} lanes
 * @param {View} view
 * @param {number} width
 */
function paintLanes(pen, lanes, view, width) {
    const [band, line] = [themed("band"), themed("line")];
    lanes.forEach(({track}, i) => {
        pen.fillStyle = band;
        if (track.on_device) pen.fillRect(0, i * LANE_HEIGHT, width, LANE_HEIGHT);
        pen.fillStyle = line;
        if (i && track.process !== lanes[i - 1].track.process)
            pen.fillRect(0, i * LANE_HEIGHT, width, 1);
    });
    for (const {x} of ticks(view.start, view.end, width))
        pen.fillRect(x, 0, 1, lanes.length * LANE_HEIGHT);
    lanes.forEach((lane, i) => paintLane(pen, lane, view, i * LANE_HEIGHT, width));
}

/**
 * @param {Timeline} timeline
 * @param {View} view
 */
function grainText({grain_ns}, view) {
    if (!grain_ns) return "";
    const [from, to] = [Math.floor(view.start), Math.ceil(view.end)].map((ns) => ns / 1e9);
    return `Events shorter than ${duration(grain_ns)} are summarised. ` +
        (view.length < view.last - view.first
            ? `To see more of these, make a page with --from ${from.toFixed(9)}s ` +
                `--to ${to.toFixed(9)}s.`
            : "A page made with --from and --to shows more of them.");
}

/** @param {Timeline} timeline */
function timelineCard(timeline) {
    const lanes = timeline.tracks.flatMap((track) => lanesOf(track, timeline.sites));
    const [range, grain] = [make("output", "note"), note()];
    const axis = new Picture("Time axis", () => AXIS_HEIGHT,
                             (pen, width) => paintAxis(pen, view.start, view.end, 0, width));
    const picture = new Picture("Timeline", () => lanes.length * LANE_HEIGHT,
                                (pen, width) => paintLanes(pen, lanes, view, width));
    /** @type {View} */
    const view = new View(
        Math.min(...lanes.map(({spans}) => spans[0].start)),
        Math.max(...lanes.map(({spans}) => spans[spans.length - 1].reach)), () => {
            range.value = `${duration(view.length)} from ${moment(view.start, view.length / 100)}`;
            grain.textContent = grainText(timeline, view);
            axis.draw();
            picture.draw();
        });
    view.reset();

    /** @type {(x: number, y: number) => Span | undefined} */
    const spanAt = (x, y) => {
        const lane = lanes[Math.floor(y / LANE_HEIGHT)];
        const pixel = view.length / picture.width;
        const ns = view.start + x * pixel;
        /** @param {Span} span */
        const distance = (span) => Math.max(span.start - ns, ns - span.end, 0);
        return lane && spansBetween(lane, ns - 2 * pixel, ns + 2 * pixel)
            .filter((span) => distance(span) <= 2 * pixel)
            .sort((a, b) => distance(a) - distance(b))[0];
    };
    tooltip(picture.canvas, (x, y) => {
        const span = spanAt(x, y);
        return span && describeSpan(span, view.length / picture.width);
    });
    const selection = make("div", "selection");
    steer(view, picture.canvas, selection, (x, y) => {
        const span = spanAt(x, y);
        if (span && !span.mixed && span.site[4] >= 0) openKernel(data.kernels[span.site[4]]);
    });

    const tools = [range, make("span", "choice", button("Zoom in", () => view.zoom(0.5)),
                               button("Zoom out", () => view.zoom(2)),
                               button("All", () => view.reset()))];
    const labels = laneLabels(lanes);
    const element = card(
        "timeline", "Timeline", tools,
        make("div", "lanes", make("div", "axis"), make("div", "axis", axis.canvas),
             labels, make("div", "spans", picture.canvas, selection)),
        note(...legend(timeline), "Drag or Ctrl+wheel to zoom, Shift+drag to pan. ",
             "What is too fine to see is as tall as it is busy."),
        grain, leftOut(timeline.left_out, "events, of further processes, threads or queues,",
                       "give fewer traces, or use --format perfetto"));

    /** @type {(process: string, start: number, length: number) => void} */
    const reveal = (process, start, length) => {
        view.show(start, length);
        const place = lanes.findIndex(({track}) => track.process === process);
        (labels.children[place] ?? element).scrollIntoView({block: "center"});
    };
    return {element, reveal};
}
