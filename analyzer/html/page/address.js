// What the reader has chosen is in the address, after "#", so that a reload or a link shows the
// same and Back undoes a step. A control only calls go(); the part that it steers has a watch().
// Anybody can type an address, so a value that means nothing counts as none.

const PAUSE_MS = 250;

let address = new URLSearchParams(location.hash.slice(1));
let unwritten = 0; // a timer

/** @type {Map<string, () => void>} */
const watchers = new Map();

/**
 * Calls back now, and whenever the value changes. It is empty when the address has none.
 * A key has one watcher: a dialog's table takes the place of the one before.
 * @param {string} key that of a card starts with its id
 * @param {(value: string) => void} changed
 */
function watch(key, changed) {
    /** @type {string | undefined} */
    let seen;
    const look = () => {
        const value = address.get(key) ?? "";
        if (value !== seen) changed(seen = value);
    };
    watchers.set(key, look);
    look();
}

function writeAddress() {
    clearTimeout(unwritten);
    unwritten = 0;
    if (`${address}` !== `${new URLSearchParams(location.hash.slice(1))}`)
        history.pushState(null, "", `#${address}`);
}

/**
 * @param {string} key
 * @param {string} value empty for the default
 * @param {boolean} continues as typing or a wheel does: all up to a pause is then one step
 */
function go(key, value, continues = false) {
    if (unwritten && !continues) writeAddress();
    address.delete(key);
    if (value) address.append(key, value);
    clearTimeout(unwritten);
    if (continues) unwritten = setTimeout(writeAddress, PAUSE_MS);
    else writeAddress();
    for (const look of watchers.values()) look();
}

addEventListener("popstate", () => {
    clearTimeout(unwritten);
    unwritten = 0;
    address = new URLSearchParams(location.hash.slice(1));
    for (const look of watchers.values()) look();
});

/** One who follows a link starts at the card that was changed last. A reload keeps its place. */
function scrollToAddress() {
    const [load] = /** @type {PerformanceNavigationTiming[]} */ (
        performance.getEntriesByType("navigation"));
    const cards = [...address.keys()].map((key) => document.getElementById(key.split(".")[0]));
    if (load?.type === "navigate") cards.filter(Boolean).pop()?.scrollIntoView();
}

/**
 * Values for the address that tell namesakes apart.
 * @param {string[]} names
 */
function distinct(names) {
    const seen = new Set();
    return names.map((name, place) => {
        const value = seen.has(name) ? `${name} (${place})` : name;
        seen.add(name);
        return value;
    });
}

/**
 * Buttons of which one is pressed; by default, the first.
 * @param {string} key
 * @param {string[]} labels
 * @param {(index: number) => void} chosen
 */
function choice(key, labels, chosen) {
    const buttons = labels.map((label, index) => button(label, () => go(key, index ? label : "")));
    watch(key, (value) => {
        const index = Math.max(labels.indexOf(value), 0);
        buttons.forEach((each, i) => each.setAttribute("aria-pressed", String(i === index)));
        chosen(index);
    });
    return make("span", "choice", ...buttons);
}
