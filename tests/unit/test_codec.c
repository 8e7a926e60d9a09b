/* Seeded properties of the trace's bytes: what is encoded decodes to the same, and damage shows. */
#include "format/chunk.h"
#include "format/schema.h"
#include "tests/support/suite.h"

#include <errno.h>
#include <glib.h>

enum { SEED = 20240611, ROUNDS = 200 };

static GRand *random_source;
static uint8_t noise[TRACE_MAX_LIST];

static void seed(void) {
    g_clear_pointer(&random_source, g_rand_free);
    random_source = g_rand_new_with_seed(SEED);
    for (size_t i = 0; i < sizeof noise; i++) noise[i] = (uint8_t)g_rand_int(random_source);
}

static uint32_t below(size_t limit) {
    return g_rand_int(random_source) % limit;
}

/* Of every length, with the edges of each length favoured. */
static uint64_t any_number(void) {
    uint64_t bits = (uint64_t)g_rand_int(random_source) << 32 | g_rand_int(random_source);
    return below(4) ? bits >> below(64) : (UINT64_C(1) << below(64)) - below(3);
}

static struct command_record any_command(void) {
    struct command_record command = {.site = any_number(),
                                     .thread = below(2) ? 1 : any_number(),
                                     .queue = below(2) ? 1 : any_number(),
                                     .state = below(COMMAND_REFUSED + 1),
                                     .enter_ns = any_number(),
                                     .return_ns = any_number(),
                                     .bytes = below(2) ? 0 : any_number()};
    static uint64_t number;
    command.number = number = below(2) ? number + 1 : any_number();
    if (command.state >= COMMAND_FAILED) command.error = (int32_t)any_number();
    if (command.state <= COMMAND_SAMPLED)
        command.stamps = (struct stamps){any_number(), any_number(), any_number(), any_number()};
    return command;
}

/* Mostly one of a few values, so that fields repeat as they do in the short forms. */
static uint64_t usual_number(void) {
    return below(4) ? below(3) : any_number();
}

static struct record any_call_or_message(void) {
    static struct call_record call;
    if (below(2)) {
        call = (struct call_record){usual_number(), usual_number(), !below(8),     !below(8),
                                    any_number(),   any_number(),   usual_number()};
        return (struct record){RECORD_CALL, .call = call};
    }
    struct message_record message = {.kind = usual_number(),
                                     .communicator = usual_number(),
                                     .peer = usual_number(),
                                     .number = usual_number(),
                                     .bytes = usual_number(),
                                     .thread = below(8) ? call.thread : usual_number(),
                                     .done_thread = below(8) ? call.thread : usual_number(),
                                     .posted_ns = below(2) ? call.enter_ns : any_number(),
                                     .done_ns = below(8) ? call.enter_ns : 0,
                                     .skipped = !below(8)};
    return (struct record){RECORD_MESSAGE, .message = message};
}

static struct record any_record(void) {
    static const enum record_kind kinds[] = {
#define X(kind, number, member) RECORD_##kind,
        RECORD_KINDS(X)
#undef X
    };
    if (below(2)) return any_call_or_message();
    if (below(2)) return (struct record){RECORD_COMMAND, .command = any_command()};
    struct record record = {.kind = kinds[below(G_N_ELEMENTS(kinds))]};
    for (const struct field *field = schema_fields(record.kind); field->type; field++) {
        void *at = (char *)&record + field->offset;
        size_t size = below(50) ? below(200) : below(TRACE_MAX_STRING + 1);
        const uint8_t *bytes = noise + below(sizeof noise - size);
        if (field->type == FIELD_STRING)
            *(struct string *)at = (struct string){(const char *)bytes, size};
        else if (field->type == FIELD_LIST)
            *(struct list *)at = (struct list){bytes, size};
        else if (field->type == FIELD_U32 || field->type == FIELD_I32)
            *(uint32_t *)at = any_number();
        else
            *(uint64_t *)at = any_number();
    }
    return record;
}

