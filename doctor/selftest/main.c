/* The only part of the doctor that calls OpenCL, so that a driver can end nothing else:
 *     clprof-selftest ANSWER list|known|measure PLATFORM DEVICE
 * It writes JSON to the file ANSWER, since drivers print on the standard streams. */
#include "analyzer/json/values.h"
#include "doctor/selftest/tasks.h"
#include "format/calibration.h"
#include "format/codec.h"

#include <sys/resource.h>

enum { MAX_LISTED = 64, TEXT_SIZE = TRACE_MAX_STRING };

static cl_platform_id platforms[MAX_LISTED];
static cl_device_id devices[MAX_LISTED];

/* An error means that there are none. */
static cl_uint find_platforms(void) {
    cl_uint count = 0;
    return clGetPlatformIDs(MAX_LISTED, platforms, &count) ? 0 : MIN(count, MAX_LISTED);
}

static cl_uint find_devices(cl_platform_id platform) {
    cl_uint count = 0;
    return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &count)
               ? 0
               : MIN(count, MAX_LISTED);
}

#define TEXT_OF(function, object, name)                                                            \
    ({                                                                                             \
        char text[TEXT_SIZE] = "";                                                                 \
        function(object, name, sizeof text - 1, text, NULL);                                       \
        intern(text, strlen(text));                                                                \
    })

static json_t *device_json(cl_device_id id, const char *platform) {
    const char *name = TEXT_OF(clGetDeviceInfo, id, CL_DEVICE_NAME);
    const char *driver = TEXT_OF(clGetDeviceInfo, id, CL_DRIVER_VERSION);
    struct device device = {0};
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof device.type, &device.type, NULL);
    json_t *object = json_object();
    set_text(object, "name", name);
    set_text(object, "type", device_type_name(&device));
    set_text(object, "platform", platform);
    set_text(object, "driver", driver);
    set_text(object, "version", TEXT_OF(clGetDeviceInfo, id, CL_DEVICE_VERSION));
    set_number(object, "key",
               calibration_key(&(struct device_record){.name = string_of(name),
                                                       .driver = string_of(driver),
                                                       .platform = string_of(platform)}));
    return object;
}

static json_t *list(void) {
    json_t *rows = json_array();
    for (cl_uint p = 0, count = find_platforms(); p < count; p++) {
        const char *name = TEXT_OF(clGetPlatformInfo, platforms[p], CL_PLATFORM_NAME);
        json_t *row = add_row(rows), *own = json_array();
        set_text(row, "name", name);
        set_text(row, "version", TEXT_OF(clGetPlatformInfo, platforms[p], CL_PLATFORM_VERSION));
        for (cl_uint d = 0, found = find_devices(platforms[p]); d < found; d++)
            json_array_append_new(own, device_json(devices[d], name));
        json_object_set_new(row, "devices", own);
    }
    return rows;
}

static struct bench open_bench(size_t platform, size_t device) {
    bool exists = platform < find_platforms() && device < find_devices(platforms[platform]);
    require(exists ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "looking for the device again");
    return (struct bench){devices[device],
                          MAKE(clCreateContext, NULL, 1, &devices[device], NULL, NULL)};
}

static json_t *measure(const struct bench *bench) {
    json_t *figures = json_pack("{s{}}", "by_stamps");
    measure_long_kernel(bench, figures); /* first, since it also wakes the device */
    measure_launches(bench, figures);
    measure_transfers(bench, figures);
    return figures;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("clprof-selftest: this is for clprof --doctor to run\n", stderr);
        return 2;
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    struct bench bench = {0};
    bool lists = strcmp(argv[2], "list") == 0;
    if (!lists) bench = open_bench(strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10));
    json_t *answer = lists                           ? list()
                     : strcmp(argv[2], "known") == 0 ? run_known(&bench)
                                                     : measure(&bench);
    return json_dump_file(answer, argv[1], 0) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
