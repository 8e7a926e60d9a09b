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
 * @param {string} one
 */
function leftOut(number, one, where = "See clprof-report --all", many = `${one}s`) {
    return number > 0 &&
        note(`This page leaves out ${counted(number, `more ${one}`, `more ${many}`)}. ${where}.`);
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

/** @param {string} colour */
function swatch(colour) {
    const element = make("span", "swatch");
    element.style.background = colour;
    return element;
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * Runs the action of a key that is pressed by itself or with Shift, as in "Shift+ArrowLeft".
 * @param {HTMLElement} element
 * @param {(key: string) => (() => void) | undefined} actionOf
 */
function onKeys(element, actionOf) {
    element.addEventListener("keydown", (event) => {
        if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
        const action = actionOf(`${event.shiftKey && event.key[1] ? "Shift+" : ""}${event.key}`);
        if (!action) return;
        event.preventDefault();
        action();
    });
}
