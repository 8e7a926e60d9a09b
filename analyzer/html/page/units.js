// Figures as the text report writes them, for the pictures. Tables come with their text.

/**
 * To three digits. Each unit is 1000 times the one before; the first is shown in whole numbers.
 * @param {number} value
 * @param {string[]} units
 */
function scaled(value, units) {
    let unit = 0;
    for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
    const decimals = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return `${value.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} ns */
const duration = (ns) => scaled(ns, ["ns", "us", "ms", "s"]);

/** @param {number} number */
const count = (number) => number.toLocaleString("en-US");

/**
 * @param {number} number
 * @param {string} one
 */
function counted(number, one, many = `${one}s`) {
    return `${count(number)} ${number === 1 ? one : many}`;
}

/**
 * @param {number} part
 * @param {number} all
 */
function share(part, all) {
    if (!all) return "-";
    const percent = 100 * part / all;
    if (part && percent < 0.05) return "<0.1%";
    return `${percent.toFixed(part && percent < 0.95 ? 1 : 0)}%`;
}

/**
 * A moment, with the digits that tell it from one that is `step` later.
 * @param {number} ns
 * @param {number} step
 */
function moment(ns, step) {
    const power = Math.min(Math.floor(Math.log10(Math.max(ns, step, 1)) / 3), 3);
    const decimals = Math.max(3 * power - Math.floor(Math.log10(Math.max(step, 1))), 0);
    return `${(ns / 1000 ** power).toFixed(decimals)} ${["ns", "us", "ms", "s"][power]}`;
}
