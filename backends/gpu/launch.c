/* Launching: which entry the arguments allow, and on what grid. */
#include "launch.h"

#include "tune.h"

#include <strings.h>

_Static_assert(sizeof(ambi_shape_geometry) + AMBI_MAX_PARAMETER_BYTES <= 4096,
               "a launch takes 4096 bytes of arguments");

static void set_divisor(uint64_t divisor, unsigned long long *magic, unsigned char *shift) {
    if (divisor == 1) return;
    *shift = (unsigned char)(63 - __builtin_clzll(divisor - 1));
    __extension__ unsigned __int128 scaled = (unsigned __int128)1 << (64 + *shift);
    *magic = (unsigned long long)((scaled + divisor - 1) / divisor);
}

static void describe_range(const ambi_launch *launch, ambi_shape_geometry *g) {
    const ambi_span *span = &launch->span;
    *g = (ambi_shape_geometry){.begin = {span->begin[0], span->begin[1], span->begin[2]},
                               .height = (uint64_t)(span->end[1] - span->begin[1]),
                               .width = (uint64_t)(span->end[2] - span->begin[2]),
                               .count = (uint64_t)span->count};
    if (launch->kernel->rank > 1) set_divisor(g->width, &g->width_magic, &g->width_shift);
    if (launch->kernel->rank > 2) set_divisor(g->height, &g->height_magic, &g->height_shift);
}

ambi_status ambi_gpu_start(pending_launch *p) {
    if (p->plan.launch->facts->flags & AMBI_FACT_PRINTS) AMBI_TRY(ambi_gpu_output_make_room(p->stream));
    gpu_extent grid = p->plan.grid;
    for (uint64_t left = grid.x;; p->geometry.first += p->plan.block.x * MAX_GRID_X) {
        grid.x = left < MAX_GRID_X ? left : MAX_GRID_X;
        GPU_TRY(WITH_ROOM(p->stream->device,
                          ambi_gpu_function_launch(p->function, p->stream->queue, grid, p->plan.block, p->arguments)));
        if (!(left -= grid.x)) return AMBI_OK;
    }
}

static bool plans_entry(pending_launch *p, const loaded_kernel *kernel, entry_kind kind) {
    const entry *self = &kernel->entries[kind];
    if (!self->shape) return false;
    p->function = kernel->functions[kind];
    p->plan.entry = self;
    p->plan.max_threads = (uint64_t)kernel->max_threads[kind];
    return self->shape->plan(&p->plan);
}

static bool takes_entry(pending_launch *p, const loaded_kernel *kernel, entry_kind kind) {
    if (!plans_entry(p, kernel, kind)) return false;
    const variant *way = &kernel->way;
    const bool is_named =
        (kind == ENTRY_FAST && (way->team || way->shape)) || (kind == ENTRY_PRIVATE && way->flags & VARIANT_CHECKED);
    ambi_gpu_note_entry(p->plan.launch, kernel, kind, is_named ? kernel->name : p->plan.entry->shape->name[kind]);
    return true;
}

/* Null if it cannot be had, as on a node with no compiler. */
static const loaded_kernel *checked_variant(const pending_launch *p) {
    const ambi_launch *launch = p->plan.launch;
    kernel_record *record = __atomic_load_n(launch->own, __ATOMIC_ACQUIRE);
    const loaded_kernel *found = NULL;
    if (!atomic_load(&record->lacks_checked) &&
        ambi_gpu_kernel_get(p->stream->device, launch, &(variant){.flags = VARIANT_CHECKED}, true, &found) == AMBI_OK)
        return found;
    atomic_store(&record->lacks_checked, true);
    ambi_gpu_services->note_reason(launch->kernel, "no private copies: a pointer does not start its allocation, and "
                                                   "the variant for that could not be compiled");
    return NULL;
}

/* The checked variant is compiled only for a launch that would gain from copies. */
static bool takes_private_entry(pending_launch *p, const loaded_kernel *kernel) {
    if (kernel->entries[ENTRY_PRIVATE].shape && ambi_gpu_has_guessed_extent(p->plan.launch))
        kernel = plans_entry(p, kernel, ENTRY_PRIVATE) ? checked_variant(p) : NULL;
    return kernel && takes_entry(p, kernel, ENTRY_PRIVATE);
}

/* A kernel lacks its plain entry only if the fast one takes every launch. */
static void choose_entry(pending_launch *p, const loaded_kernel *kernel) {
    const char *forced = kernel->forced_shape;
    bool is_legal = p->plan.launch->disjoint || kernel->way.flags & VARIANT_OVERLAPS;
    bool wants_plain = !is_legal || (forced && strcasecmp(forced, "plain") == 0);
    p->plan.is_forced = forced != NULL;
    if (wants_plain ? takes_entry(p, kernel, ENTRY_PLAIN) : takes_private_entry(p, kernel)) return;
    if (!takes_entry(p, kernel, ENTRY_FAST)) (void)takes_entry(p, kernel, ENTRY_PLAIN);
}

static ambi_status run(ambi_backend_stream *stream, const ambi_launch *launch, const loaded_kernel *kernel) {
    pending_launch p;
    p.stream = stream;
    p.function = NULL;
    p.second = kernel->second;
    p.plan = (launch_plan){.launch = launch,
                           .variant = &kernel->way,
                           .teams = &kernel->teams,
                           .processors = (uint64_t)stream->device->about.processors,
                           .geometry = &p.geometry,
                           .copies = &p.copies};
    describe_range(launch, &p.geometry);
    choose_entry(&p, kernel);
    uint32_t count = launch->kernel->parameter_count;
    for (uint32_t a = 0; a < count; a++)
        p.arguments[a] = (char *)launch->arguments + launch->kernel->parameters[a].offset;
    p.arguments[count] = &p.geometry;
    p.arguments[count + 1] = &p.copies;

    ambi_gpu_range_push(launch->kernel->name);
    bool has_teams = kernel->way.team && p.plan.entry == &kernel->entries[ENTRY_FAST];
    ambi_status status = has_teams        ? ambi_gpu_start_teams(&p)
                         : launch->chunks ? ambi_gpu_start_accumulating(&p)
                                          : ambi_gpu_start(&p);
    ambi_gpu_range_pop();
    return status;
}

ambi_status ambi_gpu_slot_launch(ambi_backend_stream *stream, const ambi_launch *launch) {
    ENTER_STREAM(stream);
    return ambi_gpu_run_tuned(stream, launch, run);
}
