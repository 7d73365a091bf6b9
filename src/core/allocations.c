/* The table of live allocations. */
#include "allocations.h"

#include "intervals.h"
#include "process/process.h"
#include "profile/profile.h"
#include "transfer.h"

#include <search.h>
#include <stdlib.h>

typedef struct node {
    interval host; /* A mapping's host array. First, so that an interval leads to its node. */
    uintptr_t start, end;
    allocation value;
} node;

/* Every allocation but the zero-copy mappings. These never overlap. */
static void *tree;

/* Those whose addresses another device has given out since, as happens once other code has reset a GPU. They are kept
 * so that the program can still free them. */
static void *superseded;

/* The host arrays of every device's mappings, by whether the device may write them. A zero-copy mapping that is written
 * overlaps no other zero-copy one. */
static interval *zero_copy[2], *copied[2];

static uint64_t added_count;
static atomic_uint_fast64_t removed_count;

/* Ranges that overlap are equal, so a search for one byte finds what holds it. */
static int by_address(const void *left, const void *right) {
    const node *a = left, *b = right;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

static bool is_written(const allocation *mapping) { return mapping->about.direction & AMBI_OUT; }

/* Null unless it stands for some of the host's bytes. */
static interval **host_tree(const allocation *self) {
    if (self->about.kind != AMBI_MEMORY_MAPPED || !self->about.bytes) return NULL;
    return &(ambi_allocation_is_zero_copy(self) ? zero_copy : copied)[is_written(self)];
}

static node *new_node(const allocation *added) {
    node *self = malloc(sizeof *self);
    if (!self) return NULL;
    const ambi_allocation *about = &added->about;
    size_t extent = about->capacity > about->bytes ? about->capacity : about->bytes;
    self->host = (interval){.start = (uintptr_t)about->host, .end = (uintptr_t)about->host + about->bytes};
    self->start = (uintptr_t)about->pointer;
    self->end = self->start + (extent ? extent : 1);
    self->value = *added;
    return self;
}

static void enlist(node *self, interval **hosts) {
    self->host.serial = self->value.serial = ++added_count;
    if (hosts) ambi_intervals_insert(hosts, &self->host);
}

static void supersede(node *stale) {
    tdelete(stale, &tree, by_address);
    if (host_tree(&stale->value)) ambi_intervals_remove(host_tree(&stale->value), &stale->host);
    atomic_fetch_add(&removed_count, 1);
    node *const *stored = (node *const *)tsearch(stale, &superseded, by_address);
    if (!stored || *stored != stale) free(stale);
}

ambi_status ambi_allocations_add(const allocation *added) {
    node *self = new_node(added);
    if (!self) return ambi_fail_host_memory();

    ambi_lock(LOCK_MEMORY);
    node **stored = (node **)tsearch(self, &tree, by_address);
    for (; stored && (*stored)->value.device != added->device; stored = (node **)tsearch(self, &tree, by_address))
        supersede(*stored);
    const node *holder = stored ? *stored : NULL;
    if (holder == self) enlist(self, host_tree(added));
    ambi_unlock(LOCK_MEMORY);

    if (holder == self) {
        ambi_profile_memory(added, true);
        return AMBI_OK;
    }
    free(self);
    if (!holder) return ambi_fail_host_memory();
    return ambi_fail(AMBI_ERROR_POINTER,
                     "the device gave out %p, which ambi holds already; was it freed without ambi_free?",
                     added->about.pointer);
}

static bool is_mapped(const interval *host, bool written) {
    return ambi_intervals_furthest(zero_copy[written], host->start, host->end) ||
           ambi_intervals_furthest(copied[written], host->start, host->end);
}

bool ambi_allocations_try_zero_copy(allocation mapping) {
    mapping.about.pointer = ambi_writable(mapping.about.host);
    node *self = new_node(&mapping);
    if (!self) return false;

    ambi_lock(LOCK_MEMORY);
    bool conflicts = is_mapped(&self->host, true) || (is_written(&mapping) && is_mapped(&self->host, false));
    if (!conflicts) enlist(self, &zero_copy[is_written(&mapping)]);
    ambi_unlock(LOCK_MEMORY);

    if (conflicts)
        free(self);
    else
        ambi_profile_memory(&mapping, true);
    return !conflicts;
}

allocation ambi_allocations_next_zero_copy(const allocation *mapping, bool written, const allocation *after) {
    uintptr_t start = (uintptr_t)mapping->about.host, after_start = (uintptr_t)after->about.host;
    const interval key = {.start = after_start, .end = after_start + after->about.bytes, .serial = after->serial};
    ambi_lock(LOCK_MEMORY);
    const node *next = (node *)ambi_intervals_next(zero_copy[written], start, start + mapping->about.bytes, &key);
    allocation found = next ? next->value : (allocation){0};
    ambi_unlock(LOCK_MEMORY);
    return found;
}

static node *find_in(void *const *root, uintptr_t pointer) {
    node key;
    key.start = pointer;
    key.end = pointer + 1;
    node **found = key.end ? (node **)tfind(&key, root, by_address) : NULL;
    return found ? *found : NULL;
}

static node *in_tree(uintptr_t pointer) { return find_in(&tree, pointer); }

/* Of the device's zero-copy mappings that hold `pointer`, the oldest of those that reach furthest. */
static node *zero_copy_of(const ambi_device *device, interval *among, uintptr_t pointer) {
    node *found = NULL;
    for (interval *each = NULL; (each = ambi_intervals_next(among, pointer, pointer + 1, each));)
        if (((node *)each)->value.device == device && (!found || each->end >= found->end)) found = (node *)each;
    return found;
}

/* The asker's own comes first: one device's pinned memory may be mapped on another, and an input on several. */
static node *holder_of(uintptr_t pointer, const ambi_device *asker) {
    node *owned = in_tree(pointer);
    if (owned && (!asker || owned->value.device == asker)) return owned;
    for (int written = 0; written < 2; written++) {
        node *any = (node *)ambi_intervals_furthest(zero_copy[written], pointer, pointer + 1);
        if (!any) continue;
        node *own = !asker || any->value.device == asker ? any : zero_copy_of(asker, zero_copy[written], pointer);
        return own ? own : owned ? owned : any;
    }
    return owned;
}

/* A thread's latest finds, good until anything is removed. They spare a launch a lock for each of its pointers. */
enum { RECENT = 8 };
typedef struct recent_finds {
    uint64_t removed;
    unsigned count;
    allocation each[RECENT];
} recent_finds;

allocation ambi_allocations_find(uintptr_t pointer, const ambi_device *asker) {
    static _Thread_local recent_finds own;
    recent_finds *recent = &own;
    uint64_t removed = atomic_load(&removed_count);
    if (recent->removed != removed) {
        recent->removed = removed;
        recent->count = 0;
    }
    for (unsigned r = 0; r < recent->count && r < RECENT; r++) {
        const allocation *each = &recent->each[r];
        if (pointer - (uintptr_t)each->about.pointer < each->about.bytes && each->device == asker) return *each;
    }

    ambi_lock(LOCK_MEMORY);
    const node *holder = holder_of(pointer, asker);
    allocation found = holder ? holder->value : (allocation){0};
    ambi_unlock(LOCK_MEMORY);
    if (found.device && !ambi_allocation_is_zero_copy(&found)) recent->each[recent->count++ % RECENT] = found;
    return found;
}

uintptr_t ambi_allocations_furthest_end(uintptr_t start, uintptr_t end) {
    ambi_lock(LOCK_MEMORY);
    const node *last = in_tree(end - 1);
    uintptr_t furthest = last ? last->end : 0;
    for (int written = 0; written < 2; written++) {
        const interval *mapping = ambi_intervals_furthest(zero_copy[written], start, end);
        if (mapping && mapping->end > furthest) furthest = mapping->end;
    }
    ambi_unlock(LOCK_MEMORY);
    return furthest;
}

/* The zero-copy mappings that start at `start`, the shortest first. `after` is null, or the one before. */
static node *zero_copy_at(uintptr_t start, const node *after) {
    const interval first = {.start = start, .end = start};
    for (int written = 0; written < 2; written++) {
        interval *found = ambi_intervals_next(zero_copy[written], start, start + 1, after ? &after->host : &first);
        if (found) return (node *)found;
    }
    return NULL;
}

bool ambi_allocations_live(uintptr_t start, uint64_t serial) {
    ambi_lock(LOCK_MEMORY);
    const node *found = in_tree(start);
    if (!found || found->value.serial != serial)
        for (found = zero_copy_at(start, NULL); found && found->value.serial != serial;)
            found = zero_copy_at(start, found);
    ambi_unlock(LOCK_MEMORY);
    return found != NULL;
}

uint64_t ambi_allocations_removed(void) { return atomic_load(&removed_count); }

static node *unlink_from(void **root, uintptr_t start, bool mapping) {
    node *found = find_in(root, start);
    if (!found || found->start != start || (found->value.about.kind == AMBI_MEMORY_MAPPED) != mapping) return NULL;
    tdelete(found, root, by_address);
    return found;
}

/* Zero-copy mappings with one start cannot be told apart. The shortest goes first, so that what is still mapped stays
 * covered. So does a superseded allocation. */
static node *unlink_node(uintptr_t start, bool mapping) {
    node *found = unlink_from(&superseded, start, mapping);
    if (found) return found;
    if (mapping) found = zero_copy_at(start, NULL);
    if (!found) found = unlink_from(&tree, start, mapping);
    if (found && host_tree(&found->value)) ambi_intervals_remove(host_tree(&found->value), &found->host);
    return found;
}

static ambi_status explain_absence(const void *pointer, bool mapping) {
    allocation found = ambi_allocations_find((uintptr_t)pointer, NULL);
    if (!found.device)
        return ambi_fail_pointer(pointer,
                                 mapping ? "%p is not from ambi_map, or was unmapped already"
                                         : "%p is not an allocation of ambi's, or was freed already",
                                 pointer);
    if ((found.about.kind == AMBI_MEMORY_MAPPED) != mapping)
        return ambi_fail_pointer(pointer,
                                 mapping ? "%p is not from ambi_map; release it with ambi_free"
                                         : "%p is from ambi_map; release it with ambi_unmap",
                                 pointer);
    return ambi_fail_pointer(pointer, "%p is %zu bytes into an allocation; pass its start", pointer,
                             (size_t)((uintptr_t)pointer - (uintptr_t)found.about.pointer));
}

ambi_status ambi_allocations_take(const void *pointer, bool mapping, allocation *taken) {
    ambi_lock(LOCK_MEMORY);
    node *found = unlink_node((uintptr_t)pointer, mapping);
    if (found) atomic_fetch_add(&removed_count, 1);
    ambi_unlock(LOCK_MEMORY);
    if (!found) return explain_absence(pointer, mapping);
    *taken = found->value;
    free(found);
    ambi_profile_memory(taken, false);
    return AMBI_OK;
}
