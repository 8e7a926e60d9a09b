// The stretch of time that the timeline shows, and the ways to move it.

const LEAST_NS = 20;

class View {
    /**
     * @param {number} first
     * @param {number} last
     * @param {() => void} changed once follow() has been called
     */
    constructor(first, last, changed) {
        this.first = this.start = first;
        this.last = this.end = Math.max(last, first + LEAST_NS);
        this.changed = changed;
    }

    /** The address has "START-END", in nanoseconds. */
    follow() {
        watch("timeline", (value) => {
            const [, start, end] = (/^([\d.]+)-([\d.]+)$/.exec(value) ?? []).map(Number);
            [this.start, this.end] = end > start && end < Infinity ? this.fit(start, end - start)
                                                                   : [this.first, this.last];
            this.changed();
        });
    }

    get length() {
        return this.end - this.start;
    }

    /**
     * @param {number} start
     * @param {number} length
     */
    fit(start, length) {
        // Late in a long run, a double cannot tell single nanoseconds apart.
        length = Math.min(Math.max(length, LEAST_NS, this.last * 1e-13), this.last - this.first);
        start = clamp(start, this.first, this.last - length);
        return [start, start + length];
    }

    /**
     * @param {number} start
     * @param {number} length
     * @param {boolean} continues as for go()
     */
    show(start, length, continues = false) {
        const isAll = length >= this.last - this.first;
        go("timeline", isAll ? "" : this.fit(start, length).map(Math.round).join("-"), continues);
    }

    /**
     * @param {number} factor above 1 to see more
     * @param {number} around the fraction of the width that stays where it is
     */
    zoom(factor, around = 0.5, continues = false) {
        const length = Math.max(this.length * factor, LEAST_NS);
        this.show(this.start + (this.length - length) * around, length, continues);
    }

    /** @param {number} fraction of the width */
    pan(fraction, continues = false) {
        this.show(this.start + this.length * fraction, this.length, continues);
    }

    reset() {
        this.show(this.first, Infinity);
    }
}

/**
 * @param {View} view
 * @param {HTMLElement} element
 * @param {() => number} centre the fraction of the width to zoom around
 */
function steerByKeys(view, element, centre) {
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
        "+": () => view.zoom(0.5, centre(), true), "-": () => view.zoom(2, centre(), true),
        "ArrowLeft": () => view.pan(-0.2, true), "ArrowRight": () => view.pan(0.2, true),
        "0": () => view.reset(),
    };
    onKeys(element, (key) => keys[key === "=" ? "+" : key.replace("Shift+", "")]);
}

/**
 * A drag selects a stretch to zoom to, or with Shift pans. The plain wheel is left to the page.
 * @param {View} view
 * @param {HTMLElement} element whose width is the view's
 * @param {HTMLElement} selection shown over it during a drag
 */
function steer(view, element, selection) {
    element.addEventListener("wheel", (event) => {
        const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
        if (event.ctrlKey || event.metaKey)
            view.zoom(2 ** (Math.max(Math.min(event.deltaY, 50), -50) / 80),
                      event.offsetX / element.clientWidth, true);
        else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY))
            view.pan(sideways / element.clientWidth, true);
        else return;
        event.preventDefault();
    }, {passive: false});

    /** @type {{x: number, start: number, pans: boolean} | undefined} */
    let drag;
    let wasDrag = false;
    /** @type {(from: number, event: PointerEvent) => number[]} */
    const selected = (from, event) => {
        const to = clamp(event.offsetX, 0, element.clientWidth);
        return [Math.min(from, to), Math.abs(to - from)];
    };
    element.addEventListener("pointerdown", (event) => {
        if (event.button !== 0) return;
        drag = {x: event.offsetX, start: view.start, pans: event.shiftKey};
        element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
        if (!drag) return;
        const moved = (event.offsetX - drag.x) / element.clientWidth;
        if (drag.pans) return view.show(drag.start - moved * view.length, view.length, true);
        const [left, width] = selected(drag.x, event);
        Object.assign(selection.style, {left: `${left}px`, width: `${width}px`});
    });
    element.addEventListener("pointerup", (event) => {
        if (!drag) return;
        const [left, width] = selected(drag.x, event);
        const pixel = view.length / element.clientWidth;
        wasDrag = width > (event.pointerType === "touch" ? 12 : 4);
        if (wasDrag && !drag.pans) view.show(view.start + left * pixel, width * pixel);
    });
    element.addEventListener("click", (event) => wasDrag && event.preventDefault(), true);
    element.addEventListener("lostpointercapture", () => {
        drag = undefined;
        selection.style.width = "0";
    });
}
