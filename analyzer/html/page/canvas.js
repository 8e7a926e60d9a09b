/** @typedef {CanvasRenderingContext2D} Pen */

const AXIS_HEIGHT = 22;

/**
 * A colour of the style sheet, which follows the reader's light or dark theme.
 * @param {string} name
 */
const themed = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** A canvas as wide as its parent, painted in CSS pixels whenever it has to be. */
class Picture {
    /**
     * @param {string} label for screen readers
     * @param {() => number} height
     * @param {(pen: Pen, width: number) => void} paint
     */
    constructor(label, height, paint) {
        this.canvas = make("canvas");
        this.canvas.setAttribute("role", "img");
        this.painted = () => {};
        this.canvas.setAttribute("aria-label", label);
        this.canvas.style.height = `${height()}px`;
        this.height = height;
        this.paint = paint;
        new ResizeObserver(() => this.draw()).observe(this.canvas);
        matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    }

    get width() {
        return this.canvas.clientWidth;
    }

    draw() {
        const pen = this.canvas.getContext("2d");
        const height = this.height();
        this.canvas.style.height = `${height}px`;
        if (!pen || !this.width) return;
        // Browsers refuse a canvas with a side of more than about 32,000 pixels.
        const scale = Math.min(devicePixelRatio, 32000 / height);
        this.canvas.width = Math.round(this.width * scale);
        this.canvas.height = Math.round(height * scale);
        pen.scale(scale, scale);
        pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
        pen.textBaseline = "middle";
        this.paint(pen, this.width);
        this.painted();
    }
}

/**
 * Writes as much of the text as fits.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} width
 */
function write(pen, text, x, y, width, colour = COLOURS.text) {
    if (width < 20) return;
    const whole = pen.measureText(text).width;
    const kept = Math.floor(text.length * width / whole) - 2;
    if (whole > width && kept < 2) return;
    pen.fillStyle = colour;
    pen.fillText(whole > width ? `${text.slice(0, kept)}…` : text, x, y, width);
}

/**
 * Round times between two moments, and where they are on an axis of this width.
 * @param {number} start
 * @param {number} end
 * @param {number} width
 */
function ticks(start, end, width) {
    const least = Math.max((end - start) * 110 / Math.max(width, 110), 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const first = Math.ceil(start / step);
    return Array.from({length: Math.floor(end / step) - first + 1}, (_, i) => {
        const ns = (first + i) * step;
        return {x: (ns - start) / (end - start) * width, label: ns ? moment(ns, step) : "0"};
    });
}

/**
 * @param {Pen} pen
 * @param {number} start
 * @param {number} end
 * @param {number} left
 * @param {number} width
 */
function paintAxis(pen, start, end, left, width) {
    pen.fillStyle = themed("faint");
    for (const {x, label} of ticks(start, end, width)) {
        pen.fillRect(left + x, 4, 1, AXIS_HEIGHT - 4);
        if (x + pen.measureText(label).width + 4 < width) pen.fillText(label, left + x + 4, 11);
    }
}
