// What a click on a line of the host's source opens: its file, with figures, around that line.

/** @param {LinePlace} place */
function lineDialog(place) {
    const [source, line] = data.lines[place];
    const {name, table} = data.sources[source];
    const numbers = table.columns.findIndex(({type}) => type === "id");
    const rows = table.rows.map((row) => {
        const element = rowElement(table.columns, row);
        element.classList.toggle("named", row.cells[numbers]?.value === line);
        return element;
    });
    const titles = table.columns.map((column) => make("th", columnClass(column), column.title));
    return {
        title: [`${nameOf(name)}:${line}`],
        notes: [note(nameOf(table.detail).slice(2), ". A line includes the calls below it."),
                ...table.notes.map((text) => make("p", "warn", nameOf(text)))],
        content: [make("table", "listing", make("thead", "", make("tr", "", ...titles)),
                       make("tbody", "", ...rows))],
    };
}
