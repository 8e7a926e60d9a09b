/* What the self-test can do on a device. */
#pragma once

#include "doctor/selftest/bench.h"

/* Runs the program of known.h. Returns all that it could observe. */
json_t *run_known(const struct bench *bench);

/* These add to `figures` those of struct calibration, `resolution_ns` and `long_kernel`. What
 * rests on the device's clock goes into its member `by_stamps`. */
void measure_launches(const struct bench *bench, json_t *figures);
void measure_transfers(const struct bench *bench, json_t *figures);
void measure_long_kernel(const struct bench *bench, json_t *figures);
