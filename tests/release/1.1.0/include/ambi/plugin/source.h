/* A kernel as source, for backends that compile it. Plug-ins include ambi/backend.h.
 *
 * It is C++17 that means what the C means. It holds no folder name, and is the same text for the same input. After a
 * dialect, which says how a target spells function qualifiers, mathematics and atomics, it defines for index or
 * parameter N, counted from 0:
 *
 *     ambi_indexN, ambi_parameterN     their types, unqualified; for an accumulator, the type T of one element
 *     void ambi_body(indices..., parameters...)   one iteration, always inlined; an accumulator is a T *
 *     T ambi_identityN(), T ambi_combineN(T, T)   for each accumulator, of any kind
 *
 * A dialect may keep large locals off the stack, by defining AMBI_LARGE_LOCAL(name, type), which declares one, and
 * AMBI_LARGE_LOCALS, which starts each body. Each has at least 1 KiB and an alignment of at most 64, none is in a
 * function that recurses, and those that are live at once have at most 256 KiB.
 *
 * A kernel that the core has joined from several also calls the dialect's `T ambi_opaque(T)`, for any integer or real
 * T. That returns its argument, and hides the value from the compiler.
 *
 * A dialect may keep arithmetic on 8-bit and 16-bit integers at the width that C promotes them to, by defining
 * AMBI_PROMOTED as the name of such a function. It is called on each integer that is promoted or about to be narrowed.
 * Likewise AMBI_NARROWED is called on each that has just been cut to 32 or 64 bits.
 *
 * Its other names start with neither ambi_entry nor ambi_shape. */
#ifndef AMBI_PLUGIN_SOURCE_H
#define AMBI_PLUGIN_SOURCE_H

#include <stdint.h>

enum {
    /* It is only for launches that are `disjoint`. Stores may move past loads from other arrays, and a load whose every
     * possible source is never written is a call of the dialect's `T ambi_load_readonly(const T *)`. */
    AMBI_VARIANT_DISJOINT = 1 << 0,
    /* With that: where ambi_atomic_add and its kin go only to arrays among the facts' `scatters`, they are calls of the
     * dialect's ambi_merged_atomic_add and so on. Their results are not used. A call may instead take pointers to
     * three arrays of one length: the places, the values, and ints that are 1 for those that count and 0 for the rest.
     */
    AMBI_VARIANT_MERGES_ATOMICS = 1 << 1,
    AMBI_VARIANT_INNERMOST = 1 << 2 /* The team shares out the inner loop of each AMBI_TEAMS_NEST, and not the outer. */
};

/* Asks for a second body, ambi_variant_body, that is faster but right only for some launches. */
typedef struct ambi_variant {
    uint32_t size;  /* sizeof(ambi_variant) */
    uint32_t flags; /* AMBI_VARIANT_ flags. */
    /* Needs AMBI_VARIANT_DISJOINT. Bit n is set to promote facts->pointers[n], which must be AMBI_USE_PROMOTABLE. For
     * the K-th of these, from 0, the body takes two more parameters, `ambi_elementK *element, bool *written`. It uses
     * `*element` in place of p[i], and sets `*written` if it stores there. The backend loads and stores p[i] itself. */
    uint64_t promoted;

    /* If not 0, a power of two: `team` threads, or a larger power of two, run each iteration together, and share out
     * its inner loops. Nothing may then be promoted. The body is a template with one more parameter, a pointer to a
     * team, which it only passes to the calls below. */
    uint32_t team;
    uint32_t shared_bytes; /* The most that a team's locals may take of fast memory. */
    /* With a team: bit p is set to compile parameter p, one of ambi_teams' `integers`, as a constant. */
    uint64_t fixed;
    const uint64_t *values; /* The bits of those parameters, in order. */
} ambi_variant;

/* What a team's body calls. Every thread of the team makes each call but the first three.
 *
 *   bool ambi_team_leads(team)               true in its first thread
 *   char *ambi_team_shared(team, offset)     in its `shared_bytes`, which are aligned to their size's lowest bit or 128
 *   char *ambi_team_scratch(team, offset)    in its `scratch_bytes`, likewise
 *   ambi_team_barrier(team)                  waits for its threads, and for their accesses to memory
 *   ambi_team_broadcast(team, &variable)     gives each thread the first one's value
 *   ambi_team_clear(team, &variable)         zeroes one of the team's, which is aligned to 16
 *   bool ambi_team_defers(team, trips)       may be true if another team will run the iteration from its start
 *   ambi_team_for<is_chunked, batch, fixed>(team, trips, &first, &offset, &slot, &place, loads, body, clauses...)
 *
 * The last runs an inner loop. For trip first + offset it calls the closures `loads` and later `body`, with the same
 * `place` below `batch`. It may call `loads` for any trip at any time. Trip k falls to thread k % threads, whose `slot`
 * is then k / threads. But with `is_chunked`, above 32 threads, warps take the chunks of the order of folding in turn,
 * and slots count a thread's trips. If `fixed` is not 0 it is the trips, and each slot must come out as a constant. A
 * clause is ambi_team_sum<count>(&first element), ambi_team_min or _max(&variable, identity), or
 * ambi_team_combine(&variable, identity, combine). A closure is AMBI_CLOSURE {...}. */

enum { AMBI_TEAM_VALUE_BYTES = 256 }; /* The most that is broadcast, or that an accumulator's element has. */

enum {
    AMBI_TEAMS_SPREAD = 1 << 0, /* There is such a body. Without it, the rest is 0 and none can be asked for. */
    AMBI_TEAMS_FOLD = 1 << 1,   /* The longest loop has accumulators, or as many trips as one that has. */
    /* It calls ambi_team_defers before any effect, with the trips of all its loops, and it needs no memory. */
    AMBI_TEAMS_DEFER = 1 << 2,
    AMBI_TEAMS_KEEP_ROWS = 1 << 3, /* A row of an argument stays in registers from one loop to the next. */
    AMBI_TEAMS_SCATTER = 1 << 4,   /* Some loop may scatter. */
    /* Some loop holds one with accumulators that may have a warp's trips or more; and has accumulators itself. */
    AMBI_TEAMS_NEST = 1 << 5,
    AMBI_TEAMS_FOLDS_NEST = 1 << 6
};

/* What a variant with a team comes to. */
typedef struct ambi_teams {
    uint32_t size;  /* sizeof(ambi_teams), set by the caller. */
    uint32_t flags; /* AMBI_TEAMS_ flags. */
    uint64_t trips; /* Of its longest loop, if those of all are constants; else 0. */
    /* Bit p is set if parameter p is an integer that the body reads and never changes; and in `bounds`, if some loop's
     * trips depend on it. */
    uint64_t integers, bounds;
    uint32_t shared_bytes, scratch_bytes; /* That each team needs, of fast memory and of any. */
    uint32_t register_bytes;              /* Of the arrays that each thread keeps in registers. */
    uint32_t accumulator_bytes;           /* Of the largest element of its loops' accumulators. */
} ambi_teams;

#endif
