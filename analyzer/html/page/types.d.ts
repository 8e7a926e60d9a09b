// The data that the C files one folder up write into the page.

/** A place in `names`; 0 is the empty name. All text of the traced program is one. */
type Name = number;

/** A place in `kernels`, or a negative number. */
type KernelPlace = number;

/** A place in `lines`, or a negative number where the page has no source. */
type LinePlace = number;

interface Column {
    title: string;
    /** A word of COLUMN_TYPES in table/table.h. */
    type: string;
}

/** Text has a `name`. A number has a `text` to show, and a `value` to sort by unless it is unknown. */
interface Cell {
    name?: Name;
    text?: string;
    value?: number;
    /** Of a list of names: its start, such as "advect, +3". */
    brief?: Name;
    kernel?: KernelPlace;
    line?: LinePlace;
    strong?: boolean;
}

interface Row {
    /** It belongs to the last row before it that is less deep. */
    depth: number;
    cells: (Cell | null)[];
}

interface Table {
    name: string;
    title: string;
    detail: Name;
    layout: "grid" | "untitled" | "list";
    columns: Column[];
    rows: Row[];
    left_out: number;
    notes: Name[];
}

interface Caller {
    total: string;
    share: string;
    launches: string;
    /** Outermost first. */
    frames: [text: Name, line: LinePlace][];
    /** The frame that is the user's line. */
    own?: number;
    cut: boolean;
}

interface Kernel {
    label: Name;
    facts: Name;
    position: Name;
    options: Name;
    timed: number;
    min_ns: number;
    max_ns: number;
    /** Launches in bars of equal width in log(1 + ns), from `min_ns` to `max_ns`. */
    histogram: number[];
    sizes: Table;
    callers: Caller[];
    callers_left_out: number;
    source?: {lines: Name[]; first_line: number; left_out: number; whole_program: boolean};
}

/** `kernel` is -1 for another command, and -2 for a host function. */
type FlameRow = [
    parent: number, name: Name, position: Name, time_ns: number, estimated_ns: number,
    kernel: KernelPlace, line: LinePlace,
];

interface Flame {
    title: string;
    /** Widest first, so each comes after its parent. */
    nodes: FlameRow[];
    left_out: number;
}

/** `kind` is a place in KINDS. */
type Site = [
    kind: number, name: Name, detail: Name, caller: Name, kernel: KernelPlace, line: LinePlace,
];

interface StoredTrack {
    process: string;
    /** Of that process among all. */
    place: number;
    label: Name;
    kind: "host" | "queue" | "idle" | "path";
    /** A queue's is that of the track with its idle time. */
    device: number;
    /**
     * Spans in order, with spaces between them. One event is "step,length,site,lead" and several
     * are "step,length,site of the longest,total,count,mixed". `step` is the time since the
     * previous span's start, and `lead` the time since the enqueue call.
     */
    spans: string;
}

interface Timeline {
    sites: Site[];
    tracks: StoredTrack[];
    /** Events shorter than this are summarised; 0 when none is. */
    grain_ns: number;
    /** In the profile, with tracks or not. */
    processes: number;
    left_out: number;
    /** Dependencies and messages between places in `tracks`, the most awaited first. */
    arrows: [from: number, to: number, start_ns: number, end_ns: number, wait_ns: number][];
    arrows_left_out: number;
}

interface Matrix {
    size: number;
    per_row: number;
    /** Each end is the first rank of its row. */
    flows: [from: number, to: number, messages: number, bytes: number][];
}

interface HeatRow {
    label: string;
    traces: Name;
    /** Device time, MPI time and time waiting for the device. */
    measures: {permille: number[]; total_ns: number}[];
}

interface Heat {
    start_ns: number;
    column_ns: number;
    per_row: number;
    rows: HeatRow[];
}

interface Data {
    names: string[];
    version: string;
    warnings: Name[];
    tables: Table[];
    kernels: Kernel[];
    /** Stretches of host source files, around the `lines` that the page names. */
    sources: {name: Name; table: Table}[];
    lines: [source: number, line: number][];
    /** Named lines that there was no room for. */
    lines_left_out: number;
    no_source: boolean;
    flames: Flame[];
    timeline?: Timeline;
    heat?: Heat;
    matrix?: Matrix;
}
