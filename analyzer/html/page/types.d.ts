// The data that the C files one folder up write into the page.

/** A place in `names`; 0 is the empty name. All text of the traced program is one. */
type Name = number;

/** A place in `kernels`, or a negative number. */
type KernelPlace = number;

interface Figures {
    count: number;
    timed: number;
    /** How many launches have only an estimated time, which `total_ns` includes. */
    estimated: number;
    total_ns: number;
    margin_ns: number;
    mean_ns: number;
    min_ns: number;
    median_ns: number;
    max_ns: number;
}

interface Caller extends Figures {
    /** Outermost first. */
    frames: Name[];
    /** The frame that is the user's line. */
    own?: number;
    cut: boolean;
}

interface Kernel extends Figures {
    label: Name;
    device: Name;
    position: Name;
    options: Name;
    stall_ns: number;
    delay_ns: number;
    local_bytes: number;
    private_bytes: number;
    /** Launches in bars of equal width in log(1 + ns), from `min_ns` to `max_ns`. */
    histogram: number[];
    sizes: (Figures & {size: Name})[];
    sizes_left_out: number;
    callers: Caller[];
    callers_left_out: number;
    source?: {lines: Name[]; first_line: number; left_out: number; whole_program: boolean};
}

interface Account {
    parts: {label: Name; note: Name; time_ns: number; on_device: boolean}[];
    processes: number;
    wall_ns: number;
    filtered: boolean;
    caveats: Name[];
    phases: Name;
    phase_times: Name;
}

interface Advice {
    findings: {rule: Name; text: Name; saving: Name; place: Name; evidence: Name}[];
    left_out: number;
    /** Says so when the kernels are what limits the run. */
    limit: Name;
}

interface Sheet {
    title: string;
    /** Such as "line:name|total:ns". Units are name, count, id, ns, bytes and permille. */
    columns: string;
    /** Row after row; null is an empty cell. */
    cells: (number | null)[];
    left_out: number;
}

/** `kernel` is -1 for another command, and -2 for a host function. */
type FlameRow = [
    parent: number, name: Name, position: Name, time_ns: number, estimated_ns: number,
    kernel: KernelPlace,
];

interface Flame {
    title: string;
    /** Widest first, so each comes after its parent. */
    nodes: FlameRow[];
    left_out: number;
}

/** `kind` is a place in KINDS. */
type Site = [kind: number, name: Name, detail: Name, caller: Name, kernel: KernelPlace];

interface StoredTrack {
    process: string;
    label: Name;
    on_device: boolean;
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
    left_out: number;
}

interface Heat {
    start_ns: number;
    column_ns: number;
    per_row: number;
    /** Measures are device time, MPI time and time waiting for the device. */
    rows: {label: string; measures: {permille: number[]; total_ns: number}[]}[];
}

interface Data {
    names: string[];
    version: string;
    header: Name[];
    notes: Name[];
    warnings: Name[];
    unfinished: Name[];
    account?: Account;
    advice?: Advice;
    kernels: Kernel[];
    kernels_ns: number;
    kernels_left_out: number;
    tables: Sheet[];
    flames: Flame[];
    timeline?: Timeline;
    heat?: Heat;
}
