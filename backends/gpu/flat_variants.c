/* The variants of a kernel without inner loops. The guess is nearly always the general one, and each rival changes one
 * thing in the best so far. */
#include "variants.h"

enum {
    MOST_STACK_BYTES = 1024, /* Several items a thread would each have so much. */
    REPEATABLE_COST = 600,   /* A longer body gains nothing from being repeated, and is slow to compile. */
    WIDE_ITEMS = 4,          /* The usual. */
    LONG_ROW = 2048,
    STENCIL_LOADS = 3,
    LONG_CHUNK = 16 /* In rounds. */
};

uint64_t ambi_gpu_flat_class(const ambi_launch *launch) {
    const uint64_t width = (uint64_t)(launch->span.end[2] - launch->span.begin[2]);
    return bit_length(width) / 2 * 2 + (launch->block != 0);
}

/* A kernel with private copies is left alone, since what suits it depends on how its data collide. */
static bool may_vary(const ambi_launch *launch) {
    const ambi_facts *facts = launch->facts;
    return !(facts->flags & (AMBI_FACT_PRINTS | AMBI_FACT_RECURSIVE)) && facts->stack_bytes <= MOST_STACK_BYTES &&
           !(facts->scatters && launch->scatter_extents->bytes <= AMBI_SHAPE_COPIES_BYTES);
}

/* With several items a thread, a short range would leave processors idle. */
static bool fills_device(const ambi_launch *launch, const prospects *known, const variant *way) {
    const uint64_t items = way->shape == SHAPE_WIDE ? WIDE_ITEMS : way->items;
    return items == 1 || way->shape == SHAPE_FOLDS || (uint64_t)launch->span.count >= items * BLOCK * known->processors;
}

/* Measured on an H200: with every processor full of blocks, such a launch reads each row from memory three times. */
static bool is_folding_stencil(const ambi_launch *launch) {
    return launch->kernel->rank == 2 && launch->rounds >= 2 * (int64_t)LONG_CHUNK && ambi_gpu_is_light(launch->facts) &&
           launch->span.end[2] - launch->span.begin[2] >= LONG_ROW &&
           ambi_gpu_most_accesses(launch->facts) >= STENCIL_LOADS;
}

static void force(const ambi_launch *launch, const char *name, prospects *found) {
    variant way = ambi_gpu_named_variant(name);
    const bool has_constants = way.fixed != 0;
    way.flags |= found->spelt_out.flags & VARIANT_OVERLAPS;
    way.fixed = 0;
    if (!ambi_gpu_can_share_lanes(launch->kernel, launch->facts)) way.flags &= ~(uint32_t)VARIANT_SHARED;
    if (!way.shape || !ambi_gpu_can_have_shape(launch->kernel, launch->facts, &way)) return;
    found->guess = way;
    found->is_forced_with_constants = has_constants;
}

void ambi_gpu_find_flat_prospects(const ambi_launch *launch, uint64_t processors, prospects *found) {
    const ambi_facts *facts = launch->facts;
    const char *name = ambi_gpu_services->variable("AMBI_SHAPE");
    const bool is_disjoint = launch->disjoint && ambi_gpu_has_disjoint_body(facts);
    *found = (prospects){.spelt_out = ambi_gpu_spell_out_general(launch->kernel, facts, is_disjoint),
                         .integers = facts->integer_count ? UINT64_MAX >> (64 - facts->integer_count) : 0,
                         .has_no_rivals = name || launch->block || !may_vary(launch)};
    found->processors = processors;
    if (!fills_device(launch, found, &found->spelt_out))
        found->spelt_out = (variant){.flags = found->spelt_out.flags, .shape = SHAPE_FLAT, .items = 1};
    if (name && may_vary(launch)) force(launch, name, found);
    if (!found->has_no_rivals && is_disjoint && is_folding_stencil(launch))
        found->guess = (variant){.shape = SHAPE_FOLDS, .items = LONG_CHUNK, .resident = 1};
}

typedef struct listing {
    const ambi_launch *launch;
    const prospects *known;
    variant best;
    variant_list *rivals;
} listing;

static void offer(const listing *l, variant way) {
    if (!is_same_variant(&way, &l->best) && ambi_gpu_can_have_shape(l->launch->kernel, l->launch->facts, &way))
        add_variant(l->rivals, way);
}

static void offer_shape(const listing *l, shape_kind kind, int items, int resident) {
    const ambi_facts *facts = l->launch->facts;
    if (items != 1 && (facts->flags & AMBI_FACT_UNBOUNDED || facts->cost > REPEATABLE_COST)) return;
    variant way = l->best;
    way.shape = (uint8_t)kind;
    way.items = (uint8_t)items;
    way.resident = (uint16_t)resident;
    way.rows = way.block = 0;
    if (fills_device(l->launch, l->known, &way)) offer(l, way);
}

/* These need no compiling. */
static void offer_grid(const listing *l, int rows, int block) {
    variant way = l->best;
    way.rows = (uint16_t)rows;
    way.block = (uint16_t)block;
    offer(l, way);
}

static void offer_folds(const listing *l) {
    if (l->launch->rounds >= LONG_CHUNK) {
        offer_shape(l, SHAPE_FOLDS, 8, 3);
        if (l->launch->kernel->rank > 1) offer_shape(l, SHAPE_FOLDS, LONG_CHUNK, 1);
    }
    for (int items = 8; items > 0; items /= 2)
        if (items <= l->launch->rounds) offer_shape(l, SHAPE_FOLDS, items, 0);
    variant way = l->best;
    way.flags ^= VARIANT_SHARED;
    offer(l, way);
}

static void offer_shapes(const listing *l) {
    offer_shape(l, SHAPE_TILED, 4, 0);
    offer_shape(l, SHAPE_FLAT, 4, 0);
    offer_shape(l, SHAPE_FLAT, 1, 0);
    offer_shape(l, SHAPE_WIDE, 0, 0);
    offer_shape(l, SHAPE_FLAT, 2, 0);
    if (l->best.shape == SHAPE_TILED && l->best.items > 1) offer_shape(l, SHAPE_TILED, 8, 0);
}

static void offer_grids(const listing *l) {
    if (l->best.shape == SHAPE_TILED) {
        offer_grid(l, 8, 0);
        offer_grid(l, 1, 0);
    } else if (l->best.shape == SHAPE_WIDE || (l->best.shape == SHAPE_FLAT && l->best.items == 1)) {
        if (l->launch->kernel->rank > 1) offer_grid(l, l->best.rows ? 0 : 8, 0);
        offer_grid(l, 0, 128);
        offer_grid(l, 0, 512);
    }
}

/* Constants come after the shapes, which then also serve launches with other arguments. With them, another grid may be
 * best. */
void ambi_gpu_list_flat_rivals(const ambi_launch *launch, const prospects *known, const variant *best,
                               const variant *constants, variant_list *rivals) {
    listing l = {launch, known, best->shape ? *best : known->spelt_out, rivals};
    rivals->count = 0;
    if (l.best.fixed) {
        offer_grids(&l);
        return;
    }
    if (launch->chunks)
        offer_folds(&l);
    else
        offer_shapes(&l);
    offer_grids(&l);
    variant way = l.best;
    way.fixed = constants->fixed;
    memcpy(way.values, constants->values, sizeof way.values);
    offer(&l, way);
}
