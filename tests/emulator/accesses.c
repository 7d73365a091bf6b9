/* Checks every access that an emulated thread makes to memory. */
#include "emulator.h"

#include <stdint.h>
#include <string.h>

/* A module's entries count together, so beside a GPU's 48 KiB there is room for a second entry's stage. */
enum { MAX_SHARED_BYTES = (48 + 9) << 10, POISON = 0xa5 };

/* What a launch has done with a byte of global memory. */
enum { WRITTEN = 1, LOADED_AS_READ_ONLY = 2 };

/* Who has touched a byte of shared memory since the block's last barrier. It is out of date unless `interval` is the
 * current one. Times count the barriers within warps. */
enum { WARP = 32, NOBODY = -1, SEVERAL = -2 };
typedef struct shared_use {
    uint64_t interval, written_at, read_at;
    int16_t writer, reading_warp;
    uint32_t reading_lanes;
} shared_use;

static const emulator_launch *launch;
static shared_use shared_uses[MAX_SHARED_BYTES];
static uint64_t interval, now;
static uint64_t met_at[EMULATOR_MAX_THREADS]
                      [WARP]; /* When a thread last passed a barrier with each lane of its warp. */

void accesses_begin_launch(const emulator_launch *given) { launch = given; }

void accesses_begin_block(void) {
    memset(launch->entry->shared, POISON, (size_t)(launch->entry->end - launch->entry->shared));
    interval++;
}

void accesses_pass_barrier(void) { interval++; }

void accesses_pass_warp_barrier(unsigned first_thread, unsigned lanes) {
    now++;
    for (unsigned one = lanes; one; one &= one - 1)
        for (unsigned other = lanes; other; other &= other - 1)
            met_at[first_thread + (unsigned)__builtin_ctz(one)][__builtin_ctz(other)] = now;
}

void accesses_end_launch(void) {
    for (emulator_region *each = launch->regions; each < launch->regions + launch->region_count; each++)
        if (each->to) memset(each->uses + each->from, 0, each->to - each->from);
    launch = NULL;
}

/* Whether what thread `other` did at that time comes before what thread `self` does now. */
static bool is_ordered(int self, int other, uint64_t time) {
    return other == self || (other / WARP == self / WARP && met_at[self][other % WARP] > time);
}

/* Forgets the readers that are ordered before this thread, and returns whether any is left. */
static bool others_have_read(shared_use *use, int self) {
    if (use->reading_warp != self / WARP) return use->reading_warp != NOBODY;
    for (uint32_t lanes = use->reading_lanes; lanes; lanes &= lanes - 1)
        if (is_ordered(self, self - self % WARP + __builtin_ctz(lanes), use->read_at))
            use->reading_lanes &= ~(lanes & -lanes);
    return use->reading_lanes != 0;
}

static __attribute__((noinline)) void check_shared(access_kind kind, size_t offset, size_t bytes) {
    if (kind == READ_ONLY) broken_rule("a read-only load reads shared memory");
    if (offset + bytes > MAX_SHARED_BYTES) broken_rule("it has too much shared memory");
    if (kind == ATOMIC) return;
    const emulator_extent index = emulator_here.thread, size = emulator_here.block_size;
    const int16_t self = (int16_t)((index.z * size.y + index.y) * size.x + index.x);
    for (shared_use *use = shared_uses + offset; use < shared_uses + offset + bytes; use++) {
        if (use->interval != interval) *use = (shared_use){interval, 0, 0, NOBODY, NOBODY, 0};
        const bool others_read = others_have_read(use, self);
        if (use->writer != NOBODY && !is_ordered(self, use->writer, use->written_at))
            broken_rule("it touches shared memory that thread %d wrote, with no barrier between", use->writer);
        if (kind == WRITE && others_read)
            broken_rule("it writes shared memory that another thread read, with no barrier between");
        if (kind == WRITE) {
            use->writer = self;
            use->written_at = now;
        } else {
            use->reading_warp = (int16_t)(others_read && use->reading_warp != self / WARP ? SEVERAL : self / WARP);
            use->reading_lanes |= 1U << self % WARP;
            use->read_at = now;
        }
    }
}

/* A GPU's read-only loads go through a cache that writes do not reach, so they may give the value from before. */
static void check_global(access_kind kind, emulator_region *region, size_t offset, size_t bytes) {
    if (kind == READ) return;
    if (!region->to || offset < region->from) region->from = offset;
    if (offset + bytes > region->to) region->to = offset + bytes;
    for (size_t at = offset; at < offset + bytes; at++)
        if ((region->uses[at] |= kind == READ_ONLY ? LOADED_AS_READ_ONLY : WRITTEN) == (WRITTEN | LOADED_AS_READ_ONLY))
            broken_rule("%p is both written and loaded as read-only in one launch", (const void *)(region->start + at));
}

/* The region that is found moves towards the front, since a kernel uses few. */
static emulator_region *region_of(const void *address, size_t bytes) {
    emulator_region *const regions = launch->regions;
    for (size_t r = 0; r < launch->region_count; r++) {
        if (!lies_in(address, bytes, regions[r].start, regions[r].bytes)) continue;
        if (r < 4) return &regions[r];
        const emulator_region found = regions[r];
        memmove(regions + 1, regions, r * sizeof found);
        regions[0] = found;
        return regions;
    }
    return NULL;
}

static bool is_constant(const void *address, size_t bytes) {
    const emulator_entry *entry = launch->entry;
    return lies_in(address, bytes, &emulator_here, sizeof emulator_here) ||
           lies_in(address, bytes, launch->arguments, entry->argument_bytes) ||
           lies_in(address, bytes, entry->start, (size_t)(entry->shared - entry->start));
}

static __attribute__((noinline)) void check_elsewhere(access_kind kind, const void *address, size_t bytes) {
    emulator_region *region = region_of(address, bytes);
    if (region)
        check_global(kind, region, (size_t)((const char *)address - region->start), bytes);
    else if (bytes && !((kind == READ || kind == READ_ONLY) && is_constant(address, bytes)))
        emulator_stop(EMULATOR_ILLEGAL_ADDRESS, "it touches %zu bytes at %p, which are not the GPU's", bytes, address);
}

void check_access(access_kind kind, const void *address, size_t bytes) {
    const emulator_entry *entry = launch->entry;
    if (lies_in(address, bytes, fibre_stack, FIBRE_STACK_BYTES)) {
        if (kind == ATOMIC || kind == READ_ONLY)
            emulator_stop(EMULATOR_ILLEGAL_ADDRESS, "an atomic or a read-only load touches a local variable");
    } else if (lies_in(address, bytes, entry->shared, (size_t)(entry->end - entry->shared))) {
        check_shared(kind, (size_t)((const char *)address - entry->shared), bytes);
    } else {
        check_elsewhere(kind, address, bytes);
    }
}

void check_alignment(const void *address, size_t alignment) {
    if ((uintptr_t)address & (alignment - 1))
        emulator_stop(EMULATOR_MISALIGNED_ADDRESS, "%p is not a multiple of %zu", address, alignment);
}

void emulator_atomic(const void *address, unsigned long bytes) {
    check_alignment(address, bytes);
    check_access(ATOMIC, address, bytes);
}

void emulator_read_only(const void *address, unsigned long bytes) { check_access(READ_ONLY, address, bytes); }
