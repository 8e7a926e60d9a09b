#include "analyzer/export/database.h"

#include "analyzer/base/error.h"
#include "analyzer/base/target.h"

#include <sqlite3.h>

struct database {
    struct target target;
    sqlite3 *handle;
    sqlite3_stmt *inserts[TABLE_COUNT];
    char *fault;
};

static const char *const table_names[TABLE_COUNT] = {
#define X(name, columns) #name,
    SQLITE_TABLES(X)
#undef X
};

/* The file is of no use until it is whole, so it needs no journal. */
static const char start[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                            "PRAGMA user_version = 1; BEGIN;"
#define X(name, columns) "CREATE TABLE " #name " (" columns ");"
    SQLITE_TABLES(X)
#undef X
    ;

static bool check(struct database *database, int status) {
    if (status != SQLITE_OK && status != SQLITE_DONE && !database->fault)
        database->fault = g_strdup(sqlite3_errmsg(database->handle));
    return !database->fault;
}

struct database *database_open(const char *path, GError **error) {
    g_autofree struct database *database = g_new0(struct database, 1);
    struct target *target = &database->target;
    target_open(target, path);
    /* A pipe is not even opened, since that would wait for its reader. */
    bool is_special =
        g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (is_special || !target_start(target) || !target->scratch_path) {
        if (!target->fault) fail(error, "%s: a database must be an ordinary file", path);
        target_close(target, target->fault != 0, error);
        return NULL;
    }
    if (check(database, sqlite3_open_v2(target->scratch_path, &database->handle,
                                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)))
        check(database, sqlite3_exec(database->handle, start, NULL, NULL, NULL));
    return g_steal_pointer(&database);
}

bool database_close(struct database *database, bool keep, GError **error) {
    for (size_t table = 0; table < TABLE_COUNT; table++) sqlite3_finalize(database->inserts[table]);
    if (!database->fault)
        check(database, sqlite3_exec(database->handle, "COMMIT", NULL, NULL, NULL));
    sqlite3_close(database->handle);
    if (keep && database->fault)
        keep = fail(error, "%s: %s", database->target.path, database->fault);
    keep = target_close(&database->target, keep, error);
    g_free(database->fault);
    g_free(database);
    return keep;
}

bool database_failed(const struct database *database) {
    return database->fault != NULL;
}

static bool prepare(struct database *database, enum database_table table, size_t count) {
    g_autoptr(GString) sql = g_string_new("");
    g_string_printf(sql, "INSERT INTO %s VALUES (?", table_names[table]);
    for (size_t i = 1; i < count; i++) g_string_append(sql, ", ?");
    g_string_append_c(sql, ')');
    return check(database, sqlite3_prepare_v2(database->handle, sql->str, -1,
                                              &database->inserts[table], NULL));
}

void database_insert(struct database *database, enum database_table table, const struct cell *cells,
                     size_t count) {
    if (database->fault || (!database->inserts[table] && !prepare(database, table, count))) return;
    sqlite3_stmt *insert = database->inserts[table];
    for (int i = 0; i < (int)count; i++) {
        check(database, cells[i].state == CELL_EXACT
                            ? sqlite3_bind_int64(insert, i + 1, (sqlite3_int64)cells[i].value)
                            : sqlite3_bind_text(insert, i + 1, cells[i].text, -1, SQLITE_STATIC));
    }
    check(database, sqlite3_step(insert));
    sqlite3_reset(insert);
}
