/* What every kind of variant shares: fixed arguments, and classes of launches. */
#include "variants.h"

uint64_t ambi_gpu_integer_bits(const ambi_launch *launch, int k) {
    const ambi_parameter *parameters = launch->kernel->parameters;
    const ambi_factor integer = has_inner_loops(launch->facts)
                                    ? (ambi_factor){.parameter = (uint32_t)k, .size = parameters[k].size}
                                    : launch->facts->integers[k];
    uint64_t bits = 0;
    memcpy(&bits, (const char *)launch->arguments + parameters[integer.parameter].offset + integer.offset,
           integer.size);
    return bits;
}

void ambi_gpu_fix_arguments(const ambi_launch *launch, uint64_t integers, variant *way) {
    way->fixed = 0;
    for (int v = 0; v < MAX_FIXED; v++, integers &= integers - 1) {
        way->fixed |= integers & -integers;
        way->values[v] = integers ? ambi_gpu_integer_bits(launch, __builtin_ctzll(integers)) : 0;
    }
}

uint64_t ambi_gpu_changed_arguments(const ambi_launch *launch, const variant *way) {
    uint64_t changed = 0;
    const uint64_t *value = way->values;
    for (uint64_t left = way->fixed; left; left &= left - 1)
        if (ambi_gpu_integer_bits(launch, __builtin_ctzll(left)) != *value++) changed |= left & -left;
    return changed;
}

uint64_t ambi_gpu_size_class(const ambi_launch *launch, const prospects *known) {
    const uint64_t key =
        has_inner_loops(launch->facts) ? ambi_gpu_team_class(launch, known) : ambi_gpu_flat_class(launch);
    return (key * 64 + bit_length((uint64_t)launch->span.count) / 2) * 2 + launch->disjoint;
}

ambi_status ambi_gpu_find_prospects(const ambi_launch *launch, uint64_t processors, prospects *found) {
    if (has_inner_loops(launch->facts)) return ambi_gpu_find_team_prospects(launch, processors, found);
    ambi_gpu_find_flat_prospects(launch, processors, found);
    return AMBI_OK;
}

void ambi_gpu_list_rivals(const ambi_launch *launch, const prospects *known, const variant *best,
                          const variant *constants, variant_list *rivals) {
    if (has_inner_loops(launch->facts))
        ambi_gpu_list_team_rivals(known, best, constants, rivals);
    else
        ambi_gpu_list_flat_rivals(launch, known, best, constants, rivals);
}
