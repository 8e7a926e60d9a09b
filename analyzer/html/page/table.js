import {nameOf} from "./data.js";
import {button, card, leftOut, make} from "./dom.js";
import {bytes, count, counted, duration} from "./units.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | null} value to sort by; null when there is none
 * @property {(row: Row) => Node | string} show
 * @property {boolean} [isText]
 */

const FIRST_ROWS = 10;
const collator = new Intl.Collator("en", {numeric: true});

/**
 * @param {number | string | null} a
 * @param {number | string | null} b
 * @param {number} direction
 */
function compare(a, b, direction) {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b));
}

/**
 * A table that sorts by the column whose title is clicked. Empty columns are left out.
 * @template Row
 * @param {Column<Row>[]} allColumns
 * @param {Row[]} rows
 * @param {(row: Row) => void} [open] what a click on a row does
 */
export function sortable(allColumns, rows, open) {
    const columns = allColumns.filter(({value}) => rows.some((row) => (value(row) ?? "") !== ""));
    const order = [...rows];
    const body = make("tbody");
    let shown = rows.length > FIRST_ROWS + 2 ? FIRST_ROWS : rows.length;

    const fill = () => body.replaceChildren(...order.slice(0, shown).map((row) => {
        const line = make("tr", open ? "opens" : "", ...columns.map(({value, show, isText}) =>
            make("td", isText ? "text" : "", value(row) !== null && show(row))));
        if (open) line.addEventListener("click", () => open(row));
        return line;
    }));

    /** @type {HTMLElement[]} */
    const titles = columns.map(({title, value, isText}, index) =>
        make("th", isText ? "text" : "", button(title, () => {
            const before = titles[index].getAttribute("aria-sort");
            const rising = before ? before === "descending" : isText;
            for (const each of titles) each.removeAttribute("aria-sort");
            titles[index].setAttribute("aria-sort", rising ? "ascending" : "descending");
            order.sort((a, b) => compare(value(a), value(b), rising ? 1 : -1));
            fill();
        })));

    const more = button(`Show all ${counted(rows.length, "row")}`, () => {
        shown = rows.length;
        more.remove();
        fill();
    }, "more");
    fill();
    const table = make("table", "", make("thead", "", make("tr", "", ...titles)), body);
    return make("div", "scrolls", table, shown < rows.length && more);
}

/** @type {Record<string, (value: number) => string>} */
const UNITS = {
    name: nameOf, count, bytes, id: String, ns: duration,
    permille: (value) => (value / 1000).toFixed(2),
};

/**
 * @param {Sheet} sheet
 * @param {number} place
 */
export function sheetCard(sheet, place) {
    /** @type {Column<(number | null)[]>[]} */
    const columns = sheet.columns.split("|").map((column, index) => {
        const [title, unit] = column.split(":");
        const isText = unit === "name";
        /** @param {(number | null)[]} row */
        const show = (row) => UNITS[unit](row[index] ?? 0);
        return {title, isText, show, value: isText ? show : (row) => row[index]};
    });
    const rows = [];
    for (let at = 0; at < sheet.cells.length; at += columns.length)
        rows.push(sheet.cells.slice(at, at + columns.length));
    return card(`table-${place}`, sheet.title, [], sortable(columns, rows),
                leftOut(sheet.left_out, "rows"));
}
