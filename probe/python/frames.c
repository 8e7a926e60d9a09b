#include "probe/python/frames.h"

#include "probe/python/lines.h"

#include <fnmatch.h>

/* Frames that only mark an entry into the interpreter never follow each other; memory that is being
 * freed may say otherwise, so the steps are bounded. */
size_t frames_walk(const struct layout *layout, struct peeker *peeker, uintptr_t thread_state,
                   struct frame_position *positions, size_t capacity) {
    uintptr_t frame = peek_word(peeker, thread_state + layout->thread_frame);
    if (frame && layout->has_cframe) frame = peek_word(peeker, frame + layout->cframe_frame);
    size_t count = 0;
    for (size_t steps = 0; frame && count < capacity && steps <= 2 * capacity; steps++) {
        uintptr_t code = peek_word(peeker, frame + layout->frame_code);
        struct frame_position position = {.code = code & ~(uintptr_t)LAYOUT_TAG_BITS};
        uint8_t owner = 0;
        if (layout->frame_owner) {
            peek(peeker, frame + layout->frame_owner, &owner, sizeof owner);
            position.instruction = peek_word(peeker, frame + layout->frame_instruction);
        } else {
            int32_t index;
            peek(peeker, frame + layout->frame_instruction, &index, sizeof index);
            position.instruction = (uintptr_t)(intptr_t)index;
        }
        if (owner < LAYOUT_FIRST_MARKER) positions[count++] = position;
        frame = peek_word(peeker, frame + layout->frame_previous);
    }
    return count;
}

/* The contents of a str or bytes object, read a block at a time. */
struct contents {
    struct peeker *peeker;
    struct read_set *reads; /* NULL when checking the object's hash is enough */
    uintptr_t object, next;
    size_t left; /* bytes from `next` on */
    size_t at, end;
    uint8_t block[256];
};

static void contents_peek(struct contents *in, uintptr_t address, void *out, size_t size) {
    if (in->reads)
        peek_tracked(in->reads, in->peeker, address, out, size);
    else
        peek(in->peeker, address, out, size);
}

/* Opens the object that `field` points to. Names, and the line tables of code compiled in this
 * process, have been hashed, so that checking them later costs the same whatever their length. */
static void contents_open(struct contents *in, struct peeker *peeker, struct read_set *reads,
                          uintptr_t field) {
    *in = (struct contents){.peeker = peeker, .reads = reads};
    int64_t hash;
    contents_peek(in, field, &in->object, sizeof in->object);
    contents_peek(in, in->object + LAYOUT_SIZE, &in->left, sizeof in->left);
    contents_peek(in, in->object + LAYOUT_HASH, &hash, sizeof hash);
    if (hash != -1) in->reads = NULL;
}

/* -1 at the end. */
static int contents_byte(void *context) {
    struct contents *in = context;
    if (in->at == in->end) {
        if (in->left == 0 || in->peeker->failed) return -1;
        in->at = 0;
        in->end = in->left < sizeof in->block ? in->left : sizeof in->block;
        contents_peek(in, in->next, in->block, in->end);
        in->next += in->end;
        in->left -= in->end;
    }
    return in->block[in->at++];
}

static char *put_character(char *out, uint32_t character) {
    /* Python keeps a byte that it cannot decode as a lone surrogate (PEP 383). */
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        *out++ = (char)(character & 0xff);
        return out;
    }
    unsigned more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *out++ = (char)((0xff80U >> more) | (character >> (6 * more)));
    while (more-- > 0) *out++ = (char)(0x80 | ((character >> (6 * more)) & 0x3f));
    return out;
}

static void read_text(const struct layout *layout, struct contents *in, char *out) {
    uint8_t state;
    contents_peek(in, in->object + LAYOUT_STR_STATE, &state, sizeof state);
    unsigned kind = (state >> LAYOUT_STR_KIND_SHIFT) & LAYOUT_STR_KIND_MASK;
    if (state & LAYOUT_STR_COMPACT)
        in->next =
            in->object + (state & LAYOUT_STR_ASCII ? layout->str_ascii_data : layout->str_data);
    else
        contents_peek(in, in->object + layout->str_data, &in->next, sizeof in->next);
    if (kind != 1 && kind != 2 && kind != 4) in->peeker->failed = true;
    in->left *= kind;

    const char *limit = out + FRAMES_MAX_TEXT - 4;
    for (int byte; out < limit && (byte = contents_byte(in)) >= 0;) {
        uint32_t character = (uint32_t)byte;
        for (unsigned i = 1; i < kind && i < 4; i++)
            character |= (uint32_t)contents_byte(in) << (8 * i);
        out = put_character(out, character);
    }
    *out = '\0';
}

bool frames_describe(const struct layout *layout, struct peeker *peeker, struct read_set *reads,
                     struct frame_position position, struct frame_text *text) {
    uintptr_t code = position.code;
    int64_t index = (intptr_t)position.instruction;
    int32_t first_traceable = 0, first_line;
    if (layout->code_instructions) {
        index = (intptr_t)(position.instruction - code - layout->code_instructions) /
                LAYOUT_INSTRUCTION_SIZE;
        peek_tracked(reads, peeker, code + layout->code_first_traceable, &first_traceable,
                     sizeof first_traceable);
    }
    if (index < first_traceable) return false;

    struct contents in;
    contents_open(&in, peeker, reads, code + layout->code_name);
    read_text(layout, &in, text->function);
    contents_open(&in, peeker, reads, code + layout->code_file);
    read_text(layout, &in, text->file);

    peek_tracked(reads, peeker, code + layout->code_first_line, &first_line, sizeof first_line);
    contents_open(&in, peeker, reads, code + layout->code_line_table);
    in.next = in.object + LAYOUT_BYTES_DATA;
    struct line_table table = {contents_byte, &in, first_line};
    text->line = layout->minor == 10 ? lines_find_3_10(&table, index) : lines_find(&table, index);
    return true;
}

/* What the user typed at a prompt, into a notebook or after -c. */
static const char *const typed[] = {
    "<string>", "<stdin>*", "<console>", "<python-input-*", "<ipython-input-*", NULL,
};

static const char *const installed[] = {
    "<*", /* <frozen runpy>, and PyOpenCL's generated launchers */
    "*/site-packages/*",
    "*/dist-packages/*",
    "*/lib/python3.[0-9][0-9]/*",
    "*/lib64/python3.[0-9][0-9]/*",
    "*/lib/python3[0-9][0-9].zip/*",
    NULL,
};

static bool matches(const char *const *patterns, const char *text) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0) return true;
    return false;
}

enum origin frames_origin(const char *function, const char *file) {
    if (fnmatch("*_in_clprof_region", function, 0) == 0) return ORIGIN_CLPROF;
    return matches(installed, file) && !matches(typed, file) ? ORIGIN_LIBRARY : ORIGIN_USER;
}
