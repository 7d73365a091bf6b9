/* Host pointers in kernels. A kernel may carry one that it never follows, so each is swapped for a pointer to closed
 * pages, and only a fault there counts. */
#include "launch.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRAP_BYTES = 16 << 20, TRAPS = 16, MOST_SWAPS = 1024, MOST_SEARCHED = 64 << 20, MOST_REGIONS = 1024 };

static unsigned char *traps;
static struct {
    const unsigned char *pointer;
    const char *name;
} trapped[TRAPS];
static size_t trap_count;

static struct swap { unsigned char *at, *pointer, *trap; } swaps[MOST_SWAPS];
static size_t swap_count;

/* The host's writable memory. A stored pointer to the rest may be a kernel's own, to a function or a table. */
static struct region { uint64_t start, end; } regions[MOST_REGIONS];
static size_t region_count;

void ambi_strict_clear_traps(void) { trap_count = swap_count = region_count = 0; }

unsigned char *ambi_strict_trap_for(const unsigned char *pointer, const char *name) {
    if (!traps) {
        void *made = mmap(NULL, (size_t)TRAPS * TRAP_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (made == MAP_FAILED) return NULL;
        traps = made;
    }
    size_t t = 0;
    while (t < trap_count && t < TRAPS - 1 && trapped[t].pointer != pointer) t++;
    if (t == trap_count) {
        trapped[trap_count++].pointer = pointer;
        trapped[t].name = name;
    }
    return traps + t * TRAP_BYTES + TRAP_BYTES / 16 + (uintptr_t)pointer % AMBI_ALIGNMENT;
}

static size_t trap_at(const unsigned char *at) { return ((uintptr_t)at - (uintptr_t)traps) / TRAP_BYTES; }

static _Noreturn void stop_at_stored(size_t trap) {
    const struct swap *s = swaps;
    while (trap_at(s->trap) != trap) s++;
    const block *b = ambi_strict_find(s->at);
    ambi_strict_report("host pointer for device memory",
                       "a kernel follows a pointer to the host's memory (%p) that is stored at offset %td",
                       (void *)s->pointer, s->at - b->data.start);
    ambi_strict_stop(b, "uploading a struct does not upload what its members point to");
}

/* A large index leads out of its trap. */
void ambi_strict_check_traps(const unsigned char *at) {
    if (!trap_count || (uintptr_t)at < TRAP_BYTES) return;
    size_t t = trap_at(at) < trap_count ? trap_at(at) : trap_count - 1;
    ambi_strict_report("host pointer for device memory", "a kernel uses %s (%p), which points to the host's memory",
                       trapped[t].name, (const void *)trapped[t].pointer);
    ambi_strict_stop(NULL, "give it memory from ambi_alloc, ambi_clone or ambi_map");
}

static void read_regions(void) {
    regions[region_count++] = (struct region){0, 0};
    FILE *file = fopen("/proc/self/maps", "re");
    if (!file) return;
    char *line = NULL, *rest = NULL;
    for (size_t size = 0; region_count < MOST_REGIONS && getline(&line, &size, file) > 0;) {
        uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (strncmp(rest, " rw", 3) == 0) regions[region_count++] = (struct region){start, end};
    }
    free(line);
    fclose(file);
}

/* Smaller numbers are too likely to be counts or indices. */
static bool points_to_host(const unsigned char *pointer) {
    uint64_t address = (uintptr_t)pointer;
    if (address >> 32 == 0 || address >> 48 != 0 || ambi_strict_find(pointer)) return false;
    if (!region_count) read_regions();
    for (const struct region *each = regions; each < regions + region_count; each++)
        if (each->start <= address && address < each->end) return true;
    return false;
}

static void list_swaps(const use *u) {
    const unsigned char *words = u->before ? u->before : u->where.start;
    size_t bytes = size_of(u->where) < MOST_SEARCHED ? size_of(u->where) : MOST_SEARCHED;
    for (size_t at = 0; at < bytes && swap_count < MOST_SWAPS; at += 8) {
        unsigned char *pointer = NULL;
        memcpy((void *)&pointer, words + at, sizeof pointer);
        unsigned char *trap = points_to_host(pointer) ? ambi_strict_trap_for(pointer, NULL) : NULL;
        if (trap) swaps[swap_count++] = (struct swap){u->where.start + at, pointer, trap};
    }
}

static void store_swaps(const run *r, bool swapped) {
    EACH_USE (u, r) ambi_strict_protect(u->block, READ_WRITE);
    for (const struct swap *s = swaps; s < swaps + swap_count; s++)
        memcpy(s->at, (const void *)(swapped ? &s->trap : &s->pointer), sizeof s->trap);
    EACH_USE (u, r) ambi_strict_protect(u->block, u->protection);
}

void ambi_strict_find_stored_pointers(run *r) {
    trap_count = 0;
    EACH_USE (u, r) {
        if (!u->name || u->element_size % sizeof(void *) == 0) list_swaps(u);
    }
    if (!swap_count) return;
    EACH_COPIED (u, r) load(u, u->before);
    store_swaps(r, true);
    size_t trap = trap_at(ambi_strict_rerun(r, (part){.end = r->launch.span.count}).at);
    if (trap < trap_count) stop_at_stored(trap);
    store_swaps(r, false);
}
