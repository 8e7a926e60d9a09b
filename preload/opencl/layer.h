/* The tracer as an OpenCL layer, for programs that look up libOpenCL's functions themselves. */
#pragma once

/* Adds this library to OPENCL_LAYERS. Every process must, because ocl-icd splits the variable in
 * place, so a child inherits only its first entry. */
void layer_add_to_environment(void);
