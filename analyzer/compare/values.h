/* Figures and names in JSON, as `compare` reads and writes them. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* A profile may come from anywhere: what is absent, negative or of another type gives "" or 0. */
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);
/* The strings or numbers of a list, joined; to g_free(). */
char *joined_at(const json_t *object, const char *key, const char *separator);

/* Past this a value fits no JSON integer. */
#define MAX_VALUE 0x1p63

/* A whole number as a JSON integer, any other as a real; null if it is not finite. */
json_t *value_json(double value);

/* Takes the reference. */
void values_print(json_t *document, FILE *out);
