/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @param {Name} name */
const nameOf = (name) => data.names[name];

const KERNEL_COLOURS = ["#5b9bea", "#f2a04b", "#5cc48d", "#c58ae6", "#ec7c86", "#4fc3cf",
                        "#d3c24f", "#9a9af0", "#e58fc4", "#9ac45c"];

const COLOURS = {kernel: "#8fb0d6", transfer: "#b89878", mixed: "#8ea3c2", found: "#ffd75e",
                 text: "#16202e"};

/** What the timeline shows, in the order of `enum site_kind` in tracks.c. */
const KINDS = [
    {title: "kernel", colour: COLOURS.kernel},
    {title: "transfer", colour: COLOURS.transfer},
    {title: "host call", colour: "#a9b4c4"},
    {title: "wait", colour: "#d3d9e2"},
    {title: "build", colour: "#ecdcb0"},
    {title: "MPI", colour: "#f0b9ae"},
    {title: "region, iteration", colour: "#b5d9c9"},
    {title: "not recorded", colour: "#e3cfe0"},
    {title: "idle", colour: "#e6c079"},
    {title: "driver stall", colour: "#ee8f6f"},
    {title: "not known", colour: "#c9c2dc"},
    {title: "host code running", colour: "#a5d6e0"},
    {title: "host code blocked", colour: "#ddd8cc"},
];

/**
 * A kernel has one colour all over the page.
 * @param {KernelPlace} place
 */
function kernelColour(place) {
    return place < 0 ? COLOURS.kernel : KERNEL_COLOURS[place % KERNEL_COLOURS.length];
}
