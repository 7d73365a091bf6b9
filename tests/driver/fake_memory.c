/* The fake driver's memory. Device addresses are reserved pages, so the host faults on them; the bytes lie elsewhere.
 */
#include "fake.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): the driver's addresses are integers. */

typedef enum residence { ON_DEVICE, PINNED, MANAGED } residence;

typedef struct memory {
    object base;
    residence lives;
    char *address, *backing;
    size_t bytes;
} memory;

static memory *memory_at(CUdeviceptr address) {
    for (object *each = objects[MEMORY]; each; each = each->next) {
        memory *found = (memory *)each;
        if (each->alive && address - (uintptr_t)found->address < found->bytes) return found;
    }
    return NULL;
}

char *backing_of(CUdeviceptr address, size_t bytes) {
    const memory *found = memory_at(address);
    if (!found) return (char *)(uintptr_t)address;
    size_t offset = address - (uintptr_t)found->address;
    REQUIRE(bytes <= found->bytes - offset, "an operation must stay within its allocation");
    return found->backing + offset;
}

static char *map(size_t bytes, int access) {
    void *pages = mmap(NULL, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) abort();
    return pages;
}

static CUresult allocate(residence lives, size_t bytes, void *address) {
    REQUIRE(bytes > 0, "an allocation must not be empty");
    gpu *owner = &gpus[current_context()->device];
    if (bytes > GPU_BYTES - (lives == ON_DEVICE ? owner->used_bytes : 0)) return CUDA_ERROR_OUT_OF_MEMORY;
    memory *made = make(MEMORY, sizeof *made);
    made->lives = lives;
    made->bytes = bytes;
    made->backing = map(bytes, PROT_READ | PROT_WRITE);
    made->address = lives == ON_DEVICE ? map(bytes, PROT_NONE) : made->backing;
    if (lives == ON_DEVICE) owner->used_bytes += bytes;
    memcpy(address, (const void *)&made->address, sizeof made->address);
    return CUDA_SUCCESS;
}

/* The driver waits for the device before it frees. */
static void release(CUdeviceptr address, bool pinned) {
    memory *found = memory_at(address);
    REQUIRE(found && (uintptr_t)found->address == address && (found->lives == PINNED) == pinned,
            "only the start of a live allocation can be freed, and by the call for its kind");
    finish_context(found->base.context);
    if (found->lives == ON_DEVICE) {
        gpus[found->base.context->device].used_bytes -= found->bytes;
        munmap(found->address, found->bytes);
    }
    munmap(found->backing, found->bytes);
    destroy(MEMORY, found);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    CALL(A_CONTEXT);
    return allocate(ON_DEVICE, bytes, address);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
    CALL(A_CONTEXT);
    (void)flags;
    return allocate(MANAGED, bytes, address);
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
    CALL(A_CONTEXT);
    REQUIRE(flags & CU_MEMHOSTALLOC_PORTABLE, "pinned memory must serve every GPU");
    return allocate(PINNED, bytes, (void *)address);
}

CUresult cuMemFree(CUdeviceptr address) {
    CALL(RELEASES);
    release(address, false);
    return entered;
}

CUresult cuMemFreeHost(void *address) {
    CALL(RELEASES);
    release((uintptr_t)address, true);
    return entered;
}

CUresult cuMemGetInfo(size_t *unused, size_t *total) {
    CALL(A_CONTEXT);
    *unused = GPU_BYTES - gpus[current_context()->device].used_bytes;
    *total = GPU_BYTES;
    return CUDA_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address) {
    CALL(DRIVER);
    const memory *found = memory_at(address);
    for (unsigned a = 0; a < count; a++) {
        int *value = values[a];
        if (attributes[a] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *value = !found ? 0 : found->lives == PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        else if (attributes[a] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
            *value = found && found->lives == MANAGED;
        else if (attributes[a] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *value = found ? found->base.context->device : CU_DEVICE_INVALID;
        else
            complain("the fake lacks this attribute, so add it");
    }
    return CUDA_SUCCESS;
}

/* NOLINTEND(performance-no-int-to-ptr) */
