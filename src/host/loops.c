/* Choosing among the host's builds of a kernel's loop, which ambi/detail/loops.h makes. */
#include "host.h"

#include "core/kernel.h"
#include "fusion.h"
#include "independence.h"
#include "ivdep.h"
#include "process/variables.h"
#include "profile/profile.h"

/* A row of fewer items than this, each of less than this cost, does not repay a vector loop's set-up. */
enum { SHORT_ROW = 8, LIGHT_ITEM = 20 };
/* In rows shorter than this, the items that fill no vector may take most of the time. */
enum { RAGGED_ROW = 64 };

static ambi_loop_kind widest_supported(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2"))
        return AMBI_LOOP_VECTOR;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq"))
        return AMBI_LOOP_AVX2;
    return AMBI_LOOP_AVX512;
#else
    return AMBI_LOOP_VECTOR;
#endif
}

static ambi_loop_kind widest_allowed(void) {
    uint64_t kind = widest_supported(), limit = ambi_setting_number(VARIABLE_SIMD);
    return (ambi_loop_kind)(limit && limit - 1 < kind ? limit - 1 : kind);
}

typedef struct listing {
    const ambi_kernel *kernel;
    host_loops *loops;
    bool disjoint;
    int count;
} listing;

/* Adds the build if this processor can run it, and it exists and keeps the bits. */
static bool add(listing *list, ambi_loop *loop, ambi_loop_kind needs) {
    uint32_t host = list->kernel->host;
    bool is_in_doubt = host & (AMBI_HOST_MAY_FUSE | AMBI_HOST_ASSUMES_DISJOINT) && !(host & AMBI_HOST_FP_CONTRACT);
    if (!loop || needs > list->loops->instructions || list->count == MAX_VECTOR_LOOPS) return false;
    bool is_fused = is_in_doubt && ambi_host_may_be_fused(loop);
    list->loops->was_fused |= is_fused;
    if (!is_fused) list->loops->vectorised[list->disjoint][list->count++] = loop;
    return !is_fused;
}

/* Adds the table's AVX-512 and AVX2 builds, or failing those the one for the program's own instructions. */
static bool add_widest(listing *list, ambi_loop *const *builds) {
    bool found = add(list, builds[AMBI_LOOP_AVX512], AMBI_LOOP_AVX512);
    found |= add(list, builds[AMBI_LOOP_AVX2], AMBI_LOOP_AVX2);
    return found || add(list, builds[AMBI_LOOP_VECTOR], AMBI_LOOP_VECTOR);
}

static void list_loops_of_1_0_0(listing *list, const ambi_facts *facts) {
    ivdep_safety safety = ambi_host_ivdep_safety(list->kernel, facts);
    bool is_safe = safety == IVDEP_ALWAYS_SAFE || (safety == IVDEP_SAFE_IF_DISJOINT && list->disjoint);
    if (!is_safe || !add_widest(list, list->kernel->loops))
        add(list, list->kernel->loops[AMBI_LOOP_WARY], AMBI_LOOP_AVX2);
}

static void list_loops(listing *list, const ambi_facts *facts) {
    const ambi_kernel *kernel = list->kernel;
    bool is_independent =
        (list->disjoint || kernel->host & AMBI_HOST_CLANG) && ambi_host_is_independent(kernel, facts, list->disjoint);
    /* Tests reach the other builds through AVX-512, or with the kernels that this one would get wrong. */
    bool is_forced = ambi_setting_number(VARIABLE_SHAPE) && list->loops->instructions < AMBI_LOOP_AVX512;
    bool needs_telling = is_independent && (is_forced || !list->disjoint || ambi_host_has_many_streams(facts));
    bool may_restrict = list->disjoint && !(facts->flags & AMBI_FACT_MIXES_POINTERS);
    if (needs_telling && (may_restrict || kernel->host & AMBI_HOST_CLANG)) add_widest(list, kernel->independent_loops);
    if (!may_restrict || !add_widest(list, kernel->disjoint_loops)) add_widest(list, kernel->loops);
}

/* Compilers take a gather, or a sum at a varying place, apart again, an element at a time. */
static bool may_gain_nothing(const ambi_facts *facts) {
    for (const ambi_pointer_fact *fact = facts->pointers; fact < facts->pointers + facts->pointer_count; fact++)
        if (fact->use & AMBI_USE_ANY && !(fact->use & (AMBI_USE_AFFINE | AMBI_USE_OWN_INDEX))) return true;
    return facts->flags & (AMBI_FACT_UNBOUNDED | AMBI_FACT_INDIRECT_READS);
}

host_loops ambi_host_loops(const ambi_kernel *kernel, const ambi_facts *facts) {
    host_loops loops = {.instructions = widest_allowed(), .may_gain_nothing = may_gain_nothing(facts)};
    for (int disjoint = 0; disjoint < 2; disjoint++)
        (kernel->host & AMBI_HOST_ASSUMES_DISJOINT ? list_loops_of_1_0_0
                                                   : list_loops)(&(listing){kernel, &loops, disjoint, 0}, facts);
    return loops;
}

static int64_t row_length(const ambi_launch *launch) { return launch->span.end[2] - launch->span.begin[2]; }

