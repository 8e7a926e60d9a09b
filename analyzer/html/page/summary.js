// Where the tables stand on the page.

/** Those that are not yet placed. */
const unplaced = new Map(data.tables.map((table) => [table.name, table]));

/** @param {string} name */
function takeTable(name) {
    const table = unplaced.get(name);
    unplaced.delete(name);
    return table;
}

/** @param {Table} table */
const titleOf = (table) => table.title + nameOf(table.detail);

/**
 * @param {string} name
 * @param {...Child} more
 */
function tableCard(name, ...more) {
    const table = takeTable(name);
    if (!table) return false;
    const {children, find} = tableContent(table);
    return searchable(card(name, titleOf(table), [], ...children, ...more), find);
}

function banner() {
    const [title, ...lines] = takeTable("header")?.notes.map(nameOf) ?? [];
    document.title = title;
    /** @param {string} line */
    const style = (line) => (/^\s*(Device|\.\.\.)/.test(line) ? "note" : "warn");
    return make("header", "", make("h1", "", title),
                ...lines.map((line) => make("p", style(line), line)),
                ...[...data.warnings, ...takeTable("symbols")?.notes ?? []].map(
                    (line) => make("p", "warn", nameOf(line))));
}

function summaryCards() {
    const steady = takeTable("steady_state");
    const account = steady
        ? tableCard("account", make("p", "", titleOf(steady)), ...tableContent(steady).children)
        : tableCard("totals");
    const advice = tableCard("advice");
    return account && advice ? make("div", "pair", account, advice) : account || advice;
}

function footer() {
    return make("footer", "", ...takeTable("notes")?.notes.map((line) => note(nameOf(line))) ?? [],
                !data.timeline && note("Made from a JSON profile, which has no timeline."),
                data.lines_left_out > 0 &&
                    note(`The source around ${counted(data.lines_left_out, "more line")} is not ` +
                         "in this page: clprof-report --annotate shows it."),
                note(`Made by clprof ${data.version}.`));
}
