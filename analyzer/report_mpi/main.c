/* clprof-report-mpi. Rank 0 runs the ordinary command, and whenever that would read all traces it
 * hands out a task instead. Every rank does its share, and the results are merged up a binary tree.
 * Merging does not depend on order, so the report has the same bytes as a serial one. The ranks'
 * steps travel with the results, and rank 0 matches them.
 *
 * An MPI call that fails ends the job, as MPI does by default. */
#include "analyzer/base/error.h"
#include "analyzer/cli/arguments.h"
#include "analyzer/cli/command.h"
#include "analyzer/graph/spool.h"
#include "analyzer/json/load.h"
#include "analyzer/json/store.h"
#include "analyzer/read/reduce.h"
#include "analyzer/symbols/symbols.h"

#include <locale.h>
#include <mpi.h>
#include <stdlib.h>

enum { PIECE_BYTES = 1 << 30 }; /* a count in MPI is an int */

static int rank, size;
static unsigned cores; /* this rank's part of its node's */

/* Moves a message to or from one rank; with `peer` negative, from rank 0 to all. */
static void move(void *bytes, size_t count, int peer, bool sending) {
    for (char *at = bytes; count;) {
        int piece = (int)MIN(count, PIECE_BYTES);
        if (peer < 0)
            MPI_Bcast(at, piece, MPI_BYTE, 0, MPI_COMM_WORLD);
        else if (sending)
            MPI_Send(at, piece, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(at, piece, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        at += piece;
        count -= piece;
    }
}

static G_NORETURN void give_up(const char *message) {
    g_printerr("clprof-report-mpi: rank %d: %s\n", rank, message);
    MPI_Abort(MPI_COMM_WORLD, STATUS_UNUSABLE);
    _Exit(STATUS_UNUSABLE);
}

/* Takes the reference. */
static void send_json(json_t *message, int peer) {
    char *text = json_dumps(message, JSON_COMPACT);
    if (!text) give_up("out of memory");
    json_decref(message);
    size_t length = strlen(text);
    move(&length, sizeof length, peer, true);
    move(text, length, peer, true);
    free(text);
}

static json_t *receive_json(int peer) {
    size_t length = 0;
    move(&length, sizeof length, peer, false);
    g_autofree char *text = g_malloc(length);
    move(text, length, peer, false);
    json_error_t error;
    json_t *message = json_loadb(text, length, JSON_ALLOW_NUL, &error);
    if (!message) give_up(error.text);
    return message;
}

/* Paths, and messages that hold them, need not be UTF-8. */
static json_t *bytes_json(const char *bytes) {
    g_autofree char *text = g_uri_escape_string(bytes, "/", false);
    return json_string(text);
}

static char *bytes_of(const json_t *text) {
    return g_uri_unescape_string(json_string_value(text), NULL);
}

static struct profile *load_profile(const json_t *saved) {
    GError *error = NULL;
    struct profile *profile = profile_load(saved, analyses, &error);
    if (!profile) give_up(error->message);
    return profile;
}

/* Takes this rank's result, or its error. Rank 0 gets the merged result, or else the error of the
 * lowest rank that has one, which is the one of the first bad file. */
static struct profile *collect(struct profile *result, GError **error) {
    int step = 1;
    for (; step < size && !(rank & step); step *= 2) {
        if (rank + step >= size) continue;
        json_auto_t *message = receive_json(rank + step);
        spool_move_file(false, move, rank + step);
        const json_t *failure = json_object_get(message, "error");
        if (result && failure) {
            g_autofree char *text = bytes_of(failure);
            fail(error, "%s", text);
            g_clear_pointer(&result, profile_free);
        } else if (result) {
            profile_merge(result, load_profile(json_object_get(message, "result")));
        }
    }
    if (rank == 0) return result;
    send_json(result ? json_pack("{so}", "result", profile_save(result))
                     : json_pack("{so}", "error", bytes_json((*error)->message)),
              rank - step);
    spool_move_file(true, move, rank - step);
    profile_free(result);
    return NULL;
}

static struct profile *reduce_share(const json_t *paths, const struct options *options,
                                    GError **error) {
    g_autoptr(GPtrArray) share = g_ptr_array_new_with_free_func(g_free);
    size_t count = json_array_size(paths);
    for (size_t i = count * rank / size; i < count * (rank + 1) / size; i++)
        g_ptr_array_add(share, bytes_of(json_array_get(paths, i)));
    struct options own = *options;
    own.jobs = options->jobs ?: cores;
    return collect(reduce_files(share, &own, error), error);
}

/* A filtered report reads the run without its filters too. */
static struct profile *lead(const GPtrArray *paths, const struct options *options, GError **error) {
    if (paths->len < 2) return reduce_files(paths, options, error);
    json_auto_t *list = json_array();
    for (unsigned i = 0; i < paths->len; i++)
        json_array_append_new(list, bytes_json(paths->pdata[i]));
    send_json(json_pack("{sO sb}", "paths", list, "filtered", options_filtered(options)), -1);
    return reduce_share(list, options, error);
}

/* The command line is read only with a task in hand, so that --help and mistakes print once. */
static void serve(char **argv) {
    struct options options = {0};
    setlocale(LC_CTYPE, ""); /* as on rank 0, since arguments are decoded by it */
    for (bool prepared = false;; prepared = true) {
        json_auto_t *message = receive_json(-1);
        const json_t *paths = json_object_get(message, "paths");
        if (!paths) break;
        g_autoptr(GError) error = NULL; /* one from reading goes to rank 0, which prints it */
        if (!prepared &&
            !(options_parse(&options, argv, &error) && symbols_start(&options, &error)))
            give_up(error->message);
        struct options own = options;
        if (!json_is_true(json_object_get(message, "filtered"))) own.filters = (struct filters){0};
        reduce_share(paths, &own, &error);
    }
    options_clear(&options);
}

/* An exit handler, because --help does not return. */
static void finish(void) {
    if (rank == 0) send_json(json_object(), -1);
    MPI_Finalize();
}

static unsigned own_cores(void) {
    MPI_Comm node;
    int neighbours = 1;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    return CLAMP(g_get_num_processors() / neighbours, 1, core_count());
}

int main(int argc, char **argv) {
    int level;
    setenv("NO_COLOR", "1", true); /* Open MPI gives a rank a terminal, wherever its output goes */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    cores = own_cores();
    atexit(finish);
    if (rank != 0) {
        serve(argv);
        return STATUS_DONE;
    }
    return report_main(argc, argv, (struct cluster){lead});
}
