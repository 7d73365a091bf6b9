/* A device's name, and its properties in words. Whole numbers keep the text the same in every locale. */
#include "device.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 4))) static void add_line(ambi_device *device, const char *label, const char *format,
                                                           ...) {
    char value[256];
    va_list values;
    va_start(values, format);
    vsnprintf(value, sizeof value, format, values);
    va_end(values);
    size_t used = strlen(device->description);
    if (*value) snprintf(device->description + used, sizeof device->description - used, "  %-20s%s\n", label, value);
}

static void describe_gpu(ambi_device *device) {
    const ambi_properties *p = &device->properties;
    add_line(device, "UUID", "%s", p->uuid);
    add_line(device, "PCI id", "%s", p->pci_id);
    add_line(device, "compute capability", "%d.%d", p->capability_major, p->capability_minor);
    add_line(device, "SMs", "%d, of %d cores each", p->processors, p->cores_per_processor);
    add_line(device, "clock", "%d MHz", p->clock_khz / 1000);
    add_line(device, "warp size", "%d", p->warp_size);
    add_line(device, "block limit", "%d threads, %d x %d x %d", p->max_block_threads, p->max_block[0], p->max_block[1],
             p->max_block[2]);
    add_line(device, "grid limit", "%d x %d x %d", p->max_grid[0], p->max_grid[1], p->max_grid[2]);
    add_line(device, "registers", "%d a block", p->registers_per_block);
    add_line(device, "shared memory", "%zu KiB a block", p->shared_memory_per_block >> 10);
    add_line(device, "constant memory", "%zu KiB", p->constant_memory >> 10);
}

void ambi_device_describe(ambi_device *device) {
    const ambi_properties *p = &device->properties;
    snprintf(device->name, sizeof device->name, "%s:%d", p->backend, p->ordinal);

    char size[64];
    if (p->is_gpu)
        snprintf(size, sizeof size, "sm_%d%d, %d SMs", p->capability_major, p->capability_minor, p->processors);
    else
        snprintf(size, sizeof size, "%d thread%s", p->processors, p->processors == 1 ? "" : "s");
    snprintf(device->summary, sizeof device->summary, "%s:%d (%.200s, %s, %zu MiB)", p->backend, p->ordinal, p->model,
             size, p->total_memory >> 20);

    snprintf(device->description, sizeof device->description, "%s:%d: %s\n", p->backend, p->ordinal, p->model);
    if (p->is_gpu)
        describe_gpu(device);
    else
        add_line(device, "threads", "%d", p->processors);
    add_line(device, "memory", "%zu MiB%s", p->total_memory >> 20, p->is_integrated ? ", shared with the host" : "");
}
