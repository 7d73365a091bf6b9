/* Whether a launch's arrays overlap. */
#include "overlap.h"

#include "accesses.h"
#include "profile/profile.h"

/* Whether nothing else that the kernel touches may overlap what it reaches through one pointer. */
static bool is_alone(const ambi_facts *facts, const reach *reaches, const reach *one) {
    if (facts->flags & (AMBI_FACT_INDIRECT_READS | AMBI_FACT_INDIRECT_WRITES)) return false;
    for (const reach *other = reaches; other < reaches + facts->pointer_count; other++)
        if (other != one && one->start < other->end && other->start < one->end) return false;
    return true;
}

static bool are_disjoint(const ambi_facts *facts, const reach *reaches) {
    for (const reach *each = reaches; each < reaches + facts->pointer_count; each++)
        if (each->written && !is_alone(facts, reaches, each)) return false;
    return !(facts->flags & AMBI_FACT_INDIRECT_WRITES);
}

static void explain_pair(const ambi_launch *launch, const reach *reaches, uint32_t written, uint32_t other) {
    const char *a = launch->facts->pointers[written].name, *b = launch->facts->pointers[other].name;
    if (reaches[written].end == UINTPTR_MAX || reaches[other].end == UINTPTR_MAX)
        ambi_profile_reason(launch->kernel, "%s may overlap %s, since ambi did not allocate %s", a, b,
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

static void find_scatter_extents(ambi_launch *launch, const reach *reaches) {
    const ambi_scatter_fact *fact = launch->facts->scatters;
    for (ambi_extent *extent = launch->scatter_extents; fact && extent < launch->scatter_extents + AMBI_MAX_SCATTERS;
         fact = fact->next, extent++) {
        const reach *r = &reaches[fact->pointer];
        if (!r->is_allocation || !is_alone(launch->facts, reaches, r)) continue;
        uintptr_t size = fact->size, start = (r->start + size - 1) / size * size;
        if (start < r->end)
            *extent =
                (ambi_extent){(void *)start, (r->end - start) / size * size}; /* NOLINT(performance-no-int-to-ptr) */
    }
}

static bool is_narrowed(const ambi_pointer_fact *fact) {
    return (fact->use & (AMBI_USE_AFFINE | AMBI_USE_OWN_INDEX)) == AMBI_USE_AFFINE;
}

/* Where the facts list every access through a pointer, it reaches only from the first of them to the last. */
static void narrow(const ambi_launch *launch, const reach *wide, reach *reaches) {
    const ambi_facts *facts = launch->facts;
    for (uint32_t p = 0; p < facts->pointer_count; p++)
        reaches[p] = is_narrowed(&facts->pointers[p]) ? (reach){UINTPTR_MAX, 0, wide[p].written, false} : wide[p];
    for (const ambi_access_fact *access = facts->accesses; access; access = access->next) {
        if (!is_narrowed(&facts->pointers[access->pointer])) continue;
        const touch touched = ambi_access_in(launch, access);
        reach *r = &reaches[access->pointer];
        if (touched.start < r->start) r->start = touched.start;
        if (touched.end > r->end) r->end = touched.end;
    }
}

/* Most launches have an allocation for each array, and are spared this. */
__attribute__((noinline)) static bool are_disjoint_in_detail(const ambi_launch *launch, const reach *wide) {
    reach reaches[MAX_POINTERS];
    narrow(launch, wide, reaches);
    if (are_disjoint(launch->facts, reaches)) return true;
    if (ambi_profile_wants_reasons()) explain_overlap(launch, reaches);
    return false;
}

void ambi_find_overlap(ambi_launch *launch, const reach *reaches) {
    launch->disjoint = are_disjoint(launch->facts, reaches) || are_disjoint_in_detail(launch, reaches);
    find_scatter_extents(launch, reaches);
}
