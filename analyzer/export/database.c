#include "analyzer/export/database.h"

#include "analyzer/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct database {
    const char *path;
    char *scratch_path;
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
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        fail(error, "%s: a database must be an ordinary file", path);
        return NULL;
    }
    /* Absolute, or SQLite would take a name that starts with "file:" for a URI. */
    g_autofree char *folder = g_path_is_absolute(path) ? g_strdup("") : g_get_current_dir();
    g_autofree char *scratch_path = g_strconcat(folder, "/", path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(scratch_path, O_RDWR, 0666);
    if (fd < 0) {
        fail(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    close(fd);

    struct database *database = g_new0(struct database, 1);
    database->path = path;
    database->scratch_path = g_steal_pointer(&scratch_path);
    if (check(database, sqlite3_open_v2(database->scratch_path, &database->handle,
                                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)))
        check(database, sqlite3_exec(database->handle, start, NULL, NULL, NULL));
    return database;
}

bool database_close(struct database *database, bool keep, GError **error) {
    for (size_t table = 0; table < TABLE_COUNT; table++) sqlite3_finalize(database->inserts[table]);
    if (!database->fault)
        check(database, sqlite3_exec(database->handle, "COMMIT", NULL, NULL, NULL));
    sqlite3_close(database->handle);
    if (keep && database->fault)
        keep = fail(error, "%s: %s", database->path, database->fault);
    else if (keep && rename(database->scratch_path, database->path) != 0)
        keep = fail(error, "%s: %s", database->path, g_strerror(errno));
    if (!keep) unlink(database->scratch_path);
    g_free(database->scratch_path);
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
