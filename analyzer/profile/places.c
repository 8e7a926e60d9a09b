#include "analyzer/profile/places.h"

#include "analyzer/model/lines.h"
#include "analyzer/model/names.h"

static const char *joined(const char *outer, const char *inner) {
    return outer && inner ? intern_printf("%s > %s", outer, inner) : outer ?: inner;
}

static struct place place_of_frame(const struct frame *frame) {
    return (struct place){frame, frame_text(frame),
                          frame && frame->line ? frame_position(frame) : frame_text(frame)};
}

struct place place_of_line(const struct profile *profile, const struct stack *stack,
                           const char *what) {
    stack = lines_raise(profile->lines, stack);
    const struct frame *user = stack_user_frame(stack), *entry = stack_entry_frame(stack);
    const char *callee = entry && entry->function ? frame_name(entry) : NULL;
    struct place place = place_of_frame(user);
    if (!user || user->function) {
        place.text = joined(place.text, callee);
        return place;
    }
    /* An address says least, so it comes last. */
    const char *known = joined(stack_named_caller(stack), callee ?: what);
    if (known) place.text = intern_printf("%s (%s)", known, place.text);
    if (known) place.brief = intern_printf("%s (%s)", callee ?: known, place.brief);
    return place;
}

struct place place_of_callers(const struct profile *profile, const struct stack *stack) {
    const struct stack *callers = lines_callers(profile->lines, stack);
    struct place place = {0};
    for (uint32_t i = 0; i < callers->depth; i++) {
        struct place inner = place_of_frame(callers->frames[i]);
        place = (struct place){inner.frame, joined(place.text, inner.text),
                               joined(place.brief, inner.brief)};
    }
    return place;
}

struct place place_of_path(const struct profile *profile, const struct stack *stack,
                           const char *what) {
    struct place outer = place_of_callers(profile, stack),
                 line = place_of_line(profile, stack, what);
    if (outer.frame && !line.frame->function)
        return (struct place){outer.frame, intern_printf("%s from %s", line.text, outer.text),
                              intern_printf("%s from %s", line.brief, outer.brief)};
    return (struct place){outer.frame ?: line.frame, joined(outer.text, line.text),
                          joined(outer.brief, line.brief)};
}

const char *caller_text(const struct profile *profile, const struct stack *stack) {
    return joined(place_of_callers(profile, stack).text,
                  stack_text(lines_raise(profile->lines, stack)));
}

const char *allocation_place(const struct profile *profile, const struct stack *stack) {
    bool is_plain = lines_raise(profile->lines, stack) == stack &&
                    lines_callers(profile->lines, stack)->depth < 2;
    const struct frame *user = stack_user_frame(stack);
    return is_plain && user && user->function ? allocation_text(stack)
                                              : place_of_path(profile, stack, NULL).brief;
}

void row_place(const struct profile *profile, struct row *row) {
    const struct buffer *buffer = row->site->buffer;
    row->line = lines_raise(profile->lines, row->site->stack);
    row->callers = lines_callers(profile->lines, row->site->stack);
    if (buffer)
        row->buffer = *buffer->name ? buffer->name : allocation_place(profile, buffer->stack);
}
