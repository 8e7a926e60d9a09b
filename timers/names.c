/* Names: one copy of each, and how they are shown in warnings and reports. */
#include "format/hash.h"
#include "timers/parts.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_WARNINGS = 100 };

static struct clprof_name **buckets;
static size_t bucket_count, name_count;

/* The last word overlaps the one before, which spares a copy of varying size. */
uint64_t engine_hash(const char *text, size_t size) {
    uint64_t hash = size, word = 0;
    if (size < sizeof word) {
        for (size_t i = 0; i < size; i++) word = word << 8 | (unsigned char)text[i];
        return hash_word(hash << 56, word);
    }
    for (size_t i = 0; i + sizeof word < size; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        hash = hash_word(hash, word);
    }
    memcpy(&word, text + size - sizeof word, sizeof word);
    return hash_word(hash, word);
}

static void grow(void) {
    size_t count = bucket_count ? 2 * bucket_count : 64;
    struct clprof_name **grown = calloc(count, sizeof(struct clprof_name *));
    if (!grown) return;
    for (size_t i = 0; i < bucket_count; i++) {
        while (buckets[i]) {
            struct clprof_name *name = buckets[i];
            buckets[i] = name->next;
            name->next = grown[name->hash % count];
            grown[name->hash % count] = name;
        }
    }
    free(buckets);
    buckets = grown;
    bucket_count = count;
}

static struct clprof_name *find(const char *text, size_t size, uint64_t hash) {
    struct clprof_name *name = bucket_count ? buckets[hash % bucket_count] : NULL;
    while (name && (name->size != size || memcmp(name->text, text, size) != 0)) name = name->next;
    return name;
}

struct clprof_name *engine_known_name(const char *text, size_t size) {
    return find(text, size, engine_hash(text, size));
}

static struct clprof_name *intern(const char *text, size_t size, uint64_t hash) {
    struct clprof_name *name = find(text, size, hash);
    if (name) return name;
    if (name_count >= bucket_count) grow();
    if (!bucket_count) return NULL;
    struct clprof_name **bucket = &buckets[hash % bucket_count];
    name = calloc(1, sizeof *name + size + 1);
    if (!name) return NULL;
    name->hash = hash;
    name->size = size;
    name->next = *bucket;
    memcpy(name->text, text, size);
    name_count++;
    return *bucket = name;
}

struct clprof_name *engine_intern(const char *text, size_t size) {
    uint64_t hash = engine_hash(text, size);
    engine_lock();
    struct clprof_name *name = intern(text, size, hash);
    engine_unlock();
    return name;
}

bool engine_append(struct text *text, const char *data, size_t size) {
    if (text->size + size >= text->capacity) {
        size_t capacity = 2 * (text->size + size) + 16;
        char *grown = realloc(text->data, capacity);
        if (!grown) return false;
        text->data = grown;
        text->capacity = capacity;
    }
    if (size) memcpy(text->data + text->size, data, size);
    text->size += size;
    return true;
}

struct string engine_full_name(struct timers *timers, struct string bare) {
    struct text *text = &timers->full_name;
    text->size = 0;
    bool built = engine_append(text, timers->process_prefix.data, timers->process_prefix.size) &&
                 engine_append(text, timers->prefix.data, timers->prefix.size) &&
                 engine_append(text, bare.data, bare.size) &&
                 engine_append(text, timers->suffix, strlen(timers->suffix));
    return (struct string){built ? text->data : NULL, text->size};
}

size_t engine_print_name(FILE *stream, const char *text, size_t size) {
    const unsigned char *bytes = (const unsigned char *)text;
    size_t columns = 0;
    for (size_t i = 0; i < size; i++) {
        /* U+0080 to U+009F are control characters too. */
        bool high_control = bytes[i] == 0xc2 && i + 1 < size && (bytes[i + 1] & 0xe0) == 0x80;
        i += high_control;
        if (high_control || bytes[i] < ' ' || bytes[i] == 0x7f) {
            if (stream) fprintf(stream, "\\x%02x", bytes[i]);
            columns += 4;
        } else {
            if (stream) fputc(bytes[i], stream);
            columns += (bytes[i] & 0xc0) != 0x80;
        }
    }
    return columns;
}

/* Returns how many warnings there have been with this one, or 0 if it is not to be shown. */
static int count_warning(struct string subject) {
    static int warnings;
    engine_lock();
    struct clprof_name *name = NULL;
    if (warnings < MAX_WARNINGS)
        name = intern(subject.data, subject.size, engine_hash(subject.data, subject.size));
    int number = name && !name->warned ? ++warnings : 0;
    if (name) name->warned = true;
    engine_unlock();
    return number;
}

void engine_warn(struct string subject, const char *message, const struct string *names) {
    int saved_errno = errno, number = count_warning(subject);
    char *line = NULL;
    size_t size = 0;
    /* Written in one piece, so that the lines of several threads or ranks stay whole. */
    FILE *stream = number ? open_memstream(&line, &size) : NULL;
    if (stream) {
        fputs("clprof: ", stream);
        for (; *message; message++) {
            if (*message != '%') {
                fputc(*message, stream);
            } else if (names) {
                engine_print_name(stream, names->data, names->size);
                names++;
            }
        }
        fputs(number == MAX_WARNINGS ? "; further warnings are not shown\n" : "\n", stream);
        if (fclose(stream) == 0) fwrite(line, 1, size, stderr);
        free(line);
    }
    errno = saved_errno;
}

int engine_out_of_memory(void) {
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&said))
        fputs("clprof: out of memory; the timers' figures are incomplete\n", stderr);
    return -ENOMEM;
}