static bool has_short_rows(const ambi_launch *launch) {
    return row_length(launch) < SHORT_ROW && launch->facts->cost < LIGHT_ITEM;
}

static bool ends_past_its_type(const ambi_launch *launch) {
    return launch->span.end[2] > launch->kernel->indices[launch->kernel->rank - 1].max;
}

ambi_loop *ambi_host_loop(const ambi_launch *launch, const host_loops *loops) {
    uint64_t forced = ambi_setting_number(VARIABLE_SHAPE);
    ambi_loop *likeliest = loops->vectorised[launch->disjoint][0];
    if (!likeliest || (forced ? forced == FORCE_PLAIN : has_short_rows(launch)) || ends_past_its_type(launch))
        return launch->kernel->loops[AMBI_LOOP_STEPWISE];
    return likeliest;
}

int ambi_host_list_loops(const ambi_launch *launch, ambi_loop **loops, int room) {
    const host_loops *own = &launch->kernel->state->loops;
    ambi_loop *const *vectorised = own->vectorised[launch->disjoint];
    ambi_loop *stepwise = launch->kernel->loops[AMBI_LOOP_STEPWISE];
    int count = 0;
    loops[count++] = launch->loop;
    for (int v = 0; v < MAX_VECTOR_LOOPS && count < room && !ends_past_its_type(launch); v++)
        if (vectorised[v] && vectorised[v] != launch->loop) loops[count++] = vectorised[v];
    if (count < room && launch->loop != stepwise && (own->may_gain_nothing || row_length(launch) < RAGGED_ROW))
        loops[count++] = stepwise;
    return count;
}

/* On some processors any AVX-512 instruction slows the clock, which may be why a narrower loop was chosen. */
ambi_loop_kind ambi_host_instructions(const ambi_launch *launch) {
    const ambi_kernel *kernel = launch->kernel;
    ambi_loop_kind widest = kernel->state->loops.instructions;
    bool is_avx512 =
        launch->loop == kernel->loops[AMBI_LOOP_AVX512] || launch->loop == kernel->disjoint_loops[AMBI_LOOP_AVX512];
    return widest == AMBI_LOOP_AVX512 && !is_avx512 ? AMBI_LOOP_AVX2 : widest;
}

static const char *name_of(const ambi_kernel *kernel, ambi_loop *loop) {
    static const char *const names[AMBI_LOOP_KINDS][3] = {{"stepwise"},
                                                          {"base", "base-no-alias", "base-independent"},
                                                          {"avx2", "avx2-no-alias", "avx2-independent"},
                                                          {"avx512", "avx512-no-alias", "avx512-independent"},
                                                          {"avx2-may-alias"}};
    ambi_loop *const *const tables[] = {kernel->loops, kernel->disjoint_loops, kernel->independent_loops};
    for (int kind = 0; kind < AMBI_LOOP_KINDS; kind++)
        for (int table = 0; table < 3; table++)
            if (tables[table][kind] == loop && names[kind][table]) return names[kind][table];
    return "another loop";
}

static bool has_vector_builds(const ambi_kernel *kernel) {
    return kernel->loops[AMBI_LOOP_VECTOR] || kernel->loops[AMBI_LOOP_AVX2];
}

/* The core has said why a launch is not `disjoint`. What the user has asked for needs no reason. */
static void explain_loop(const ambi_launch *launch) {
    const ambi_kernel *kernel = launch->kernel;
    const host_loops *own = &kernel->state->loops;
    ambi_loop *likeliest = own->vectorised[launch->disjoint][0];
    if (ambi_setting_number(VARIABLE_SHAPE) || ambi_setting_number(VARIABLE_SIMD)) return;
    if (!has_vector_builds(kernel))
        ambi_profile_reason(kernel, "not vectorised: its file was compiled without -O");
    else if (own->was_fused)
        ambi_profile_reason(kernel, "not the widest build: gcc 12.1 and 12.2 fuse a product and a sum in it");
    else if (ends_past_its_type(launch))
        ambi_profile_reason(kernel, "not vectorised: the range ends at the greatest value of `%s`",
                            kernel->indices[kernel->rank - 1].declaration);
    else if (launch->loop == kernel->loops[AMBI_LOOP_STEPWISE] && has_short_rows(launch) && kernel->rank > 1)
        ambi_profile_reason(kernel, "not vectorised: `%s` takes fewer than %d values; put the longest axis last",
                            kernel->indices[kernel->rank - 1].declaration, SHORT_ROW);
    else if (!likeliest && own->instructions < AMBI_LOOP_AVX2)
        ambi_profile_reason(kernel, "not vectorised: this processor lacks AVX2");
    else if (launch->disjoint && launch->facts->flags & AMBI_FACT_MIXES_POINTERS && !(kernel->host & AMBI_HOST_CLANG))
        ambi_profile_reason(kernel,
                            "not a no-alias build: it compares two arrays' pointers, or takes one for a number");
}

void ambi_host_note_loop(const ambi_launch *launch) {
    if (!ambi_profile_wants_reasons()) return;
    ambi_kernel_note_variant(launch->kernel, name_of(launch->kernel, launch->loop));
    explain_loop(launch);
}
