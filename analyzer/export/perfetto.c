/* Trace Event JSON, one event a line. */
#include "analyzer/base/target.h"
#include "analyzer/export/arrows.h"
#include "analyzer/export/axis.h"
#include "analyzer/export/links.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/labels.h"
#include "analyzer/profile/places.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { FLUSH_BYTES = 64 * 1024, MAX_LANES = 256 };

/* In the order in which a viewer shows them. */
enum track_kind {
    TRACK_REGIONS,
    TRACK_CALLS,
    TRACK_POLLS,
    TRACK_SAMPLES,
    TRACK_QUEUE,
    TRACK_KINDS
};

/* Events of one `tid` must nest, so a track whose events overlap has several lanes. */
struct lane {
    uint64_t tid;
    uint64_t start_ns, end_ns; /* of its latest event */
};

/* The slices that a thread's samples have begun and not ended, outermost first. */
struct open_slices {
    GPtrArray *names;
    uint64_t tid, end_ns;
};

struct writer {
    const struct profile *profile;
    gzFile file;
    bool failed;
    GString *text;
    GHashTable *names;     /* interned text -> the same as a JSON string */
    GHashTable *args[2];   /* site -> its arguments as JSON members; see put_site() */
    GHashTable *call_tids; /* see calls_key() */
    uint64_t *path_tids;   /* by process; 0 before its first piece */
    uint64_t events, last_tid, last_flow;

    /* Of the current process. */
    const struct axis *axis;
    const struct trace *trace;
    uint64_t pid;
    GHashTable *tracks;          /* kind and id -> GArray of struct lane */
    struct open_slices *samples; /* by thread */
    struct links *links;
};

/* ---- Text ---- */

static void flush(struct writer *writer) {
    if (writer->text->len > 0 && gzwrite(writer->file, writer->text->str, writer->text->len) <= 0)
        writer->failed = true;
    g_string_truncate(writer->text, 0);
}

static void put(struct writer *writer, const char *text) {
    g_string_append(writer->text, text);
}

/* By hand, since printf would take most of the export's time. */
static void put_number(struct writer *writer, const char *before, uint64_t value) {
    char digits[20];
    char *first = digits + sizeof digits;
    do *--first = (char)('0' + value % 10);
    while ((value /= 10) > 0);
    put(writer, before);
    g_string_append_len(writer->text, first, digits + sizeof digits - first);
}

static void put_microseconds(struct writer *writer, const char *before, uint64_t ns) {
    put_number(writer, before, ns / 1000);
    put_number(writer, "", 1000 + ns % 1000);
    writer->text->str[writer->text->len - 4] = '.';
}

static void put_name(struct writer *writer, const char *interned) {
    char *quoted = g_hash_table_lookup(writer->names, interned);
    if (!quoted) {
        json_auto_t *string = json_string(interned);
        quoted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        g_hash_table_insert(writer->names, (void *)interned, quoted);
    }
    put(writer, quoted);
}

/* Leaves the event open. `kind` is its first members, such as "ph". */
static void begin_event(struct writer *writer, const char *kind, const char *name, uint64_t tid,
                        uint64_t time_ns) {
    if (writer->text->len >= FLUSH_BYTES) flush(writer);
    put(writer, writer->events++ ? ",\n{" : "\n{");
    put(writer, kind);
    put(writer, ",\"name\":");
    put_name(writer, name);
    put_number(writer, ",\"pid\":", writer->pid);
    put_number(writer, ",\"tid\":", tid);
    put_microseconds(writer, ",\"ts\":", time_ns);
}

/* Leaves the event open. */
static void begin_slice(struct writer *writer, const char *kind, const char *name,
                        const struct lane *slice) {
    begin_event(writer, kind, name, slice->tid, slice->start_ns);
    put_microseconds(writer, ",\"dur\":", slice->end_ns - slice->start_ns);
}

static void put_metadata(struct writer *writer, const char *name, uint64_t tid, json_t *args) {
    begin_event(writer, "\"ph\":\"M\",\"cat\":\"__metadata\"", name, tid, 0);
    char *members = json_dumps(args, JSON_COMPACT | JSON_ENSURE_ASCII);
    g_string_append_printf(writer->text, ",\"args\":%s}", members);
    free(members);
    json_decref(args);
}

