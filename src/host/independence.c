/* Iterations are independent in every kernel, but a compiler that is told so concludes two more things. One is that
 * they may share a local object's memory. The other is that neighbouring accesses in one iteration, such as x[2 * i]
 * and x[2 * i + 1], may be merged across any that it cannot compare with them. Both are true of a kernel that has no
 * local in memory, and no such neighbours in what may be written. */
#include "independence.h"

/* Compilers check about this many pairs of accesses for overlap as a loop runs. Past that they do not vectorise. */
enum { CHECKED_PAIRS = 8, MAX_STREAMS = 128 };

static bool is_consecutive(const ambi_access_fact *access, uint32_t rank) {
    const ambi_term *stride = access->strides[rank - 1];
    return stride && !stride->next && !stride->factors && (uint64_t)stride->coefficient == access->size;
}

static bool may_be_written(const ambi_pointer_fact *fact, bool disjoint) {
    return fact->use & (disjoint ? AMBI_USE_WRITE : AMBI_USE_ANY);
}

bool ambi_host_is_independent(const ambi_kernel *kernel, const ambi_facts *facts, bool disjoint) {
    if (!(facts->flags & AMBI_FACT_SCALARS_ONLY) ||
        facts->flags & (AMBI_FACT_INDIRECT_READS | AMBI_FACT_INDIRECT_WRITES))
        return false;
    for (const ambi_parameter *each = kernel->parameters; each < kernel->parameters + kernel->parameter_count; each++)
        if (each->is_array) return false;
    for (const ambi_pointer_fact *fact = facts->pointers; fact < facts->pointers + facts->pointer_count; fact++)
        if (may_be_written(fact, disjoint) && !(fact->use & AMBI_USE_AFFINE)) return false;
    for (const ambi_access_fact *access = facts->accesses; access; access = access->next)
        if (may_be_written(&facts->pointers[access->pointer], disjoint) && !is_consecutive(access, kernel->rank))
            return false;
    return true;
}

/* Accesses a constant distance apart make one stream, since a compiler can compare them. */
typedef struct stream {
    uint64_t place; /* A hash of the offset's terms that are not constant. */
    uint32_t pointer;
    bool is_written;
} stream;

static uint64_t place_of(const ambi_access_fact *access) {
    uint64_t place = 0;
    for (const ambi_term *term = access->offset; term; term = term->next) {
        uint64_t product = term->factors ? (uint64_t)term->coefficient : 0;
        for (const ambi_factor *factor = term->factors; factor; factor = factor->next)
            product *=
                (factor->parameter * AMBI_MAX_PARAMETER_BYTES + factor->offset) * UINT64_C(0x3c6ef372fe94f82a) + 1;
        place += product;
    }
    return place;
}

static int list_streams(const ambi_facts *facts, stream streams[MAX_STREAMS]) {
    int count = 0;
    for (const ambi_access_fact *access = facts->accesses; access && count < MAX_STREAMS; access = access->next) {
        if (!(facts->pointers[access->pointer].use & AMBI_USE_WRITE)) continue;
        const stream found = {place_of(access), access->pointer, false};
        stream *same = streams;
        while (same < streams + count && (same->pointer != found.pointer || same->place != found.place)) same++;
        if (same == streams + count) streams[count++] = found;
        same->is_written |= (access->use & AMBI_USE_WRITE) != 0;
    }
    return count;
}

bool ambi_host_has_many_streams(const ambi_facts *facts) {
    stream streams[MAX_STREAMS];
    int count = list_streams(facts, streams), pairs = 0;
    for (const stream *one = streams; one < streams + count; one++)
        for (const stream *other = streams; other < one; other++)
            pairs += (one->is_written || other->is_written) && one->pointer == other->pointer;
    return pairs > CHECKED_PAIRS;
}
