// Draws any of the report's tables.

const [FIRST_ROWS, FIRST_NOTES, LONG_LIST] = [10, 4, 48];
const collator = new Intl.Collator("en", {numeric: true});

/** @param {Cell | null} cell */
const cellText = (cell) => (cell?.name === undefined ? cell?.text ?? "" : nameOf(cell.name));

/** @param {Column} column */
const isText = ({type}) => ["name", "word", "line", "code", "path"].includes(type);

/** @param {Column} column */
const columnClass = (column) => (isText(column) ? `text ${column.type}` : "");

/**
 * A long list of names shows its first, and opens with a click on the "+3" after it.
 * @param {string} text
 * @param {string} brief
 */
function foldedList(text, brief) {
    const start = brief.lastIndexOf("+");
    const list = make("div", "", ...marked(brief.slice(0, start)));
    list.append(button(brief.slice(start), () => {
        list.replaceChildren(...marked(text));
        list.tabIndex = -1;
        list.focus();
    }, "link"));
    return list;
}

/**
 * @param {Column} column
 * @param {Cell | null} cell
 * @returns {Child}
 */
function cellContent(column, cell) {
    if (!cell) return false;
    const {kernel = -1, line = -1, brief} = cell;
    if (column.type === "bar")
        return bar(cell.value ?? 0, `var(--${cell.strong ? "accent" : "faint"})`);
    if (column.type === "histogram") return kernel >= 0 && histogramBars(kernel);
    const text = cellText(cell);
    if (!isText(column)) return text;
    if (brief && text.length > LONG_LIST && !query?.test(text))
        return foldedList(text, nameOf(brief));
    const link = kernelLink(kernel, ...marked(text)) || lineLink(line, ...marked(text));
    return make("div", "", ...link ? [link] : marked(text));
}

/**
 * @param {Column[]} columns
 * @param {Row} row
 */
function rowElement(columns, {depth, cells}) {
    const element = make("tr", "", ...columns.map((column, index) =>
        make("td", columnClass(column), cellContent(column, cells[index]))));
    if (depth) element.cells[0].style.paddingLeft = `${Math.min(depth, 12)}em`;
    return element;
}

/**
 * Sorts rows of the same depth among themselves. Each takes along the deeper ones that follow it.
 * @param {Row[]} rows
 * @param {(a: Row, b: Row) => number} compare
 * @returns {Row[]}
 */
function sortedRows(rows, compare) {
    /** @type {Row[][]} */
    const groups = [];
    for (const row of rows) {
        if (row.depth <= rows[0].depth) groups.push([]);
        groups[groups.length - 1].push(row);
    }
    return groups.sort((a, b) => compare(a[0], b[0]))
        .flatMap(([first, ...rest]) => [first, ...sortedRows(rest, compare)]);
}

/**
 * Cells with no value come last in either direction.
 * @param {Column} column
 * @param {Cell | null} a
 * @param {Cell | null} b
 * @param {number} direction
 */
function compareCells(column, a, b, direction) {
    const [left, right] = [a, b].map((cell) => (isText(column) ? cell?.name : cell?.value));
    if (left === undefined || right === undefined)
        return Number(left === undefined) - Number(right === undefined);
    return direction * (isText(column) ? collator.compare(cellText(a), cellText(b)) : left - right);
}

/** @param {Row} row */
const rowIsFound = ({cells}) => cells.some((cell) => cell && isFound(cellText(cell)));

/**
 * The rows that match, with those that they belong to and those that belong to them.
 * @param {Row[]} rows
 */
function foundRows(rows) {
    const kept = new Set();
    /** @type {Row[]} */
    let path = [];
    for (const row of rows) {
        path = [...path.filter(({depth}) => depth < row.depth), row];
        if (path.some(rowIsFound)) for (const each of path) kept.add(each);
    }
    return rows.filter((row) => kept.has(row));
}

/**
 * A column's title, which sorts by it. The address has its number, negative for a falling order.
 * @param {string} key
 * @param {Column} column
 * @param {number} number from 1
 */
function sortingTitle(key, column, number) {
    const first = isText(column) ? number : -number;
    return make("th", columnClass(column), button(column.title, () =>
        go(key, `${address.get(key) === `${first}` ? -first : first}`)));
}

/**
 * The rows as the address and the search want them. draw() is for when either has changed.
 * @param {Table} table
 */
function grid({name, columns, rows, layout}, isSearched = true) {
    const [sortKey, allKey] = [`${name}.sort`, `${name}.rows`];
    const titles = columns.map((column, index) => sortingTitle(sortKey, column, index + 1));
    const body = make("tbody");
    const more = button("", () => go(allKey, address.get(allKey) === "all" ? "" : "all"), "more");
    const draw = () => {
        const order = Number(address.get(sortKey));
        const index = Math.abs(order) - 1;
        for (const title of titles) title.removeAttribute("aria-sort");
        titles[index]?.setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
        const found = query && isSearched ? foundRows(rows) : rows;
        const sorted = !columns[index] ? found : sortedRows(found, (a, b) =>
            compareCells(columns[index], a.cells[index], b.cells[index], Math.sign(order)));
        const showsAll = address.get(allKey) === "all";
        more.hidden = layout !== "grid" || found.length <= FIRST_ROWS + 2;
        more.textContent = showsAll ? "Show fewer" : `Show all ${counted(found.length, "row")}`;
        body.replaceChildren(...sorted.slice(0, more.hidden || showsAll ? Infinity : FIRST_ROWS)
            .map((row) => rowElement(columns, row)));
    };
    const head = layout === "grid" && make("thead", "", make("tr", "", ...titles));
    const element = make("div", "", make("div", "scrolls", make("table", layout, head, body)),
                         more);
    watch(sortKey, draw);
    watch(allKey, draw);
    return {element, draw};
}

/** @param {Table} table whose cells are sentences */
function list({columns, rows}) {
    const element = make("ol", "list");
    const draw = () => element.replaceChildren(...foundRows(rows).map((row) => Object.assign(
        make("li", "", ...row.cells.map((cell, k) => cellContent(columns[k], cell) || make("div"))),
        {value: rows.indexOf(row) + 1})));
    draw();
    return {element, draw};
}

/** @param {Table} table */
function notesOf(table) {
    const notes = table.notes.map((line) => note(nameOf(line)));
    if (notes.length <= FIRST_NOTES + 2) return notes;
    const rest = notes.splice(FIRST_NOTES);
    return [...notes, make("details", "", make("summary", "note", "More"), ...rest)];
}

/**
 * The table's rows and notes, and a function for the search.
 * @param {Table} table
 */
function tableContent(table) {
    const rows = table.rows.length > 0 && (table.layout === "list" ? list : grid)(table);
    const find = () => {
        if (rows) rows.draw();
        return table.rows.filter(rowIsFound).length +
            table.notes.map(nameOf).filter(isFound).length;
    };
    return {children: [rows && rows.element, leftOut(table.left_out, "row"), ...notesOf(table)],
            find};
}
