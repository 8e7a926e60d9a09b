/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @param {Name} name */
export const nameOf = (name) => data.names[name];

const KERNEL_COLOURS = ["#5b9bea", "#f2a04b", "#5cc48d", "#c58ae6", "#ec7c86", "#4fc3cf",
                        "#d3c24f", "#9a9af0", "#e58fc4", "#9ac45c"];

/** @type {Record<string, string>} */
export const COLOURS = {
    kernel: "#8fb0d6", transfer: "#c9a27e", call: "#a9b4c4", wait: "#d3d9e2", build: "#e6c98a",
    mpi: "#eba99c", region: "#b5d9c9", gap: "#e0b9b9", mixed: "#8ea3c2", text: "#16202e",
};

/**
 * A kernel has one colour all over the page.
 * @param {KernelPlace} place
 */
export function kernelColour(place) {
    return place < 0 ? COLOURS.kernel : KERNEL_COLOURS[place % KERNEL_COLOURS.length];
}
