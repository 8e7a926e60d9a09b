// One search for all cards. Each shows what matches, and one with nothing is put away.

const MAX_QUERY = 400;

/** @type {RegExp | undefined} */
let query;

/** @type {{card: HTMLElement, find: () => number}[]} */
const searched = [];

/** @param {string} text */
const isFound = (text) => !query || query.test(text);

/**
 * The text, with what matches in it marked.
 * @param {string} text
 */
const marked = (text) =>
    (query ? text.split(query).map((part, i) => (i % 2 ? make("mark", "", part) : part)) : [text]);

/**
 * @param {HTMLElement} card
 * @param {() => number} find shows the card for a new query, and counts what matches
 */
function searchable(card, find) {
    searched.push({card, find});
    return card;
}

/** The cards with a match, from the top, each as a button that leads there. */
function results() {
    const found = new Map(searched.map(({card, find}) => [card, find()]));
    const buttons = [...document.querySelectorAll("section")].flatMap((card) => {
        const matches = found.get(card);
        card.hidden = !!query && !matches;
        if (!query || !matches) return [];
        const [title] = (card.querySelector("h2")?.textContent ?? "").split(/[:,(]/);
        return [button(`${title.trim()} ${count(matches)}`, () => card.scrollIntoView())];
    });
    if (!query || buttons.length) return buttons;
    return [data.tables.some((table) => table.left_out)
        ? "Nothing found, but this page leaves out some rows: clprof-report --all shows them."
        : "Nothing found."];
}

/** @param {HTMLElement} header that the search stands under; all cards must be in the page */
function addSearch(header) {
    const input = Object.assign(make("input"), {
        type: "search", maxLength: MAX_QUERY, spellcheck: false,
        placeholder: "Search kernels, functions, lines ( / )"});
    input.setAttribute("aria-label", "Search");
    input.addEventListener("input", () => go("search", input.value, true));
    const found = make("div", "found");
    found.setAttribute("role", "status");
    header.after(make("nav", "", input, found));
    watch("search", (value) => {
        if (input.value !== value) input.value = value;
        const text = value.trim().slice(0, MAX_QUERY).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
        const before = query;
        query = text ? new RegExp(`(${text})`, "i") : undefined;
        if (query || before) found.replaceChildren(...results());
    });
    onKeys(document.body, (key) =>
        (key === "/" && document.activeElement !== input ? () => input.select() : undefined));
}
