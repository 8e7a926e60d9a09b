import {data} from "./data.js";
import {make} from "./dom.js";
import {flameCard} from "./flame.js";
import {heatCard} from "./heat.js";
import {kernelsCard} from "./kernels.js";
import {banner, footer, summaryCards} from "./summary.js";
import {sheetCard} from "./table.js";
import {timelineCard} from "./timeline.js";

function timeCards() {
    if (!data.timeline?.tracks.length) return [];
    const {element, view} = timelineCard(data.timeline);
    if (!data.heat) return [element];
    return [heatCard(data.heat, (start, length) => {
        view.show(start, length);
        element.scrollIntoView({block: "nearest"});
    }), element];
}

document.body.append(make("main", "", banner(), summaryCards(), kernelsCard(), ...timeCards(),
                          flameCard(), ...data.tables.map(sheetCard), footer()));
