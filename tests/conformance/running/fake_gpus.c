/* As much of NVIDIA's management library as Ray needs to find FAKE_GPUS devices. */

#include <stdio.h>
#include <stdlib.h>

enum { SUCCESS = 0 };

int nvmlInitWithFlags(unsigned flags) { return SUCCESS; }

int nvmlShutdown(void) { return SUCCESS; }

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = atoi(getenv("FAKE_GPUS") ?: "0");
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device) {
    static char handle;
    *device = &handle;
    return SUCCESS;
}

int nvmlDeviceGetName(void *device, char *name, unsigned length) {
    snprintf(name, length, "NVIDIA L4");
    return SUCCESS;
}