static bool same_command(const struct command_record *a, const struct command_record *b) {
    return a->site == b->site && a->thread == b->thread && a->queue == b->queue &&
           a->state == b->state && a->error == b->error && a->enter_ns == b->enter_ns &&
           a->return_ns == b->return_ns && a->bytes == b->bytes && a->number == b->number &&
           memcmp(&a->stamps, &b->stamps, sizeof a->stamps) == 0;
}

static bool same_field(const struct field *field, const void *a, const void *b) {
    if (field->type == FIELD_U32 || field->type == FIELD_I32) return memcmp(a, b, 4) == 0;
    if (field->type != FIELD_STRING && field->type != FIELD_LIST) return memcmp(a, b, 8) == 0;
    struct list left, right; /* a string has the same members */
    memcpy(&left, a, sizeof left);
    memcpy(&right, b, sizeof right);
    return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
}

static bool same_record(const struct record *a, const struct record *b) {
    if (a->kind != b->kind) return false;
    if (a->kind == RECORD_COMMAND) return same_command(&a->command, &b->command);
    for (const struct field *field = schema_fields(a->kind); field->type; field++)
        if (!same_field(field, (const char *)a + field->offset, (const char *)b + field->offset))
            return false;
    return true;
}

static GArray *fill(struct chunk *chunk, guint most) {
    GArray *records = g_array_new(FALSE, FALSE, sizeof(struct record));
    chunk_reset(chunk);
    for (struct record record = any_record(); records->len < most && chunk_add(chunk, &record);
         record = any_record())
        g_array_append_val(records, record);
    chunk_seal(chunk, CHUNK_EVENTS, 7);
    return records;
}

/* How many records come out, all of which must be the ones that went in. */
static guint decode(struct cursor in, const GArray *records, int *status) {
    struct codec_state state = {0};
    struct record record;
    guint count = 0;
    for (; (*status = record_decode(&in, &state, &record)) > 0; count++)
        if (count >= records->len ||
            !same_record(&record, &g_array_index(records, struct record, count)))
            ck_abort_msg("record %u, of kind %d, differs", count, record.kind);
    return count;
}

static struct chunk chunk;

START_TEST(full_chunks_decode_to_what_was_encoded) {
    seed();
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GArray) records = fill(&chunk, G_MAXUINT);
        struct chunk_view view;
        int status;
        ck_assert_int_eq(chunk_open(chunk.bytes, chunk.size, &view), 0);
        ck_assert(view.kind == CHUNK_EVENTS && view.sequence == 7 && view.size == chunk.size);
        ck_assert_uint_eq(decode(view.records, records, &status), records->len);
        ck_assert_int_eq(status, 0);
    }
}

START_TEST(no_record_is_longer_than_its_stated_size) {
    seed();
    struct codec_state state = {0};
    for (int round = 0; round < 50 * ROUNDS; round++) {
        struct record record = any_record();
        size_t size = record_encode(chunk.bytes, &state, &record) - chunk.bytes;
        ck_assert_uint_le(size, record_max_size(&record));
    }
}

START_TEST(cut_bytes_give_only_whole_records) {
    seed();
    g_autoptr(GArray) records = fill(&chunk, 40);
    struct chunk_view view;
    for (size_t size = 0; size < chunk.size - CHUNK_HEADER_SIZE; size++) {
        g_autofree void *copy = g_memdup2(chunk.bytes + CHUNK_HEADER_SIZE, size);
        int status;
        ck_assert_uint_lt(decode(cursor_over(copy, size), records, &status), records->len);
        ck_assert_int_eq(chunk_open(chunk.bytes, size, &view), -ENODATA);
    }
}

START_TEST(any_flipped_bit_is_noticed) {
    seed();
    g_array_unref(fill(&chunk, 10));
    struct chunk_view view;
    for (size_t bit = 0; bit < 8 * chunk.size; bit++) {
        chunk.bytes[bit / 8] ^= 1 << bit % 8;
        ck_assert_int_lt(chunk_open(chunk.bytes, chunk.size, &view), 0);
        chunk.bytes[bit / 8] ^= 1 << bit % 8;
    }
}

