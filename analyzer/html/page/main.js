const [above, below] = [banner(), footer()];
document.body.append(make(
    "main", "", above, tableCard("unfinished"), summaryCards(), tableCard("kernels"),
    tableCard("mpi"), tableCard("delays"), tableCard("ranks"), !!data.heat && heatCard(data.heat),
    !!data.matrix && matrixCard(data.matrix),
    !!data.timeline?.tracks.length && timelineCard(data.timeline), flameCard(),
    ...[...unplaced.keys()].map((name) => tableCard(name)), below));
addSearch(above);
scrollToAddress();
ignoreLateClicks();
dialogFor("kernel", kernelKeys, kernelDialog);
dialogFor("line", lineKeys, lineDialog);
