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
    const {element, reveal} = timelineCard(data.timeline);
    return data.heat ? [heatCard(data.heat, reveal), element] : [element];
}

document.body.append(make("main", "", banner(), summaryCards(), kernelsCard(), ...timeCards(),
                          flameCard(), ...data.tables.map(sheetCard), footer()));
