/* clprof-report-mpi. Rank 0 runs the ordinary command, and whenever that would read all traces it
 * hands out a task instead. Every rank does its share, and the results are merged up a binary tree.
 * Merging does not depend on order, so the report has the same bytes as a serial one.
 *
 * An MPI call that fails ends the job, as MPI does by default. */
#include "analyzer/base/error.h"
#include "analyzer/cli/arguments.h"
#include "analyzer/cli/command.h"
#include "analyzer/json/load.h"
#include "analyzer/json/store.h"
#include "analyzer/ranks/passes.h"
#include "analyzer/read/reduce.h"
#include "analyzer/symbols/symbols.h"

#include <locale.h>
#include <mpi.h>
#include <stdlib.h>

enum { PIECE_BYTES = 1 << 30 };            /* a count in MPI is an int */
enum { TASK_STOP = -1, TASK_REDUCE = -2 }; /* the other tasks are an enum pass */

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

/* How one kind of result travels and merges. */
struct transport {
    json_t *(*save)(const void *result);
    void *(*load)(const json_t *saved);
    const struct merger *merger;
};

static json_t *save_profile(const void *result) {
    return profile_save(result);
}

static void *load_profile(const json_t *saved) {
    GError *error = NULL;
    struct profile *profile = profile_load(saved, analyses, &error);
    if (!profile) give_up(error->message);
    return profile;
}

static json_t *save_job_data(const void *result) {
    json_t *entities = json_object();
    struct catalog *catalog = catalog_for_writing(entities, false);
    json_t *saved =
        json_pack("{so so}", "data", job_data_save(result, catalog), "entities", entities);
    catalog_free(catalog);
    return saved;
}

static void *load_job_data(const json_t *saved) {
    struct catalog *catalog = catalog_for_reading(json_object_get(saved, "entities"));
    struct job_data *data = job_data_load(json_object_get(saved, "data"), catalog);
    catalog_free(catalog);
    return data;
}

static const struct transport profiles = {save_profile, load_profile, &profile_merger};
static const struct transport passes = {save_job_data, load_job_data, &job_data_merger};

/* Takes this rank's result, or its error. Rank 0 gets the merged result, or else the error of the
 * lowest rank that has one, which is the one of the first bad file. */
static void *collect(const struct transport *transport, void *result, GError **error) {
    int step = 1;
    for (; step < size && !(rank & step); step *= 2) {
        if (rank + step >= size) continue;
        json_t *message = receive_json(rank + step);
        const json_t *failure = json_object_get(message, "error");
        if (result && failure) {
            g_autofree char *text = bytes_of(failure);
            fail(error, "%s", text);
            g_clear_pointer(&result, transport->merger->free);
        } else if (result) {
            transport->merger->merge(result, transport->load(json_object_get(message, "result")));
        }
        json_decref(message);
    }
    if (rank == 0) return result;
    send_json(result ? json_pack("{so}", "result", transport->save(result))
                     : json_pack("{so}", "error", bytes_json((*error)->message)),
              rank - step);
    g_clear_pointer(&result, transport->merger->free);
    return NULL;
}

static struct options with_own_cores(const struct options *options) {
    struct options own = *options;
    own.jobs = options->jobs ?: cores;
    return own;
}

static struct profile *reduce_share(const GPtrArray *paths, const struct options *options,
                                    GError **error) {
    g_autoptr(GPtrArray) share = g_ptr_array_new();
    struct share bounds = share_of(paths->len, rank, size);
    for (unsigned i = bounds.first; i < bounds.end; i++) g_ptr_array_add(share, paths->pdata[i]);
    struct options own = with_own_cores(options);
    return collect(&profiles, reduce_files(share, &own, error), error);
}

static struct job_data *pass_share(enum pass pass, const struct job_data *known,
                                   const struct options *options, GError **error) {
    struct share bounds = share_of(known->traces->len, rank, size);
    struct options own = with_own_cores(options);
    return collect(&passes, pass_run(pass, known, bounds, &own, error), error);
}

/* A filtered report reads the run without its filters too. */
static void announce(int task, json_t *input, bool filtered) {
    send_json(json_pack("{si so sb}", "task", task, "input", input, "filtered", filtered), -1);
}

static void *lead_pass(unsigned pass, const void *known, const struct options *options,
                       GError **error) {
    announce(pass, save_job_data(known), options_filtered(options));
    return pass_share(pass, known, options, error);
}

static struct profile *lead_reduce(const GPtrArray *paths, const struct options *options,
                                   GError **error) {
    if (paths->len < 2) return reduce_files(paths, options, error);
    json_t *list = json_array();
    for (unsigned i = 0; i < paths->len; i++)
        json_array_append_new(list, bytes_json(paths->pdata[i]));
    announce(TASK_REDUCE, list, options_filtered(options));
    return reduce_share(paths, options, error);
}

/* Errors have gone to rank 0, which prints them. */
static void do_task(int task, const json_t *input, const struct options *options) {
    g_autoptr(GError) error = NULL;
    if (task == TASK_REDUCE) {
        g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
        for (size_t i = 0; i < json_array_size(input); i++)
            g_ptr_array_add(paths, bytes_of(json_array_get(input, i)));
        reduce_share(paths, options, &error);
    } else {
        struct job_data *known = load_job_data(input);
        pass_share(task, known, options, &error);
        job_data_free(known);
    }
}

/* The command line is read only with a task in hand, so that --help and mistakes print once. */
static void serve(char **argv) {
    struct options options = {0};
    setlocale(LC_CTYPE, ""); /* as on rank 0, since arguments are decoded by it */
    for (bool prepared = false;; prepared = true) {
        json_auto_t *message = receive_json(-1);
        int task = (int)json_integer_value(json_object_get(message, "task"));
        if (task == TASK_STOP) break;
        GError *error = NULL;
        if (!prepared &&
            !(options_parse(&options, argv, &error) && symbols_start(&options, &error)))
            give_up(error->message);
        struct options own = options;
        if (!json_is_true(json_object_get(message, "filtered"))) own.filters = (struct filters){0};
        do_task(task, json_object_get(message, "input"), &own);
    }
    options_clear(&options);
}

/* An exit handler, because --help does not return. */
static void finish(void) {
    if (rank == 0) announce(TASK_STOP, json_null(), false);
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
    return report_main(argc, argv, (struct cluster){lead_reduce, lead_pass});
}
