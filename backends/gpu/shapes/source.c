/* Putting a kernel's source together: the dialect, what the front end prints, and the entries. */
#include "shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* device/dialect.cuh and scatter.cuh; geometry.h with common.cuh and elements.cuh; copies.cuh and checked_copies.cuh.
 */
extern const unsigned char ambi_gpu_dialect_text[], ambi_gpu_scatter_text[], ambi_gpu_common_text[],
    ambi_gpu_copies_text[], ambi_gpu_checked_copies_text[];
/* totals.cuh, device/team.cuh and lanes.cuh. */
extern const unsigned char ambi_gpu_totals_text[], ambi_gpu_team_text[], ambi_gpu_lanes_text[];

/* device/output.cuh; locals.h; and locals.cuh. */
extern const unsigned char ambi_gpu_output_text[], ambi_gpu_slots_text[], ambi_gpu_locals_text[];

enum { LIGHT_BLOCKS = 10 }; /* Measured on an H200, for elastic teams. */

void ambi_gpu_entry_name(const ambi_kernel *kernel, entry_kind kind, char name[ENTRY_NAME_BYTES]) {
    static const char *const kinds[] = {"plain", "fast", "private", "second"};
    size_t length = strspn(kernel->name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    snprintf(name, ENTRY_NAME_BYTES, "ambi_entry_%.*s_%s", (int)(length < 100 ? length : 100), kernel->name,
             kinds[kind]);
}

/* common.cuh and copies.cuh explain the macros that these write. */

static void write_kernel_macros(FILE *out, const ambi_kernel *kernel, const ambi_facts *facts) {
    fprintf(out, "\n#define AMBI_SHAPE_RANK %u\n", kernel->rank);
    fprintf(out, "#define AMBI_SHAPE_COMPARES %d\n", (facts->flags & AMBI_FACT_COMPARES_ACCUMULATOR) != 0);
    fputs("#define AMBI_SHAPE_EACH(VALUE, ACCUMULATOR)", out);
    for (uint32_t p = 0; p < kernel->parameter_count; p++) {
        const ambi_parameter *parameter = &kernel->parameters[p];
        if (parameter->kind == AMBI_PARAMETER_VALUE)
            fprintf(out, " VALUE(%u)", p);
        else
            fprintf(out, " ACCUMULATOR(%u, %u, %d)", p, parameter->count,
                    parameter->kind == AMBI_PARAMETER_MIN || parameter->kind == AMBI_PARAMETER_MAX);
    }
    fputc('\n', out);
}

static void write_variant_macros(FILE *out, const ambi_facts *facts, const variant *way) {
    fprintf(out, "#define AMBI_SHAPE_RESIDENT %u\n#define AMBI_SHAPE_FIX", way->resident);
    const uint64_t *value = way->values;
    for (uint64_t left = way->team ? 0 : way->fixed; left; left &= left - 1) {
        const ambi_factor *integer = &facts->integers[__builtin_ctzll(left)];
        fprintf(out, " ambi_store((char *)&p%u + %u, (ambi_piece<%u>)%#" PRIx64 "ull);", integer->parameter,
                integer->offset, integer->size, *value++);
    }
    fputc('\n', out);
}

static void write_copies(FILE *out, const ambi_facts *facts, const variant *way) {
    static const char *const types[] = {
        [AMBI_NUMBER_I32] = "int",           [AMBI_NUMBER_U32] = "unsigned", [AMBI_NUMBER_I64] = "long",
        [AMBI_NUMBER_U64] = "unsigned long", [AMBI_NUMBER_F32] = "float",    [AMBI_NUMBER_F64] = "double"};
    fputs("#define AMBI_SHAPE_SCATTERED(X)", out);
    int array = 0;
    for (const ambi_scatter_fact *fact = facts->scatters; fact; fact = fact->next) {
        const ambi_pointer_fact *pointer = &facts->pointers[fact->pointer];
        fprintf(out, " X(%d, %u, %u, %s, %u)", array++, pointer->parameter, pointer->offset, types[fact->type],
                fact->operation);
    }
    fprintf(out, "\n%s", (const char *)ambi_gpu_copies_text);
    if (way->flags & VARIANT_CHECKED) fputs((const char *)ambi_gpu_checked_copies_text, out);
}

static void write_entry(FILE *out, const ambi_kernel *kernel, const ambi_facts *facts, entry_kind kind,
                        const entry *self) {
    static const char *const bodies[] = {[ENTRY_PLAIN] = "ambi_body",
                                         [ENTRY_FAST] = "ambi_variant_body",
                                         [ENTRY_PRIVATE] = "ambi_variant_body",
                                         [ENTRY_SECOND] = "AMBI_SHAPE_READ_LANES"};
    char name[ENTRY_NAME_BYTES];
    ambi_gpu_entry_name(kernel, kind, name);
    fprintf(out, "#define AMBI_SHAPE_ENTRY %s\n#define AMBI_SHAPE_BODY %s\n#define AMBI_SHAPE_ITEMS %d\n", name,
            bodies[kind], self->items);
    fprintf(out, "#define AMBI_SHAPE_SHARES_LANES %d\n#define AMBI_SHAPE_PROMOTED(X)", self->shares_lanes);
    int element = 0;
    for (uint64_t left = self->promoted; left; left &= left - 1) {
        const ambi_pointer_fact *fact = &facts->pointers[__builtin_ctzll(left)];
        fprintf(out, " X(%d, %u, %u, %d)", element++, fact->parameter, fact->offset, (fact->use & AMBI_USE_READ) != 0);
    }
    fprintf(out, "\n%s", (const char *)self->shape->text);
    fputs("#undef AMBI_SHAPE_ENTRY\n#undef AMBI_SHAPE_BODY\n#undef AMBI_SHAPE_ITEMS\n#undef AMBI_SHAPE_PROMOTED\n"
          "#undef AMBI_SHAPE_SHARES_LANES\n",
          out);
}

/* A block's warps pass values through a stage: room for one, and then for up to 8 bytes a thread or one value a lane.
 */
static void write_team_dialect(FILE *out, const variant *way, const ambi_teams *teams) {
    uint32_t threads = way->flags & VARIANT_ELASTIC ? AMBI_SHAPE_LARGEST_TEAM : way->team;
    uint32_t words = (uint32_t)divide_up(teams->accumulator_bytes, 4), gathered = threads * (words < 2 ? words : 2);
    fprintf(out, "#define AMBI_TEAM_VALUE_WORDS %d\n", AMBI_TEAM_VALUE_BYTES / 4);
    fprintf(out, "#define AMBI_TEAM_STAGE_WORDS (AMBI_TEAM_VALUE_WORDS + %u)\n",
            gathered > WARP * words ? gathered : WARP * words);
    fputs((const char *)ambi_gpu_team_text, out);
}

static void write_team_macros(FILE *out, const ambi_kernel *kernel, const ambi_facts *facts, const variant *way,
                              const ambi_teams *teams) {
    char second[ENTRY_NAME_BYTES];
    ambi_gpu_entry_name(kernel, ENTRY_SECOND, second);
    fprintf(out, "#define AMBI_SHAPE_TEAM %u\n#define AMBI_SHAPE_BLOCK %u\n#define AMBI_SHAPE_SECOND %s\n", way->team,
            ambi_gpu_team_block(way, teams), second);
    fprintf(out, "#define AMBI_SHAPE_SHARED %u\n#define AMBI_SHAPE_SCRATCH %u\n", teams->shared_bytes,
            teams->scratch_bytes);
    const bool has_copies = way->flags & VARIANT_PRIVATE;
    fprintf(out, "#define AMBI_SHAPE_HAS_COPIES %d\n#define AMBI_SHAPE_LEAST_BLOCKS %d\n", has_copies,
            facts->cost <= LIGHT_COST / 4 && !has_copies ? LIGHT_BLOCKS : 1);
    if (!ambi_gpu_has_accumulators(kernel)) return;
    fputs((const char *)ambi_gpu_lanes_text, out);
    write_entry(out, kernel, facts, ENTRY_SECOND, &(entry){.shape = &ambi_gpu_shape_folds, .items = 1});
}

static ambi_status print_bodies(const ambi_kernel *kernel, const variant *way, const entry *fast, char **text) {
    if (!fast->shape) return ambi_gpu_services->kernel_source(kernel, text);
    ambi_variant request = {.size = sizeof request,
                            .flags =
                                way->flags & VARIANT_OVERLAPS ? 0 : AMBI_VARIANT_DISJOINT | AMBI_VARIANT_MERGES_ATOMICS,
                            .promoted = fast->promoted};
    if (way->team) request = ambi_gpu_team_request(way);
    return ambi_gpu_services->variant_source(kernel, &request, text);
}

ambi_status ambi_gpu_kernel_source(const ambi_kernel *kernel, const ambi_facts *facts, const variant *way,
                                   char **source) {
    entry entries[ENTRY_KINDS];
    ambi_teams teams;
    char *bodies = NULL, *text = NULL;
    size_t bytes = 0;
    ambi_gpu_choose_entries(kernel, facts, way, entries);
    if (way->team) AMBI_TRY(ambi_gpu_survey_teams(kernel, way, &teams));
    const bool is_checked = way->flags & VARIANT_CHECKED;
    const entry_kind with_copies = way->flags & VARIANT_PRIVATE ? ENTRY_FAST : ENTRY_PRIVATE;
    AMBI_TRY(print_bodies(kernel, way, &entries[is_checked ? with_copies : ENTRY_FAST], &bodies));
    FILE *out = open_memstream(&text, &bytes);
    bool written = out != NULL;
    if (out) {
        fputs((const char *)ambi_gpu_dialect_text, out);
        fputs((const char *)ambi_gpu_intrinsics_text, out);
        if (facts->scatters) fprintf(out, "#define AMBI_CHECKS_COPIES %d\n%s", is_checked, ambi_gpu_scatter_text);
        if (facts->flags & AMBI_FACT_PRINTS) fputs((const char *)ambi_gpu_output_text, out);
        if (has_locals_in_slots(facts)) fprintf(out, "%s%s", ambi_gpu_slots_text, ambi_gpu_locals_text);
        if (way->team) write_team_dialect(out, way, &teams);
        fputs(bodies, out);
        write_kernel_macros(out, kernel, facts);
        write_variant_macros(out, facts, way);
        fputs((const char *)ambi_gpu_common_text, out);
        if (ambi_gpu_has_accumulators(kernel)) fputs((const char *)ambi_gpu_totals_text, out);
        if (way->team) write_team_macros(out, kernel, facts, way, &teams);
        for (entry_kind kind = 0; kind < ENTRY_KINDS; kind++) {
            if (!entries[kind].shape) continue;
            if (kind == with_copies) write_copies(out, facts, way);
            write_entry(out, kernel, facts, kind, &entries[kind]);
        }
        written = !ferror(out);
        written &= fclose(out) == 0 && text;
    }
    free(bodies);
    if (!written) {
        free(text);
        return NO_HOST_MEMORY();
    }
    *source = text;
    return AMBI_OK;
}
