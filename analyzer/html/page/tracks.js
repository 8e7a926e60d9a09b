// The timeline's spans: decoded into lanes, searched and painted.

/**
 * @typedef {object} Span
 * @property {number} start
 * @property {number} end
 * @property {number} reach the latest end in its lane so far, which rises even where spans overlap
 * @property {Site} site of its longest event
 * @property {number} count
 * @property {number} total
 * @property {number} lead
 * @property {boolean} mixed
 *
 * @typedef {object} Lane
 * @property {Span[]} all
 * @property {Span[]} spans those that the search has found
 * @property {StoredTrack} track
 * @property {boolean} isFirst of its track
 */

const LANE_HEIGHT = 22;
const MAX_LANES = 8; // of a track; further spans that overlap share the last

/**
 * @param {StoredTrack} track
 * @param {Site[]} sites
 * @returns {Lane[]}
 */
function lanesOf(track, sites) {
    /** @type {Span[][]} */
    const lanes = [];
    let start = 0;
    const most = track.kind === "idle" ? 1 : MAX_LANES;
    /** @type {number[][]} */
    const stored = JSON.parse(`[[${track.spans.replace(/ /g, "],[")}]]`);
    for (const [step, length, site, extra, count = 1, mixed = 0] of stored) {
        start += step;
        let index = lanes.findIndex((spans) => spans[spans.length - 1].reach <= start);
        if (index < 0) index = (lanes.length < most ? lanes.push([]) : most) - 1;
        const spans = lanes[index];
        const end = start + length;
        spans.push({start, end, reach: Math.max(end, spans[spans.length - 1]?.reach ?? 0),
                    site: sites[site], count, mixed: mixed > 0,
                    total: count > 1 ? extra : length, lead: count > 1 ? 0 : extra});
    }
    return lanes.map((spans, index) => ({all: spans, spans, track, isFirst: index === 0}));
}

/**
 * The spans that may touch a stretch of time.
 * @param {Span[]} spans
 * @param {number} start
 * @param {number} end
 */
function spansBetween(spans, start, end) {
    /** @param {(span: Span) => boolean} isPast */
    const first = (isPast) => {
        let low = 0;
        for (let high = spans.length; low < high;) {
            const middle = (low + high) >> 1;
            if (isPast(spans[middle])) high = middle;
            else low = middle + 1;
        }
        return low;
    };
    return spans.slice(first((span) => span.reach >= start), first((span) => span.start > end));
}

/** @param {Span} span */
function spanColour({site: [kind, , , , kernel], mixed}) {
    if (mixed && KINDS[kind].title !== "idle") return COLOURS.mixed;
    return KINDS[kind].title === "kernel" ? kernelColour(kernel) : KINDS[kind].colour;
}

/**
 * Spans too narrow to see are added up by pixel. Those and summaries are as tall as they are busy.
 * @param {Pen} pen
 * @param {Span[]} spans
 * @param {{start: number, end: number}} view
 * @param {number} top
 * @param {number} width
 * @param {number} least height
 */
function paintSpans(pen, spans, view, top, width, least = 2) {
    const scale = width / (view.end - view.start);
    const busy = new Float64Array(width + 2);
    /** @type {Span[]} */
    const largest = [];
    /** @type {(span: Span, x: number, length: number, fraction: number) => void} */
    const box = (span, x, length, fraction) => {
        const height = Math.max(Math.min(fraction, 1) * (LANE_HEIGHT - 4), least);
        pen.fillStyle = spanColour(span);
        pen.fillRect(x, top + LANE_HEIGHT - 2 - height, length, height);
    };
    for (const span of spansBetween(spans, view.start, view.end)) {
        const left = Math.max((span.start - view.start) * scale, 0);
        const right = Math.min((span.end - view.start) * scale, width);
        const fraction = span.total / (span.end - span.start || 1);
        if (right - left >= 2) {
            box(span, left, right - left - (right - left > 5 ? 0.5 : 0), fraction);
            if (span.count === 1 && pen.globalAlpha === 1)
                write(pen, nameOf(span.site[1]), left + 3, top + LANE_HEIGHT / 2, right - left - 6);
            continue;
        }
        for (let x = Math.floor(left); x <= right; x++) {
            busy[x] += (Math.min(right, x + 1) - Math.max(left, x)) * fraction;
            if (!largest[x] || span.total > largest[x].total) largest[x] = span;
        }
    }
    largest.forEach((span, x) => box(span, x, 1, busy[x]));
}
