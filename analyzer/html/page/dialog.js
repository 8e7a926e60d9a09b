// Dialogs, which are open while the address names what they show.

const openDialogs = () => document.querySelectorAll("dialog").length;

/** The second half of a double click is not meant for what the first has opened or uncovered. */
function ignoreLateClicks() {
    let before = 0;
    /** @param {MouseEvent} event */
    const filter = (event) => {
        if (event.detail < 2 || openDialogs() === before) return;
        event.preventDefault();
        event.stopPropagation();
    };
    addEventListener("mousedown", (event) => {
        if (event.detail < 2) before = openDialogs();
        filter(event);
    }, true);
    addEventListener("click", filter, true);
}

/** @typedef {{title: Child[], notes?: Child[], content: Child[]}} DialogParts */

/**
 * Only the content scrolls.
 * @param {DialogParts} parts
 * @param {() => void} leave
 */
function showDialog({title, notes = [], content}, leave) {
    const heading = make("h2", "", ...title);
    const body = make("div", "body", ...content);
    const dialog = make("dialog", "", make("div", "head", make("div", "", heading, ...notes),
                                           button("Close", leave)), body);
    dialog.setAttribute("aria-label", heading.textContent ?? "");
    dialog.addEventListener("cancel", leave);
    dialog.addEventListener("close", () => dialog.isConnected && leave());

    // The backdrop counts as the dialog itself. So does a drag from one of its parts to elsewhere.
    let outside = false;
    dialog.addEventListener("mousedown", (event) => (outside = event.target === dialog));
    dialog.addEventListener("mouseup", (event) => (outside = outside && event.target === dialog));
    dialog.addEventListener("click", (event) => outside && event.target === dialog && leave());
    document.body.append(dialog);
    dialog.showModal();
    body.tabIndex = 0;
    body.focus();
    body.querySelector(".named")?.scrollIntoView({block: "center"});
    return dialog;
}

/**
 * @param {string} key
 * @param {string[]} values that the address can have
 * @param {(index: number) => DialogParts} fill
 */
function dialogFor(key, values, fill) {
    /** @type {HTMLDialogElement | undefined} */
    let dialog;
    watch(key, (value) => {
        dialog?.close(); // which gives the focus back
        dialog?.remove();
        const index = value ? values.indexOf(value) : -1;
        dialog = index < 0 ? undefined : showDialog(fill(index), () => go(key, ""));
    });
}
