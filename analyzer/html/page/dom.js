// Text enters the page as text nodes only, so no name can become markup.

/** @typedef {Node | string | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children those that are false are left out
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, className = "", ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    for (const child of children) if (child !== false) element.append(child);
    return element;
}

/**
 * @param {string} label
 * @param {() => void} action
 */
function button(label, action, className = "") {
    const element = make("button", className, label);
    element.addEventListener("click", action);
    return element;
}

/**
 * Buttons of which one is pressed; at first, the first.
 * @param {string[]} labels
 * @param {(index: number) => void} choose
 */
function choice(labels, choose) {
    /** @param {number} chosen */
    const press = (chosen) => buttons.forEach(
        (each, index) => each.setAttribute("aria-pressed", String(index === chosen)));
    const buttons = labels.map((label, index) => button(label, () => {
        press(index);
        choose(index);
    }));
    press(0);
    return make("span", "choice", ...buttons);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Child[]} tools shown beside the title
 * @param {...Child} children
 */
function card(id, title, tools, ...children) {
    const element = make("section", "card", make("div", "head", make("h2", "", title), ...tools),
                         ...children);
    element.id = id;
    return element;
}

/** @param {...Child} children */
const note = (...children) => make("p", "note", ...children);

/**
 * @param {number} number
 * @param {string} things
 */
function leftOut(number, things, where = "clprof-report --all shows them") {
    return number > 0 && note(`${count(number)} more ${things} are not in this page: ${where}.`);
}

/**
 * @param {number} fraction
 * @param {string} colour
 */
function bar(fraction, colour) {
    const fill = make("span");
    fill.style.width = `${Math.min(fraction || 0, 1) * 100}%`;
    fill.style.background = colour;
    return make("span", "bar", fill);
}

const tip = make("div", "tip");

/**
 * Shows lines of text beside the pointer while it is over the element.
 * @param {HTMLElement} element
 * @param {(x: number, y: number) => string[] | undefined} describe
 */
function tooltip(element, describe) {
    element.addEventListener("pointermove", (event) => {
        const lines = event.buttons ? undefined : describe(event.offsetX, event.offsetY);
        if (!lines) return tip.remove();
        tip.replaceChildren(...lines.filter(Boolean).map((line) => make("div", "", line)));
        (element.closest("dialog") ?? document.body).append(tip);
        tip.style.left = "0";
        const {offsetWidth: width, offsetHeight: height} = tip;
        const below = event.clientY + 18 + height < innerHeight;
        tip.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - width - 20), 0)}px`;
        tip.style.top = `${event.clientY + (below ? 18 : -height - 8)}px`;
    });
    for (const type of ["pointerleave", "pointerdown", "wheel"])
        element.addEventListener(type, () => tip.remove());
}