/* Opens the arguments. `named`: the event has the kernel's name already. */
static void put_site(struct writer *writer, const struct site *site, bool named) {
    char *members = g_hash_table_lookup(writer->args[named], site);
    if (!members) {
        json_auto_t *args =
            json_pack("{ss}", "call site", caller_text(writer->profile, site->stack));
        const char *label = site_label(writer->profile, site);
        if (site->kernel && (!named || strcmp(label, site_name(site)) != 0))
            set_text(args, "kernel", label);
        if (site->dimensions) set_text(args, "global / local", size_text(site));
        if (site->buffer) set_text(args, "buffer", buffer_text(site->buffer));
        if (site->region) set_text(args, "region", region_text(site->region));
        members = json_dumps(args, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED);
        g_hash_table_insert(writer->args[named], (void *)site, members);
    }
    put(writer, ",\"args\":{");
    put(writer, members);
}

/* ---- Tracks ---- */

static void name_lane(struct writer *writer, enum track_kind kind, uint32_t id, guint index,
                      uint64_t tid) {
    static const char *const suffixes[] = {" regions", "", " polling", " host code, sampled"};
    g_autoptr(GString) name = g_string_new("");
    if (kind == TRACK_QUEUE) {
        g_string_assign(name, axis_queue_text(writer->axis, id));
    } else {
        const struct trace_thread *thread = &writer->trace->threads[id];
        g_string_printf(name, "%s (%u)%s", thread->thread->name, thread->tid, suffixes[kind]);
    }
    if (index > 0) g_string_append_printf(name, ", lane %u", index + 1);
    json_int_t order = kind == TRACK_QUEUE ? (1 << 24) + (json_int_t)id : id * TRACK_QUEUE + kind;
    put_metadata(writer, "thread_name", tid, json_pack("{ss}", "name", name->str));
    put_metadata(writer, "thread_sort_index", tid, json_pack("{sI}", "sort_index", order));
}

static bool lane_takes(const struct writer *writer, enum track_kind kind, uint32_t id,
                       const struct lane *lane, const struct lane *slice) {
    if (kind == TRACK_REGIONS || kind == TRACK_CALLS || kind == TRACK_SAMPLES)
        return true; /* they nest */
    if (lane->end_ns <= slice->start_ns) return true;
    /* A command of an in-order queue may have been enqueued after its successors, and overlaps
     * none. */
    return kind == TRACK_QUEUE && !writer->trace->queues[id].out_of_order &&
           slice->end_ns <= lane->start_ns;
}

static void *calls_key(uint64_t pid, uint32_t thread) {
    return GSIZE_TO_POINTER(pid * TRACE_MAX_ID + thread);
}

/* Finds room for an event. `id` is the queue's or the thread's. */
static struct lane place(struct writer *writer, enum track_kind kind, uint32_t id,
                         uint64_t start_ns, uint64_t end_ns) {
    void *key = GUINT_TO_POINTER(id * TRACK_KINDS + kind);
    GArray *lanes = g_hash_table_lookup(writer->tracks, key);
    if (!lanes) {
        lanes = g_array_new(FALSE, FALSE, sizeof(struct lane));
        g_hash_table_insert(writer->tracks, key, lanes);
    }
    struct lane slice = {0, start_ns, MAX(start_ns, end_ns)};
    guint index = 0;
    while (index < MIN(lanes->len, MAX_LANES - 1) &&
           !lane_takes(writer, kind, id, &g_array_index(lanes, struct lane, index), &slice))
        index++;
    if (index == lanes->len) {
        slice.tid = ++writer->last_tid;
        g_array_append_val(lanes, slice);
        name_lane(writer, kind, id, index, slice.tid);
        if (kind == TRACK_CALLS)
            g_hash_table_insert(writer->call_tids, calls_key(writer->pid, id),
                                GSIZE_TO_POINTER(slice.tid));
    }
    struct lane *lane = &g_array_index(lanes, struct lane, index);
    slice.tid = lane->tid;
    if (slice.end_ns >= lane->end_ns) *lane = slice;
    return slice;
}

static struct lane place_on_host(struct writer *writer, enum track_kind kind,
                                 const struct event *event) {
    return place(writer, kind, event->thread, axis_ns(writer->axis, event->start_ns),
                 axis_ns(writer->axis, event->end_ns));
}

/* ---- Events ---- */

static void end_slice(struct writer *writer, uint64_t bytes, int32_t error) {
    if (bytes > 0) put_number(writer, ",\"bytes\":", bytes);
    if (error != 0) g_string_append_printf(writer->text, ",\"error\":%d", error);
    put(writer, "}}");
}