START_TEST(unknown_kinds_and_fields_are_skipped_and_missing_fields_are_zero) {
    const uint8_t bytes[] = {120, 2, 9, 9, RECORD_QUEUE, 5, 1, 2, 1, 77, 78, RECORD_QUEUE, 1, 4};
    struct cursor in = cursor_over(bytes, sizeof bytes);
    struct codec_state state = {0};
    struct record record;
    ck_assert_int_eq(record_decode(&in, &state, &record), 1);
    ck_assert(record.queue.id == 1 && record.queue.device == 2 && record.queue.out_of_order);
    ck_assert_int_eq(record_decode(&in, &state, &record), 1);
    ck_assert(record.queue.id == 4 && !record.queue.device && !record.queue.out_of_order);
    ck_assert_int_eq(record_decode(&in, &state, &record), 0);
}

START_TEST(the_short_forms_keep_their_bytes) {
    const uint8_t bytes[] = {0xbd, 2,    100, 7,  64, 0x9e, 0, 3, 10,
                             18,   0xc5, 9,   40, 5,  0xb7, 1, 0, 20};
    const struct record records[] = {
        {RECORD_CALL, .call = {1, 2, .enter_ns = 50, .duration_ns = 7, .value = 64}},
        {RECORD_MESSAGE, .message = {MESSAGE_SEND, 3, 5, 9, 64, 2, 2, 50, 50}},
        {RECORD_CALL, .call = {9, 2, .enter_ns = 70, .duration_ns = 5, .value = 64}},
        {RECORD_MESSAGE, .message = {MESSAGE_RECEIVE, 3, 4, 9, 0, 2, 2, 60, 70}}};
    chunk_reset(&chunk);
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) ck_assert(chunk_add(&chunk, &records[i]));
    ck_assert_uint_eq(chunk.size - CHUNK_HEADER_SIZE, sizeof bytes);
    ck_assert_mem_eq(chunk.bytes + CHUNK_HEADER_SIZE, bytes, sizeof bytes);
}

static size_t size_of_commands(uint64_t first_number, uint64_t step) {
    chunk_reset(&chunk);
    for (uint64_t i = 0; i < 100; i++)
        ck_assert(chunk_add(
            &chunk, &(struct record){RECORD_COMMAND, .command.number = first_number + i * step}));
    return chunk.size;
}

START_TEST(only_the_first_of_consecutive_numbers_takes_a_byte) {
    ck_assert_uint_eq(size_of_commands(1, 1), size_of_commands(0, 0) + 1);
}

START_TEST(commands_that_no_tracer_writes_are_refused) {
    enum { MORE = 0x80, CONTEXT = 0x10, SIZE = 100 };
    const uint8_t cases[][SIZE] = {
        {RECORD_COMMAND, MORE, MORE, MORE, MORE, 0x10},           /* site 2^32 */
        {RECORD_COMMAND | CONTEXT, MORE, MORE, MORE, MORE, 0x10}, /* thread 2^32 */
        {RECORD_COMMAND, 1, MORE, MORE, MORE, MORE, MORE, MORE, MORE, MORE, MORE, MORE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct cursor in = cursor_over(cases[i], SIZE);
        struct record record;
        ck_assert_int_eq(record_decode(&in, &(struct codec_state){0}, &record), -EBADMSG);
    }
}

SUITE_MAIN("codec", full_chunks_decode_to_what_was_encoded,
           no_record_is_longer_than_its_stated_size, cut_bytes_give_only_whole_records,
           any_flipped_bit_is_noticed, only_the_first_of_consecutive_numbers_takes_a_byte,
           commands_that_no_tracer_writes_are_refused, the_short_forms_keep_their_bytes,
           unknown_kinds_and_fields_are_skipped_and_missing_fields_are_zero)
