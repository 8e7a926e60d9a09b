// What is drawn in a picture, for a mouse, a finger and the keyboard.

const tip = make("div", "tip");

/** @param {string[]} lines */
const tipLines = (lines) => lines.filter(Boolean).map((line) => make("div", "", line));

/**
 * Shows lines of text beside the pointer while it is over the element.
 * @param {HTMLElement} element
 * @param {(x: number, y: number) => string[] | undefined} describe
 */
function tooltip(element, describe) {
    element.addEventListener("pointermove", (event) => {
        const lines = event.buttons ? undefined : describe(event.offsetX, event.offsetY);
        if (!lines) return tip.remove();
        tip.replaceChildren(...tipLines(lines));
        (element.closest("dialog") ?? document.body).append(tip);
        tip.style.left = "0";
        const {offsetWidth: width, offsetHeight: height} = tip;
        const below = event.clientY + 18 + height < innerHeight;
        tip.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - width - 20), 0)}px`;
        tip.style.top = `${event.clientY + (below ? 18 : -height - 8)}px`;
    });
    for (const type of ["pointerleave", "pointerdown", "wheel", "keydown"])
        element.addEventListener(type, () => tip.remove());
}

/**
 * @template Item
 * @typedef {object} Items
 * @property {(x: number, y: number) => Item | undefined} at
 * @property {() => Item | undefined} first
 * @property {(item: Item, right: number, down: number) => Item | undefined} next for an arrow key
 * @property {(item: Item) => number[]} box its left, top, width and height
 * @property {(item: Item) => string[]} describe
 * @property {(item: Item) => Child[]} more buttons or words, to follow the description
 * @property {(item: Item) => void} act for a click, Enter or a second tap
 */

/** @type {Record<string, number[] | undefined>} */
const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};

/**
 * Lets the reader pick an item. It gets an outline, and `readout` says what it is.
 * @template Item
 * @param {Picture} picture
 * @param {Items<Item>} items
 */
function explore(picture, items) {
    const {canvas} = picture;
    const [outline, readout] = [make("div", "outline"), make("div", "readout")];
    readout.setAttribute("role", "status");
    /** @type {Item | undefined} */
    let picked;
    picture.painted = () => {
        const [left, top, width, height] = picked ? items.box(picked) : [0, 0, -1, 0];
        outline.hidden = width < 0;
        outline.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
    };
    /** @param {Item | undefined} item */
    const pick = (item) => {
        picked = item;
        readout.replaceChildren(...item ? [make("div", "lines", ...tipLines(items.describe(item))),
                                           make("div", "choice", ...items.more(item))] : []);
        picture.painted();
    };
    /** @param {Item | undefined} item */
    const moveTo = (item) => {
        pick(item ?? picked);
        outline.scrollIntoView({block: "nearest"});
    };

    tooltip(canvas, (x, y) => {
        const item = items.at(x, y);
        return item && items.describe(item);
    });
    let isTouch = false;
    canvas.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
    canvas.addEventListener("click", (event) => {
        if (event.defaultPrevented) return;
        const [before, item] = [picked, items.at(event.offsetX, event.offsetY)];
        pick(item);
        // A finger cannot point first.
        if (item && (!isTouch || (before && `${items.box(before)}` === `${items.box(item)}`)))
            items.act(item);
    });
    canvas.tabIndex = 0;
    canvas.setAttribute("role", "application");
    canvas.addEventListener("keyup", ({key}) => key === "Tab" && !picked && moveTo(items.first()));
    onKeys(canvas, (key) => {
        const [item, arrow] = [picked, ARROWS[key]];
        if (!item) return arrow?.[1] ? () => moveTo(items.first()) : undefined;
        if (arrow) return () => moveTo(items.next(item, arrow[0], arrow[1]));
        if (key === "Escape") return () => pick(undefined);
        return key === "Enter" || key === " " ? () => items.act(item) : undefined;
    });
    pick(undefined);
    /** Where the picked item starts, as a fraction of the width; else the middle. */
    const centre = () => (picked && !outline.hidden ? items.box(picked)[0] / picture.width : 0.5);
    return {element: make("div", "picture", canvas, outline), readout, pick, centre};
}