/* Chrome's performance panel draws it only if both its ends have its category. */
static void put_arrow(struct writer *writer, const char *name, const struct lane *from,
                      const struct lane *to) {
    writer->last_flow++;
    begin_event(writer, "\"ph\":\"s\",\"cat\":\"command\"", name, from->tid, from->start_ns);
    put_number(writer, ",\"id\":", writer->last_flow);
    put(writer, "}");
    begin_event(writer, "\"ph\":\"f\",\"bp\":\"e\",\"cat\":\"command\"", name, to->tid,
                to->start_ns);
    put_number(writer, ",\"id\":", writer->last_flow);
    put(writer, "}");
}

static uint64_t just_inside_ns(struct slice slice) {
    return MAX(slice.end_ns, slice.start_ns + 1) - 1;
}

static void put_link(void *writer, const struct link *link) {
    uint64_t to_ns = link->to_waits ? just_inside_ns(link->to) : link->to.start_ns;
    uint64_t from_ns = MAX(MIN(just_inside_ns(link->from), to_ns - 1), link->from.start_ns);
    if (from_ns < to_ns)
        put_arrow(writer, "dependency", &(struct lane){link->from.track, .start_ns = from_ns},
                  &(struct lane){link->to.track, .start_ns = to_ns});
}

static void take_links(struct writer *writer, const struct event *event, struct lane lane) {
    links_take(writer->links, event, (struct slice){lane.tid, lane.start_ns, lane.end_ns});
}

/* Its head lies just inside the call that received it. */
static void put_message(void *data, const struct arrow *arrow) {
    static const char *const kinds[] = {"\"ph\":\"s\",\"cat\":\"call\"",
                                        "\"ph\":\"f\",\"bp\":\"e\",\"cat\":\"call\""};
    struct writer *writer = data;
    writer->last_flow++;
    for (int end = 0; end < 2; end++) {
        writer->pid = arrow->processes[end] + 1;
        void *tid =
            g_hash_table_lookup(writer->call_tids, calls_key(writer->pid, arrow->threads[end]));
        begin_event(writer, kinds[end], "message", GPOINTER_TO_SIZE(tid),
                    end ? MAX(arrow->end_ns, arrow->start_ns + 2) - 1 : arrow->start_ns);
        put_number(writer, ",\"id\":", writer->last_flow);
        put(writer, "}");
    }
}

static void put_command(struct writer *writer, const struct event *event) {
    const struct command_record *command = &event->record.command;
    const struct site *site = event->site;
    struct stamps stamps = event->timed ? axis_stamps(writer->axis, event) : (struct stamps){0};
    uint64_t enter_ns = axis_ns(writer->axis, command->enter_ns);
    /* The clock fit can start a command with its call, and Chrome drops an arrow of no length. */
    if (enter_ns && enter_ns == stamps.start_ns) enter_ns--;
    struct lane call = place(writer, TRACK_CALLS, event->thread, enter_ns,
                             axis_ns(writer->axis, command->return_ns));
    begin_slice(writer, "\"ph\":\"X\",\"cat\":\"command\"", site->function, &call);
    if (!event->timed) {
        put_site(writer, site, false);
        if (command->state != COMMAND_REFUSED) put(writer, ",\"timed\":false");
        end_slice(writer, command->bytes, command->error);
        return;
    }
    put(writer, "}"); /* the arguments stand once, at the arrow's other end */

    struct lane execution =
        place(writer, TRACK_QUEUE, event->queue, stamps.start_ns, stamps.end_ns);
    begin_slice(writer, "\"ph\":\"X\",\"cat\":\"command\"", site_name(site), &execution);
    put_site(writer, site, true);
    uint64_t device_ns = event_device_ns(event);
    if (device_ns != execution.end_ns - execution.start_ns)
        put_number(writer, ",\"device_ns\":", device_ns);
    put_number(writer, ",\"delay_ns\":", command->stamps.start_ns - command->stamps.queued_ns);
    end_slice(writer, command->bytes, 0);
    put_arrow(writer, "enqueue", &call, &execution);
    take_links(writer, event, execution);
}

