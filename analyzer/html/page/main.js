function timeCards() {
    if (!data.timeline?.tracks.length) return [];
    const {element, reveal} = timelineCard(data.timeline);
    return data.heat ? [heatCard(data.heat, reveal), element] : [element];
}

const above = [banner(), tableCard("unfinished"), summaryCards(), tableCard("kernels")];
const below = footer();
document.body.append(make("main", "", ...above, ...timeCards(), flameCard(),
                          ...[...unplaced.keys()].map((name) => tableCard(name)), below));
