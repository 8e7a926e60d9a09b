/* The doctor's document as text, in the parts that are ready one after the other. */
#pragma once

#include "analyzer/base/terminal.h"

#include <jansson.h>

void print_machine(const json_t *document, const struct terminal *terminal);
void print_device(const json_t *row, const struct terminal *terminal);