static void put_call(struct writer *writer, const struct event *event) {
    const struct call_record *call = &event->record.call;
    uint32_t op = event->site->op;
    struct lane slice = place_on_host(writer, op_is_poll(op) ? TRACK_POLLS : TRACK_CALLS, event);
    begin_slice(writer, "\"ph\":\"X\",\"cat\":\"call\"", event->site->function, &slice);
    put_site(writer, event->site, false);
    if (op_is_poll(op)) put_number(writer, ",\"queries\":", call->value);
    end_slice(writer, op_has_bytes(op) ? call->value : 0, call->error);
    take_links(writer, event, slice);
}

static void put_dependency(struct writer *writer, const struct event *event) {
    const struct site *site = dependency_site(event);
    struct lane slice = site ? place_on_host(writer, TRACK_CALLS, event) : (struct lane){0};
    if (site) {
        begin_slice(writer, "\"ph\":\"X\",\"cat\":\"command\"", site->function, &slice);
        put(writer, "}");
    }
    take_links(writer, event, slice);
}

static void put_region(struct writer *writer, const struct event *event) {
    const struct region *region = writer->trace->regions[event->record.region_span.region];
    struct lane slice = place_on_host(writer, TRACK_REGIONS, event);
    begin_slice(writer, "\"ph\":\"X\",\"cat\":\"region\"", region->name, &slice);
    put(writer, "}");
}

static void end_slices(struct writer *writer, struct open_slices *open, guint depth) {
    while (open->names && open->names->len > depth) {
        begin_event(writer, "\"ph\":\"E\",\"cat\":\"sample\"",
                    g_ptr_array_remove_index(open->names, open->names->len - 1), open->tid,
                    open->end_ns);
        put(writer, "}");
    }
}

/* A flame chart: a function's slice lasts while it is in one sample after another. */
static void put_sample(struct writer *writer, const struct event *event) {
    const struct host_sample_record *sample = &event->record.host_sample;
    const struct stack *stack = axis_host_code(writer->axis, event);
    if (!stack) return;
    stack = stack_to_callee(stack);
    GPtrArray *names = g_ptr_array_new();
    for (uint32_t i = stack_runtime_depth(stack); i < stack->depth; i++)
        g_ptr_array_add(names, (void *)frame_name(stack->frames[i]));
    if (!names->len) g_ptr_array_add(names, (void *)frame_name(NULL));
    if (sample->state == HOST_BLOCKED) g_ptr_array_add(names, (void *)intern_text("(blocked)"));

    struct open_slices *open = &writer->samples[event->thread];
    uint64_t start_ns =
        MAX(axis_ns(writer->axis, host_sample_end_ns(sample) - sample->duration_ns), open->end_ns);
    guint kept = 0;
    while (open->names && start_ns == open->end_ns && kept < MIN(names->len, open->names->len) &&
           names->pdata[kept] == open->names->pdata[kept])
        kept++;
    end_slices(writer, open, kept);
    g_clear_pointer(&open->names, g_ptr_array_unref);
    struct lane slice = place(writer, TRACK_SAMPLES, event->thread, start_ns,
                              axis_ns(writer->axis, host_sample_end_ns(sample)));
    *open = (struct open_slices){names, slice.tid, slice.end_ns};
    for (; kept < names->len; kept++) {
        begin_event(writer, "\"ph\":\"B\",\"cat\":\"sample\"", names->pdata[kept], slice.tid,
                    start_ns);
        put(writer, "}");
    }
}

static void put_memory(struct writer *writer, const struct memory_record *memory) {
    begin_event(writer, "\"ph\":\"C\",\"cat\":\"memory\"", "device memory", writer->pid,
                axis_ns(writer->axis, memory->time_ns));
    put_number(writer, ",\"args\":{\"bytes\":", memory->live_bytes);
    put(writer, "}}");
}

/* Says why a stretch of the picture is empty. */
static void put_state(struct writer *writer, const struct timeline_record *change) {
    const char *gap = timeline_gap_text(change->state);
    begin_event(writer, "\"ph\":\"i\",\"s\":\"p\",\"cat\":\"clprof\"",
                gap ? intern_printf("timeline stops: %s", gap) : "timeline resumes", writer->pid,
                axis_ns(writer->axis, change->time_ns));
    put(writer, "}");
}

