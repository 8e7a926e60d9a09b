/* The platforms and devices that a program would find. */
#pragma once

#include "doctor/steps.h"

/* A device's row, or that of a driver that has failed before it could name any. */
struct listed {
    json_t *row;
    struct patient patient;
};

/* Adds `platforms` and `idle_drivers` to the document, and returns the rows: struct listed. */
GArray *drivers_list(const struct clinic *clinic, json_t *document);
