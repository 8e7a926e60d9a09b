// The top of the page: what ran, where its time went, and what to do.
import {data, nameOf} from "./data.js";
import {bar, card, leftOut, make, note} from "./dom.js";
import {count, duration, share} from "./units.js";

export function banner() {
    const [title, ...lines] = data.header.map(nameOf);
    document.title = title;
    /** @param {string} line */
    const style = (line) => (/^(Device|\.\.\.)/.test(line) ? "note" : "warn");
    return make("header", "", make("h1", "", title),
                ...lines.map((line) => make("p", style(line), line)),
                ...data.warnings.map((line) => make("p", "warn", nameOf(line))),
                data.unfinished.length > 0 &&
                    make("pre", "warn", data.unfinished.map(nameOf).join("\n")));
}

/** @param {Account} account */
function accountCard(account) {
    const parts = account.parts.filter(
        (part) => part.on_device || part.time_ns >= account.wall_ns / 200);
    const rows = parts.map((part) => make(
        "tr", "", make("td", "text", nameOf(part.label)), make("td", "", duration(part.time_ns)),
        make("td", "", make("span", "share", share(part.time_ns, account.wall_ns), bar(
            part.time_ns / account.wall_ns, `var(--${part.on_device ? "accent" : "faint"})`))),
        make("td", "text note", nameOf(part.note))));
    const tools = [account.processes > 1 && note(`Mean of ${count(account.processes)} processes.`),
                   account.filtered && note("These times are not filtered.")];
    return card("account", "Where the time went", tools, make("table", "plain", ...rows),
                ...account.caveats.map((line) => note(nameOf(line))),
                make("p", "", make("b", "", "Steady state: "), nameOf(account.phases)),
                account.phase_times > 0 && note(nameOf(account.phase_times)));
}

/** @param {Advice} advice */
function adviceCard({findings, left_out, limit}) {
    const items = findings.map((finding) => make(
        "li", "", make("div", "", nameOf(finding.text)),
        make("div", "", finding.saving > 0 && make("b", "saving", `${nameOf(finding.saving)} `),
             "at ", make("code", "", nameOf(finding.place))),
        note(`${nameOf(finding.evidence)} [${nameOf(finding.rule)}]`)));
    const ending = limit || items.length ? nameOf(limit) : "No rule found anything to change.";
    return card("advice", "What to do", [], items.length > 0 && make("ol", "", ...items),
                leftOut(left_out, "findings"), ending !== "" && make("p", "", ending));
}

export function summaryCards() {
    if (!data.account || !data.advice) return false;
    return make("div", "pair", accountCard(data.account), adviceCard(data.advice));
}

export function footer() {
    return make("footer", "", ...data.notes.map((line) => note(nameOf(line))),
                !data.timeline && note("Made from a JSON profile, which has no timeline."),
                note(`Made by clprof ${data.version}.`));
}
