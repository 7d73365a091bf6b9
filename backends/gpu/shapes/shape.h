/* Launch shapes: the ways in which a GPU's threads take the items of a range.
 *
 * A kernel is compiled once, with up to three entries that follow from the front end's facts alone, so that one
 * compilation serves every launch. The plain entry is right for any launch. The fast one runs the body's disjoint
 * variant, and its shape may ask more of a launch. The private one is for a kernel that scatters into small arrays.
 * Each shape is a NAME.c for the host and a NAME.cuh for the device.
 *
 * That is the kernel's general variant. It may have others, each compiled by itself, among which tune.c chooses.
 */
#ifndef AMBI_GPU_SHAPE_H
#define AMBI_GPU_SHAPE_H

#include "../vendor.h"
#include "geometry.h"

enum {
    WARP = 32,
    BLOCK = 256,
    ACCESS_BYTES = 16, /* The most that one instruction moves. */
    LIGHT_COST = 120,  /* Above this, memory is not the limit, and repeating the body only costs registers. */
    /* A body with any of these facts gains nothing from being repeated. */
    UNREPEATABLE = AMBI_FACT_UNBOUNDED | AMBI_FACT_PRINTS | AMBI_FACT_ASSERTS | AMBI_FACT_ATOMICS,
    RESIDENT_THREADS = 2048, /* The most that a processor holds. */
    MAX_GRID_X = INT32_MAX,
    MAX_GRID_YZ = 65535
};

enum {
    VARIANT_ELASTIC = 1 << 0,  /* Each iteration gets a team that suits its trips. `team` is then the smallest, 1. */
    VARIANT_OVERLAPS = 1 << 1, /* It is right for launches that are not disjoint too. */
    VARIANT_SHARED = 1 << 2,   /* Arrays of sums are kept in shared memory. */
    /* Each place is tested against the copies' bounds. Without teams, it has only the private entry. */
    VARIANT_CHECKED = 1 << 3,
    VARIANT_PRIVATE = 1 << 4,   /* Its teams scatter into private copies. It is only for launches whose arrays fit. */
    VARIANT_INNERMOST = 1 << 5, /* As AMBI_VARIANT_INNERMOST. */
    MAX_FIXED = 8
};

/* The shapes that a variant without teams may ask for. */
typedef enum shape_kind { SHAPE_LIKELIEST, SHAPE_FLAT, SHAPE_WIDE, SHAPE_TILED, SHAPE_FOLDS, SHAPE_KINDS } shape_kind;

/* One compilation of a kernel. All zero is the general one. It is compared and kept in the cache as bytes. */
typedef struct variant {
    uint32_t team;        /* The threads that an iteration gets, or 0 for a shape without teams. */
    uint32_t flags;       /* VARIANT_ flags. */
    uint8_t shape, items; /* A shape_kind, and as in `entry`. The wide shape has its own items. */
    /* The rest of the grid, or 0 for the usual: a tile's height, a block's threads, and the blocks that a processor
     * gets, where each then folds chunk after chunk. */
    uint16_t rows, block, resident;
    /* Bit k is set if it is only for launches whose integer k has one value: parameter k in a kernel with inner loops,
     * and else the facts' integers[k]. */
    uint64_t fixed;
    uint64_t values[MAX_FIXED]; /* Those, in order. */
} variant;

typedef struct shape shape;

typedef struct entry {
    const shape *shape; /* Null if the kernel has no such entry. */
    int items;          /* That a thread takes at a time. */
    uint64_t promoted;  /* As in ambi_variant. */
    bool shares_lanes;  /* As VARIANT_SHARED. */
} entry;

/* ENTRY_SECOND is only a name: that of what some shapes launch after their first function. */
typedef enum entry_kind { ENTRY_PLAIN, ENTRY_FAST, ENTRY_PRIVATE, ENTRY_KINDS, ENTRY_SECOND = ENTRY_KINDS } entry_kind;

/* One launch of one entry. */
typedef struct launch_plan {
    const ambi_launch *launch;
    const entry *entry;
    const variant *variant;
    const ambi_teams *teams;          /* If the variant has any. */
    uint64_t processors, max_threads; /* The device's, and the most that a block of this entry may have. */
    bool is_forced;                   /* By AMBI_SHAPE: the shape declines only what it would get wrong. */
    ambi_shape_geometry *geometry;    /* It has the range, and the shape may add to it. */
    ambi_shape_copies *copies;        /* Set by the private entry's shape. */
    gpu_extent grid, block;           /* Set by the shape. A grid.x above MAX_GRID_X takes several launches. */
} launch_plan;

struct shape {
    const char *name[ENTRY_KINDS]; /* As AMBI_VERBOSE shows it. */
    const unsigned char *text;     /* Defines one entry: see common.cuh. */
    /* Whether it is likely to be the kernel's fastest. If so it may change `items` from 1 and `promoted` from 0. */
    bool (*suits_kernel)(const ambi_kernel *kernel, const ambi_facts *facts, entry *fast);
    /* Whether a variant may ask for it. `items` is the variant's, and it may promote only if `is_disjoint`. */
    bool (*takes_kernel)(const ambi_kernel *kernel, const ambi_facts *facts, bool is_disjoint, entry *fast);
    /* Returns false if the launch should go to the plain entry instead. */
    bool (*plan)(launch_plan *plan);
    bool may_decline;
};

extern const shape ambi_gpu_shape_flat, ambi_gpu_shape_folds, ambi_gpu_shape_tiled, ambi_gpu_shape_wide;
extern const shape ambi_gpu_shape_teams, ambi_gpu_shape_elastic;

