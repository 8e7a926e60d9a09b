/* Fills the tables of sqlite_schema.h. The first failure is kept, and later calls do nothing. */
#pragma once

#include "analyzer/export/sqlite_schema.h"
#include "analyzer/table/table.h"

#include <stdint.h>

enum database_table {
#define X(name, columns) TABLE_##name,
    SQLITE_TABLES(X)
#undef X
        TABLE_COUNT
};

struct database;

/* A failure leaves what was at `path`. */
struct database *database_open(const char *path, GError **error);

/* Frees the database, and with `keep` puts its file in place. False if it did not. */
bool database_close(struct database *database, bool keep, GError **error);

bool database_failed(const struct database *database);

/* Adds a row, given the cells of all columns. One with no text or no state is NULL, and a number is
 * stored as a signed one. */
void database_insert(struct database *database, enum database_table table, const struct cell *cells,
                     size_t count);
#define INSERT(database, table, ...) database_insert(database, TABLE_##table, CELLS(__VA_ARGS__))
