/* Replays a run under several scenarios at once. docs/critical-path.md describes the model. */
#pragma once

#include "analyzer/path/columns.h"

void model_run(struct model *model);
