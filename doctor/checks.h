/* The checks of one device, and its figures. */
#pragma once

#include "doctor/steps.h"

/* Adds to the row's `checks` one that holds if `fault` is NULL. Returns whether it does. */
bool add_check(json_t *row, const char *name, const char *fault, const char *advice);

bool checks_hold(const json_t *row);

/* Fills in a device's row of the self-test's list, and stores its figures for the tracer. */
void examine(const struct clinic *clinic, const struct patient *patient, json_t *row);
