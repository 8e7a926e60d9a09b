// Draws any of the report's tables.

const FIRST_ROWS = 10;
const collator = new Intl.Collator("en", {numeric: true});

/** @param {Cell | null} cell */
const cellText = (cell) => (cell?.name === undefined ? cell?.text ?? "" : nameOf(cell.name));

/** @param {Column} column */
const isText = ({type}) => ["name", "word", "path"].includes(type);

/**
 * @param {Column} column
 * @param {Cell | null} cell
 * @param {(kernel: Kernel) => void} open
 * @returns {Child}
 */
function cellContent(column, cell, open) {
    if (!cell) return false;
    const kernel = data.kernels[cell.kernel ?? -1];
    if (column.type === "bar")
        return bar(cell.value ?? 0, `var(--${cell.strong ? "accent" : "faint"})`);
    if (column.type === "histogram") return Boolean(kernel) && histogramBars(kernel);
    if (!kernel) return cellText(cell);
    const link = button(cellText(cell), () => open(kernel), "link");
    link.prepend(swatch(kernel));
    return link;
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

/**
 * A grid that sorts by the column whose title is clicked.
 * @param {Table} table
 * @param {(kernel: Kernel) => void} open what a click on a kernel's name does
 */
function grid({columns, rows, layout}, open) {
    const body = make("tbody");
    let order = rows;
    let shown = layout === "grid" && rows.length > FIRST_ROWS + 2 ? FIRST_ROWS : rows.length;

    const fill = () => body.replaceChildren(...order.slice(0, shown).map(({depth, cells}) => {
        const line = make("tr", "", ...columns.map((column, index) =>
            make("td", isText(column) ? "text" : "", cellContent(column, cells[index], open))));
        line.cells[0].style.paddingLeft = `${Math.min(depth, 12)}em`;
        return line;
    }));

    /** @type {HTMLElement[]} */
    const titles = columns.map((column, index) =>
        make("th", isText(column) ? "text" : "", button(column.title, () => {
            const before = titles[index].getAttribute("aria-sort");
            const rising = before ? before === "descending" : isText(column);
            for (const each of titles) each.removeAttribute("aria-sort");
            titles[index].setAttribute("aria-sort", rising ? "ascending" : "descending");
            order = sortedRows(order, (a, b) =>
                compareCells(column, a.cells[index], b.cells[index], rising ? 1 : -1));
            fill();
        })));

    const more = button(`Show all ${counted(rows.length, "row")}`, () => {
        shown = rows.length;
        more.remove();
        fill();
    }, "more");
    fill();
    const head = layout === "grid" && make("thead", "", make("tr", "", ...titles));
    return make("div", "scrolls", make("table", layout, head, body), shown < rows.length && more);
}

/**
 * The table's rows and notes.
 * @param {Table} table
 * @param {(kernel: Kernel) => void} open
 * @returns {Child[]}
 */
function tableContent(table, open) {
    const list = () => make("ol", "list", ...table.rows.map(({cells}) =>
        make("li", "", ...cells.map((cell) => make("div", "", cellText(cell))))));
    return [table.rows.length > 0 && (table.layout === "list" ? list() : grid(table, open)),
            leftOut(table.left_out, "rows"), ...table.notes.map((line) => note(nameOf(line)))];
}
