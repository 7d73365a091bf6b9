/* Whether a launch's arrays overlap. */
#include "overlap.h"

#include "accesses.h"
#include "profile/profile.h"

/* Whether nothing that the kernel touches but through pointer `p` may overlap `one`. */
static bool is_alone(const ambi_facts *facts, const reach *reaches, uint32_t p, const reach *one) {
    if (facts->flags & (AMBI_FACT_INDIRECT_READS | AMBI_FACT_INDIRECT_WRITES)) return false;
    for (uint32_t other = 0; other < facts->pointer_count; other++)
        if (other != p && one->start < reaches[other].end && reaches[other].start < one->end) return false;
    return true;
}

static bool are_disjoint(const ambi_facts *facts, const reach *reaches) {
    for (uint32_t p = 0; p < facts->pointer_count; p++)
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): the count never changes. */
        if (reaches[p].written && !is_alone(facts, reaches, p, &reaches[p])) return false;
    return !(facts->flags & AMBI_FACT_INDIRECT_WRITES);
}

static void explain_pair(const ambi_launch *launch, const reach *reaches, uint32_t written, uint32_t other) {
    const char *a = launch->facts->pointers[written].name, *b = launch->facts->pointers[other].name;
    if (reaches[written].end == UINTPTR_MAX || reaches[other].end == UINTPTR_MAX)
        ambi_profile_reason(launch->kernel,
                            "%s may overlap %s, since ambi did not allocate %s, or it ends an allocation", a, b,
                            reaches[written].end == UINTPTR_MAX ? a : b);
    else if (reaches[written].is_allocation || reaches[other].is_allocation)
        ambi_profile_reason(launch->kernel, "%s overlaps %s, or lies in the same allocation", a, b);
    else
        ambi_profile_reason(launch->kernel, "%s overlaps %s", a, b);
}

/* Says why a launch is not disjoint. */
static void explain_overlap(const ambi_launch *launch, const reach *reaches) {
    const ambi_facts *facts = launch->facts;
    for (uint32_t w = 0; w < facts->pointer_count; w++)
        for (uint32_t p = 0; reaches[w].written && p < facts->pointer_count; p++)
            if (p != w && reaches[w].start < reaches[p].end && reaches[p].start < reaches[w].end) {
                explain_pair(launch, reaches, w, p);
                return;
            }
    ambi_profile_reason(launch->kernel, "a pointer that is not among its arguments may overlap any array");
}

/* Whether the pointer may be meant for another allocation, and no list of accesses can tell. */
static bool may_reach_elsewhere(const ambi_pointer_fact *fact, const reach *r) {
    return r->may_be_shifted && !(fact->use & AMBI_USE_AFFINE);
}

/* A copy is of the whole allocation in `wide`. */
static void find_scatter_extents(ambi_launch *launch, const reach *wide, const reach *reaches) {
    const ambi_scatter_fact *fact = launch->facts->scatters;
    for (ambi_extent *extent = launch->scatter_extents; fact && extent < launch->scatter_extents + AMBI_MAX_SCATTERS;
         fact = fact->next, extent++) {
        const reach *r = &wide[fact->pointer], *touched = &reaches[fact->pointer];
        if (!r->is_allocation || touched->start < r->start || touched->end > r->end ||
            !is_alone(launch->facts, reaches, fact->pointer, r))
            continue;
        uintptr_t size = fact->size, start = (r->start + size - 1) / size * size;
        const bool is_guess = may_reach_elsewhere(&launch->facts->pointers[fact->pointer], r);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        if (start < r->end) *extent = (ambi_extent){(void *)start, (r->end - start) / size * size, is_guess};
    }
}

static bool is_narrowed(const ambi_pointer_fact *fact) {
    return (fact->use & (AMBI_USE_AFFINE | AMBI_USE_OWN_INDEX)) == AMBI_USE_AFFINE;
}

static void widen(reach *r, uintptr_t start, uintptr_t end) {
    if (start < r->start) r->start = start;
    if (end > r->end) r->end = end;
}

/* Where the facts list every access through a pointer, it reaches only from the first of them to the last. A guarded
 * one may seem to leave the allocation that the pointer starts. */
static void narrow(const ambi_launch *launch, const reach *wide, reach *reaches) {
    const ambi_facts *facts = launch->facts;
    for (uint32_t p = 0; p < facts->pointer_count; p++)
        if (is_narrowed(&facts->pointers[p])) reaches[p] = (reach){.start = UINTPTR_MAX, .written = wide[p].written};
    for (const ambi_access_fact *access = facts->accesses; access; access = access->next) {
        if (!is_narrowed(&facts->pointers[access->pointer])) continue;
        const touch touched = ambi_access_in(launch, access);
        widen(&reaches[access->pointer], touched.start, touched.end);
    }
    for (uint32_t p = 0; p < facts->pointer_count; p++) {
        if (wide[p].may_be_shifted) continue;
        if (reaches[p].start < wide[p].start) reaches[p].start = wide[p].start;
        if (reaches[p].end > wide[p].end) reaches[p].end = wide[p].end;
    }
}

/* Most launches have an allocation for each array, and are spared this. */
__attribute__((noinline)) static void find_in_detail(ambi_launch *launch, reach *wide) {
    reach reaches[MAX_POINTERS];
    memcpy(reaches, wide, launch->facts->pointer_count * sizeof *wide);
    narrow(launch, wide, reaches);
    launch->disjoint = are_disjoint(launch->facts, reaches);
    if (!launch->disjoint && ambi_profile_wants_reasons()) explain_overlap(launch, reaches);
    find_scatter_extents(launch, wide, reaches);
    for (uint32_t p = 0; p < launch->facts->pointer_count; p++) widen(&wide[p], reaches[p].start, reaches[p].end);
}

/* Even a pointer to the start of an allocation may be meant for another, as `u - first` can be in a program that gives
 * each process a part of one range. The middle of one access tells. Returns whether any affine pointer may be. */
static bool find_shifted(const ambi_launch *launch, reach *reaches) {
    bool is_found = false, is_seen[MAX_POINTERS];
    memset(is_seen, 0, launch->facts->pointer_count);
    for (const ambi_access_fact *access = launch->facts->accesses; access; access = access->next) {
        if (is_seen[access->pointer] || !is_narrowed(&launch->facts->pointers[access->pointer])) continue;
        is_seen[access->pointer] = true;
        reach *r = &reaches[access->pointer];
        const uintptr_t middle = ambi_access_midway(launch, access);
        r->may_be_shifted |= r->is_allocation && (middle < r->start || middle >= r->end);
        is_found |= r->may_be_shifted;
    }
    return is_found;
}

void ambi_find_overlap(ambi_launch *launch, reach *reaches) {
    launch->disjoint = !find_shifted(launch, reaches) && are_disjoint(launch->facts, reaches);
    if (launch->disjoint)
        find_scatter_extents(launch, reaches, reaches);
    else
        find_in_detail(launch, reaches);
    for (uint32_t p = 0; p < launch->facts->pointer_count; p++)
        if (may_reach_elsewhere(&launch->facts->pointers[p], &reaches[p]))
            reaches[p] = (reach){.end = UINTPTR_MAX, .written = reaches[p].written};
}
