/**
 * @param {Span} span
 * @param {number} pixel in nanoseconds
 * @param {string} things what several are called
 */
function describeSpan(span, pixel, things) {
    const [, name, detail, caller] = span.site.map(nameOf);
    const when = `at ${moment(span.start, pixel)}`;
    const from = caller && `from ${caller}`;
    if (span.count === 1) {
        return [name, `${duration(span.total)}, ${when}`, detail, from,
                span.lead ? `enqueued ${duration(span.lead)} earlier` : ""];
    }
    return [span.mixed ? `${count(span.count)} ${things}` : `${count(span.count)} × ${name}`,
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
    return kinds.map(({title, colour}) => make("span", "key", swatch(colour), title));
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
        pen.fillStyle = track.kind === "path" ? themed("accent") : band;
        if (["queue", "path"].includes(track.kind))
            pen.fillRect(0, i * LANE_HEIGHT, width, LANE_HEIGHT);
        pen.fillStyle = line;
        if (i && track.process !== lanes[i - 1].track.process)
            pen.fillRect(0, i * LANE_HEIGHT, width, 1);
    });
    for (const {x} of ticks(view.start, view.end, width))
        pen.fillRect(x, 0, 1, lanes.length * LANE_HEIGHT);
    lanes.forEach(({all, spans}, i) => {
        const isFiltered = spans !== all;
        pen.globalAlpha = isFiltered ? 0.15 : 1;
        paintSpans(pen, all, view, i * LANE_HEIGHT, width);
        pen.globalAlpha = 1;
        if (isFiltered) paintSpans(pen, spans, view, i * LANE_HEIGHT, width, LANE_HEIGHT - 4);
    });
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

/** @typedef {{lane: number, span: Span}} LaneSpan */

/**
 * @param {Lane[]} lanes
 * @param {View} view
 * @param {Picture} picture
 * @returns {Items<LaneSpan>}
 */
function timelineItems(lanes, view, picture) {
    const pixel = () => view.length / picture.width;
    /** @type {(lane: number, ns: number, within: number) => LaneSpan | undefined} */
    const nearest = (lane, ns, within) => {
        /** @param {Span} span */
        const distance = (span) => Math.max(span.start - ns, ns - span.end, 0);
        const [span] = spansBetween(lanes[lane]?.spans ?? [], ns - within, ns + within)
            .filter((each) => distance(each) <= within).sort((a, b) => distance(a) - distance(b));
        return span && {lane, span};
    };
    /** @type {(from: number, down: number, ns: number) => LaneSpan | undefined} */
    const inNextLane = (from, down, ns) => {
        let lane = from + down;
        while (lanes[lane] && !lanes[lane].spans.length) lane += down;
        return nearest(lane, ns, Infinity);
    };
    /** @param {LaneSpan | undefined} item */
    const intoView = (item) => {
        if (item && (item.span.end < view.start || item.span.start > view.end))
            view.show(item.span.start - view.length / 2, view.length, true);
        return item;
    };
    return {
        at(x, y) {
            const [lane, ns] = [Math.floor(y / LANE_HEIGHT), view.start + x * pixel()];
            const track = lanes[lane]?.track;
            // Between a queue's commands is its device's idle time.
            const idle = lanes.findIndex(({track: {kind, place, device}}) => kind === "idle" &&
                track?.kind === "queue" && place === track.place && device === track.device);
            return nearest(lane, ns, 2 * pixel()) ?? nearest(idle, ns, 0);
        },
        first: () => intoView(inNextLane(-1, 1, view.start)),
        next({lane, span}, right, down) {
            if (down) return intoView(inNextLane(lane, down, Math.max(span.start, view.start)));
            const beside = lanes[lane].spans[lanes[lane].spans.indexOf(span) + right];
            return intoView(beside && {lane, span: beside});
        },
        box({lane, span}) {
            const left = Math.max(span.start - view.start, 0) / pixel();
            const right = Math.min(span.end - view.start, view.length) / pixel();
            return [left, lane * LANE_HEIGHT + 2, right - left, LANE_HEIGHT - 4];
        },
        describe: ({lane, span}) =>
            describeSpan(span, pixel(), lanes[lane].track.kind === "idle" ? "gaps" : "events"),
        more({span}) {
            const length = span.end - span.start;
            return [button("Zoom to it", () => view.show(span.start - length, 3 * length)),
                    ...linksTo(span.site[4], span.site[5])];
        },
        act({span}) {
            if (!span.mixed && span.site[4] >= 0) openKernel(span.site[4]);
        },
    };
}

