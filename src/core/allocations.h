/* The table of live allocations, and the checks that every pointer argument goes through. */
#ifndef AMBI_CORE_ALLOCATIONS_H
#define AMBI_CORE_ALLOCATIONS_H

#include "stream.h"

typedef struct allocation {
    ambi_allocation about;
    ambi_device *device; /* Null if the lookup found nothing. */
    uint64_t serial;
} allocation;

/* A mapping that is the host's array itself. Unlike other allocations, such mappings may overlap, if none is written.
 */
static inline bool ambi_allocation_is_zero_copy(const allocation *self) {
    return self->about.kind == AMBI_MEMORY_MAPPED && self->about.pointer == self->about.host;
}

/* Whether the host must keep its hands off it. */
static inline bool ambi_memory_is_device_only(ambi_memory_kind kind) {
    return kind == AMBI_MEMORY_DEVICE || kind == AMBI_MEMORY_MAPPED || kind == AMBI_MEMORY_OTHER_DEVICE;
}

ambi_status ambi_allocations_add(const allocation *added);

/* Adds a mapping of at least one byte as a zero-copy one, unless it overlaps a live mapping of any device and either is
 * written. Returns whether it did. */
bool ambi_allocations_try_zero_copy(allocation mapping);

/* The zero-copy mappings that overlap the host array of `mapping` and are written, or else are not, in order of
 * address. `after` is the one before, or all zeros. At the end `device` is null. */
allocation ambi_allocations_next_zero_copy(const allocation *mapping, bool written, const allocation *after);

/* Removes the mapping, or the other kind of allocation, that starts at `pointer`; or says why there is none. */
ambi_status ambi_allocations_take(const void *pointer, bool mapping, allocation *taken);

/* The allocation that `pointer` lies in, whose `device` is null if there is none. `asker`, which may be null, is the
 * device that would use it. */
allocation ambi_allocations_find(uintptr_t pointer, const ambi_device *asker);

/* The furthest end of the zero-copy mappings that overlap [start, end), and of whatever holds its last byte; or 0. */
uintptr_t ambi_allocations_furthest_end(uintptr_t start, uintptr_t end);

bool ambi_allocations_live(uintptr_t start, uint64_t serial);
uint64_t ambi_allocations_removed(void); /* Rises with each removal. */

/* Checks that `bytes` at `pointer`, which a message calls `role`, are device memory and within bounds. The first takes
 * any device's, and gives the owner; the second only the stream's own. Both tell a recording of the use. */
ambi_status ambi_check_any_device(ambi_stream *stream, const void *pointer, size_t bytes, const char *role,
                                  ambi_device **owner);
ambi_status ambi_check_device(ambi_stream *stream, const void *pointer, size_t bytes, const char *role);

/* Likewise for host memory. */
ambi_status ambi_check_host(ambi_stream *stream, const void *pointer, size_t bytes, const char *role);

/* For a result that may go to either side: checks it, and says which. */
ambi_status ambi_check_result(ambi_stream *stream, const void *pointer, size_t bytes, const char *role, bool *on_host);

/* Fails unless `found`, which holds `pointer`, is the stream's device's. */
ambi_status ambi_check_owner(const ambi_stream *stream, const allocation *found, const void *pointer, const char *role);

ambi_status ambi_check_apart(const void *a, size_t a_bytes, const void *b, size_t b_bytes, const char *roles);

#endif
