/* Which variants of a kernel are worth running. This is all that the tuner knows of shapes. */
#ifndef AMBI_GPU_VARIANTS_H
#define AMBI_GPU_VARIANTS_H

#include "shapes/shape.h"

#include <string.h>

enum { MAX_LISTED = 48 };

typedef struct variant_list {
    size_t count;
    variant items[MAX_LISTED];
} variant_list;

/* What the choice depends on, for one class of launches. */
typedef struct prospects {
    ambi_teams teams;    /* With the trips of the class's first launch. */
    variant guess;       /* It fixes no argument. */
    variant spelt_out;   /* Without teams: the general variant, as one that names its shape. */
    uint64_t integers;   /* Those that may be fixed, numbered as in `variant`. */
    uint64_t processors; /* The device's. */
    uint32_t team_flags; /* Those that suit the class's teams. */
    variant other_level; /* The guess if teams share out the other loop of a nest. Else its `team` is 0. */
    bool is_forced_with_constants;
    bool has_no_rivals;   /* As when ambi_block or AMBI_SHAPE has chosen. */
    bool depends_on_data; /* So a choice from an earlier run is only where this one starts. */
} prospects;

static inline bool is_same_variant(const variant *a, const variant *b) { return memcmp(a, b, sizeof *a) == 0; }

static inline void add_variant(variant_list *list, variant way) {
    for (size_t v = 0; v < list->count; v++)
        if (is_same_variant(&list->items[v], &way)) return;
    if (list->count < MAX_LISTED) list->items[list->count++] = way;
}

static inline uint64_t bit_length(uint64_t n) { return n ? 64 - (uint64_t)__builtin_clzll(n) : 0; }

/* Whether a first launch may run any but the general one. */
static inline bool has_inner_loops(const ambi_facts *facts) { return facts->flags & AMBI_FACT_INNER_LOOPS; }

ambi_status ambi_gpu_find_prospects(const ambi_launch *launch, uint64_t processors, prospects *found);

/* Whether the guess is all but sure to be much faster with some arguments fixed, as `way` then has them. */
bool ambi_gpu_guess_constants(const ambi_launch *launch, const prospects *known, variant *way);

/* A number that launches share if the same variant is likely to be best for them. `known` is for any of the kernel's.
 */
uint64_t ambi_gpu_size_class(const ambi_launch *launch, const prospects *known);

/* Those to try against the best so far, the likeliest first. They fix what `constants` does, where that helps. */
void ambi_gpu_list_rivals(const ambi_launch *launch, const prospects *known, const variant *best,
                          const variant *constants, variant_list *rivals);

/* The guesses that `ambi compile` puts in the cache; and all that a run may have left there and that take the launch.
 */
ambi_status ambi_gpu_list_guesses(const ambi_kernel *kernel, const ambi_facts *facts, variant_list *guesses);
void ambi_gpu_list_fallbacks(const variant *wanted, variant_list *fallbacks);

/* Sets `way` to fix those of `integers` that it has room for, as the launch has them. */
void ambi_gpu_fix_arguments(const ambi_launch *launch, uint64_t integers, variant *way);
/* The integers that the variant fixes and the launch has otherwise. */
uint64_t ambi_gpu_changed_arguments(const ambi_launch *launch, const variant *way);

void ambi_gpu_name_variant(const variant *way, char *name, size_t bytes);
/* Its `shape` is 0 if the name is that of no shape, and its `fixed` has every bit or none. */
variant ambi_gpu_named_variant(const char *name);

/* ---- What variants.c shares with team_variants.c and flat_variants.c ---- */

uint64_t ambi_gpu_integer_bits(const ambi_launch *launch, int k);
uint64_t ambi_gpu_team_class(const ambi_launch *launch, const prospects *known);
uint64_t ambi_gpu_flat_class(const ambi_launch *launch);
ambi_status ambi_gpu_find_team_prospects(const ambi_launch *launch, uint64_t processors, prospects *found);
void ambi_gpu_find_flat_prospects(const ambi_launch *launch, uint64_t processors, prospects *found);
void ambi_gpu_list_team_rivals(const prospects *known, const variant *best, const variant *constants,
                               variant_list *rivals);
void ambi_gpu_list_flat_rivals(const ambi_launch *launch, const prospects *known, const variant *best,
                               const variant *constants, variant_list *rivals);

#endif