/**
 * Leaves in each lane what the search finds, and counts it. A summary goes by its longest event.
 * @param {Lane[]} lanes
 * @param {Site[]} sites
 */
function findSpans(lanes, sites) {
    const found = new Set(sites.filter((site) => site.slice(1, 4).map(nameOf).some(isFound)));
    let matches = 0;
    for (const lane of lanes) {
        lane.spans = isFound(nameOf(lane.track.label)) ? lane.all
            : lane.all.filter(({site}) => found.has(site));
        for (const span of lane.spans) matches += span.mixed ? 1 : span.count;
    }
    return matches;
}

/** @param {Timeline} timeline */
function timelineCard(timeline) {
    const lanes = timeline.tracks.flatMap((track) => lanesOf(track, timeline.sites));
    const [range, grain] = [make("output", "note"), note()];
    const axis = new Picture("Time axis", () => AXIS_HEIGHT,
                             (pen, width) => paintAxis(pen, view.start, view.end, 0, width));
    const picture = new Picture("Timeline", () => lanes.length * LANE_HEIGHT,
                                (pen, width) => {
                                    paintLanes(pen, lanes, view, width);
                                    paintArrows(pen, timeline, lanes, view, width);
                                });
    /** @type {View} */
    const view = new View(
        Math.min(...lanes.map(({all}) => all[0].start)),
        Math.max(...lanes.map(({all}) => all[all.length - 1].reach)), () => {
            range.value = `${duration(view.length)} from ${moment(view.start, view.length / 100)}`;
            grain.textContent = grainText(timeline, view);
            axis.draw();
            picture.draw();
        });
    view.follow();
    const explorer = explore(picture, timelineItems(lanes, view, picture));
    const selection = make("div", "selection");
    explorer.element.append(selection);
    explorer.element.classList.add("spans");
    steer(view, picture.canvas, selection);
    steerByKeys(view, picture.canvas, () => explorer.centre());

    const tools = [range, make(
        "span", "choice", button("Earlier", () => view.pan(-0.5)),
        button("Later", () => view.pan(0.5)), button("Zoom in", () => view.zoom(0.5)),
        button("Zoom out", () => view.zoom(2)), button("All", () => view.reset()))];
    const labels = laneLabels(lanes);
    const shown = new Set(timeline.tracks.map(({place}) => place)).size;
    const element = card(
        "timeline", shown < timeline.processes
            ? `Timeline: ${shown} of ${count(timeline.processes)} processes` : "Timeline", tools,
        make("div", "lanes", make("div", "axis"), make("div", "axis", axis.canvas),
             labels, explorer.element),
        note(...legend(timeline)),
        note("Drag or Ctrl+wheel to zoom, Shift+drag to pan; arrow keys step through events. ",
             "What is too fine to see is as tall as it is busy."),
        arrowsNote(timeline), grain,
        leftOut(timeline.left_out, "event", "For further processes, threads or queues, " +
                "give fewer traces or use --format perfetto"), explorer.readout);
    watch("timeline.process", (process) => lanes.forEach(({track}, i) =>
        labels.children[i].classList.toggle("chosen", !!process && track.process === process)));
    return searchable(element, () => {
        const matches = findSpans(lanes, timeline.sites);
        explorer.pick(undefined);
        picture.draw();
        return matches;
    });
}

/**
 * Brings a process's tracks into sight, for a stretch of time.
 * @param {StoredTrack} track
 * @param {number} start
 * @param {number} length
 */
function showInTimeline({process}, start, length) {
    go("timeline.process", process, true);
    go("timeline", `${Math.max(start, 0)}-${start + length}`, true);
    writeAddress();
    document.getElementById("timeline")?.scrollIntoView({block: "nearest"});
    document.querySelector(".labels .chosen")?.scrollIntoView({block: "center"});
}
