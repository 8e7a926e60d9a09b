// The stretch of time that the timeline shows, and the ways to move it.

const LEAST_NS = 20;

class View {
    /**
     * @param {number} first
     * @param {number} last
     * @param {() => void} changed
     */
    constructor(first, last, changed) {
        this.first = this.start = first;
        this.last = this.end = Math.max(last, first + LEAST_NS);
        this.changed = changed;
    }

    get length() {
        return this.end - this.start;
    }

    /**
     * @param {number} start
     * @param {number} length
     */
    show(start, length) {
        // Late in a long run, a double cannot tell single nanoseconds apart.
        length = Math.min(Math.max(length, LEAST_NS, this.last * 1e-13), this.last - this.first);
        this.start = Math.min(Math.max(start, this.first), this.last - length);
        this.end = this.start + length;
        this.changed();
    }

    /**
     * @param {number} factor above 1 to see more
     * @param {number} around the fraction of the width that stays where it is
     */
    zoom(factor, around = 0.5) {
        const length = Math.max(this.length * factor, LEAST_NS);
        this.show(this.start + (this.length - length) * around, length);
    }

    /** @param {number} fraction of the width */
    pan(fraction) {
        this.show(this.start + this.length * fraction, this.length);
    }

    reset() {
        this.show(this.first, Infinity);
    }
}

/**
 * @param {View} view
 * @param {HTMLElement} element
 */
function steerByKeys(view, element) {
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
        "+": () => view.zoom(0.5), "=": () => view.zoom(0.5), "-": () => view.zoom(2),
        "ArrowLeft": () => view.pan(-0.2), "ArrowRight": () => view.pan(0.2),
        "0": () => view.reset(),
    };
    element.tabIndex = 0;
    element.addEventListener("keydown", (event) => {
        const action = keys[event.key];
        if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        action();
    });
}

/**
 * A drag selects a stretch to zoom to, or with Shift pans. The plain wheel is left to the page.
 * @param {View} view
 * @param {HTMLElement} element whose width is the view's
 * @param {HTMLElement} selection shown over it during a drag
 * @param {(x: number, y: number) => void} click
 */
function steer(view, element, selection, click) {
    steerByKeys(view, element);
    element.addEventListener("wheel", (event) => {
        const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
        if (event.ctrlKey || event.metaKey)
            view.zoom(2 ** (Math.max(Math.min(event.deltaY, 50), -50) / 80),
                      event.offsetX / element.clientWidth);
        else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY))
            view.pan(sideways / element.clientWidth);
        else return;
        event.preventDefault();
    }, {passive: false});

    /** @type {{x: number, start: number, pans: boolean} | undefined} */
    let drag;
    /** @type {(from: number, event: PointerEvent) => number[]} */
    const selected = (from, event) => {
        const to = Math.min(Math.max(event.offsetX, 0), element.clientWidth);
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
        if (drag.pans) return view.show(drag.start - moved * view.length, view.length);
        const [left, width] = selected(drag.x, event);
        Object.assign(selection.style, {left: `${left}px`, width: `${width}px`});
    });
    element.addEventListener("pointerup", (event) => {
        if (!drag || drag.pans) return;
        const [left, width] = selected(drag.x, event);
        const pixel = view.length / element.clientWidth;
        if (width > 4) view.show(view.start + left * pixel, width * pixel);
        else click(event.offsetX, event.offsetY);
    });
    element.addEventListener("lostpointercapture", () => {
        drag = undefined;
        selection.style.width = "0";
    });
}
