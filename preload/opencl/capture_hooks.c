#include "preload/opencl/capture_hooks.h"

const struct capture_hooks *_Atomic capture_hooks;