static bool put_process(const struct axis *axis, void *data) {
    struct writer *writer = data;
    writer->axis = axis;
    writer->trace = axis->trace;
    writer->pid++;
    g_hash_table_remove_all(writer->tracks);

    const struct identity *identity = &writer->trace->identity;
    put_metadata(writer, "process_name", 0,
                 json_pack("{so}", "name",
                           json_sprintf("%s on %s: %s", process_text(identity), identity->host,
                                        identity->command)));
    put_metadata(writer, "process_sort_index", 0,
                 json_pack("{sI}", "sort_index", (json_int_t)writer->pid));
    writer->samples = g_new0(struct open_slices, axis->trace->thread_count);
    writer->links = links_new(put_link, writer);
    const struct event *event = NULL;
    while (!writer->failed && (event = axis_next(writer->axis))) {
        switch (event->record.kind) {
        case RECORD_COMMAND: put_command(writer, event); break;
        case RECORD_CALL: put_call(writer, event); break;
        case RECORD_DEPENDENCY: put_dependency(writer, event); break;
        case RECORD_REGION_SPAN: put_region(writer, event); break;
        case RECORD_HOST_SAMPLE: put_sample(writer, event); break;
        case RECORD_MEMORY: put_memory(writer, &event->record.memory); break;
        case RECORD_TIMELINE: put_state(writer, &event->record.timeline); break;
        default: break;
        }
    }
    for (uint32_t id = 0; id < axis->trace->thread_count; id++) {
        end_slices(writer, &writer->samples[id], 0);
        g_clear_pointer(&writer->samples[id].names, g_ptr_array_unref);
    }
    g_free(writer->samples);
    links_free(writer->links);
    return !writer->failed;
}

static void put_piece(void *data, const struct path_piece *piece) {
    struct writer *writer = data;
    uint64_t *tid = &writer->path_tids[piece->process];
    writer->pid = piece->process + 1;
    if (!*tid) {
        put_metadata(writer, "thread_name", *tid = ++writer->last_tid,
                     json_pack("{ss}", "name", "critical path"));
        put_metadata(writer, "thread_sort_index", *tid, json_pack("{si}", "sort_index", -1));
    }
    const char *name = piece->kind == PATH_HOST       ? "host code"
                       : piece->kind <= PATH_TRANSFER ? site_name(piece->site)
                       : piece->is_launch             ? "launching"
                                                      : piece->site->function;
    /* A query for a kernel's slices must not find it twice. */
    begin_slice(writer, "\"ph\":\"X\",\"cat\":\"critical\"", intern_printf("path: %s", name),
                &(struct lane){*tid, (uint64_t)piece->from_ns, (uint64_t)piece->to_ns});
    put(writer, "}");
}

static bool write_perfetto(const struct report *report, GError **error) {
    const char *path = report->options->output_path;
    g_autofree char *lower = g_ascii_strdown(path ?: "", -1);
    const char *mode = g_str_has_suffix(lower, ".gz") ? "w1" : "wT"; /* T: uncompressed */
    struct target target;
    target_open(&target, path);
    if (!target_start(&target)) return target_close(&target, true, error);
    gzFile file = gzdopen(dup(fileno(target.file)), mode);

    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, free);
    g_autoptr(GHashTable) args = g_hash_table_new_full(NULL, NULL, NULL, free);
    g_autoptr(GHashTable) named_args = g_hash_table_new_full(NULL, NULL, NULL, free);
    g_autoptr(GHashTable) tracks =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) call_tids = g_hash_table_new(NULL, NULL);
    g_autofree uint64_t *path_tids = g_new0(uint64_t, report->profile->processes->len);
    struct writer writer = {.profile = report->profile,
                            .path_tids = path_tids,
                            .call_tids = call_tids,
                            .file = file,
                            .text = text,
                            .names = names,
                            .args = {args, named_args},
                            .tracks = tracks};
    /* The real ids may clash between hosts, so both kinds are counted up. Viewers take a tid that
     * equals a pid for that process's main thread, so the two ranges stay apart. */
    writer.last_tid = report->profile->processes->len;
    put(&writer, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    bool ok = axis_each(report, put_process, &writer, error);
    if (ok) arrows_each(report->profile, put_message, &writer);
    if (ok) axis_each_piece(report, put_piece, &writer);
    put(&writer, "\n]}\n");
    flush(&writer);
    if (gzclose(file) != Z_OK || writer.failed) target.fault = errno ?: EIO;
    return target_close(&target, ok || !*error, error);
}

const struct output output_perfetto = {
    .name = "perfetto",
    .summary = "A timeline for Perfetto; gzip if -o ends in .gz",
    .needs_traces = true,
    .opens_file = true,
    .write = write_perfetto,
};