/* choose.c */
void ambi_gpu_choose_entries(const ambi_kernel *kernel, const ambi_facts *facts, const variant *way,
                             entry entries[ENTRY_KINDS]);
/* Names the shape that the general variant has, so that it can be varied. */
variant ambi_gpu_spell_out_general(const ambi_kernel *kernel, const ambi_facts *facts, bool is_disjoint);
/* Whether the kernel can have the variant's shape. */
bool ambi_gpu_can_have_shape(const ambi_kernel *kernel, const ambi_facts *facts, const variant *way);
bool ambi_gpu_has_accumulators(const ambi_kernel *kernel);
/* Whether the facts account for all that could overlap, so that a disjoint launch may run the disjoint body. */
bool ambi_gpu_has_disjoint_body(const ambi_facts *facts);
/* Whether memory is the kernel's limit, so that a thread gains from having several items in flight. */
bool ambi_gpu_is_light(const ambi_facts *facts);
/* The most loads that move with the outermost index, from any one array that is only read. A stencil has several. */
int ambi_gpu_most_accesses(const ambi_facts *facts);
/* Whether the variant gains anything with an item a thread: it has loads to move before stores, or atomics to merge. */
bool ambi_gpu_variant_differs(const ambi_facts *facts);
/* Whether an entry may promote the pointer. It loads every element that may be read, so all must be there. */
bool ambi_gpu_may_promote(const ambi_facts *facts, uint32_t pointer);
/* The first few that may be, of those that the kernel updates or, with `all`, touches. */
uint64_t ambi_gpu_promotable(const ambi_facts *facts, bool all, int most);
/* The threads a block, for a launch that has `threads` in all. */
uint64_t ambi_gpu_block_threads(const launch_plan *plan, uint64_t threads);

/* flat.c: sets a grid of one dimension. */
void ambi_gpu_plan_threads(launch_plan *plan, uint64_t threads);

/* wide.c: promotes the arrays that can be moved in pieces, and sets `items`, unless that would slow the other accesses.
 * The second says whether a launch's pointers allow it. */
bool ambi_gpu_promote_pieces(const ambi_facts *facts, entry *self);
bool ambi_gpu_is_aligned(const launch_plan *plan);

/* folds.c */
extern const unsigned char ambi_gpu_folds_text[];
/* Whether the kernel has arrays of sums, and a block's shared memory has room for every lane's. */
bool ambi_gpu_can_share_lanes(const ambi_kernel *kernel, const ambi_facts *facts);

/* scatter.c */
/* It may change what the fast entry promotes. */
void ambi_gpu_choose_private_entry(const ambi_kernel *kernel, const ambi_facts *facts, entry *fast, entry *self);
/* Whether any launch may: it has few enough arrays, and room among its arguments. */
bool ambi_gpu_may_have_copies(const ambi_kernel *kernel, const ambi_facts *facts);
/* The elements of the arrays that the launch scatters into, or 0 if a block cannot have copies of them all. */
uint64_t ambi_gpu_copied_elements(const ambi_launch *launch);
/* Tells the profile why it cannot. */
void ambi_gpu_explain_no_copies(const ambi_launch *launch);
/* Whether some pointer does not start its allocation, so that copies need VARIANT_CHECKED. */
bool ambi_gpu_has_guessed_extent(const ambi_launch *launch);
/* Whether so many operations repay the copies of so many blocks. */
bool ambi_gpu_repays_copies(const ambi_launch *launch, uint64_t operations, uint64_t blocks);
/* For VARIANT_PRIVATE: cuts the grid to the blocks that can run at once, and gives them copies. */
void ambi_gpu_plan_team_copies(launch_plan *plan);

/* teams.c */
/* What the front end is asked for. It points into `way`. */
ambi_variant ambi_gpu_team_request(const variant *way);
ambi_status ambi_gpu_survey_teams(const ambi_kernel *kernel, const variant *way, ambi_teams *teams);
/* The most shared memory that a block's teams may have for their locals. */
uint32_t ambi_gpu_team_room(uint32_t flags);
uint32_t ambi_gpu_team_block(const variant *way, const ambi_teams *teams);
/* Whether the variant's launches end with a second entry. */
bool ambi_gpu_has_second_entry(const ambi_kernel *kernel, const variant *way);

/* source.c */
enum { ENTRY_NAME_BYTES = 128 };
/* It holds the kernel's own name, for profilers to show. */
void ambi_gpu_entry_name(const ambi_kernel *kernel, entry_kind kind, char name[ENTRY_NAME_BYTES]);
/* All that the vendor's compiler gets. The caller frees it. */
ambi_status ambi_gpu_kernel_source(const ambi_kernel *kernel, const ambi_facts *facts, const variant *way,
                                   char **source);

static inline uint64_t divide_up(uint64_t n, uint64_t d) { return (n + d - 1) / d; }

/* Far from the limits of 64 bits, so that rounding the bounds outwards is safe. */
static inline bool has_margin(const ambi_span *span) {
    return span->begin[2] > INT64_MIN / 2 && span->end[2] < INT64_MAX / 2;
}

/* See device/locals.cuh, which takes shared memory that a scatter's copies may need. */
static inline bool has_locals_in_slots(const ambi_facts *facts) { return facts->large_local_bytes && !facts->scatters; }

static inline bool is_written(const ambi_pointer_fact *fact) { return fact->use & (AMBI_USE_WRITE | AMBI_USE_ATOMIC); }

#endif
