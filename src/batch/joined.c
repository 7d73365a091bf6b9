/* Describing a joined kernel to a backend: its parameters, its facts, and each launch's arguments. */
#include "joined.h"

#include "core/names.h"
#include "process/process.h"
#include "process/sanitizer.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    BLOCK_ALIGNMENT = 16, /* The most that a part's arguments may need. */
    MAX_STACK_BYTES = 1024,
    ITEM_ALIGNMENT = 32, /* Parts that run side by side share no warp. */
    FREE_KERNELS = 64,   /* After so many, a process makes one more a second. */
    NAME_BYTES = 160
};

const char *ambi_why_never_joined(const ambi_backend *table, const ambi_launch *launch) {
    const uint32_t flags = launch->facts->flags;
    if (flags & AMBI_FACT_PRINTS) return "prints";
    if (flags & (AMBI_FACT_INDIRECT_READS | AMBI_FACT_INDIRECT_WRITES)) return "follows pointers from memory";
    if (flags & AMBI_FACT_ATOMICS) return "has atomics";
    if (!table->prepare_joined) return launch->chunk ? "has a hint from ambi_dynamic" : NULL;
    if (launch->block) return "has a hint from ambi_block";
    if (flags & AMBI_FACT_INNER_LOOPS) return "has inner loops";
    if (flags & AMBI_FACT_RECURSIVE || launch->facts->stack_bytes > MAX_STACK_BYTES) return "needs much stack";
    if (launch->kernel->host & AMBI_HOST_FP_CONTRACT) return "lets the compiler contract, which could change bits";
    return launch->kernel->arguments_alignment > BLOCK_ALIGNMENT ? "has an over-aligned parameter" : NULL;
}

static size_t aligned(size_t bytes) { return (bytes + BLOCK_ALIGNMENT - 1) / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT; }

static size_t count_accumulators(const ambi_kernel *kernel) {
    size_t count = 0;
    for (uint32_t p = 0; p < kernel->parameter_count; p++) count += kernel->parameters[p].kind != AMBI_PARAMETER_VALUE;
    return count;
}

bool ambi_launches_fit_together(const ambi_backend *table, const ambi_launch *const *launches, size_t count) {
    _Static_assert(sizeof(element_places) < MAX_PARTS * sizeof(part_range), "the ranges take the most room");
    size_t accumulators = 0, bytes = MAX_PARTS * sizeof(part_range) + MAX_JOINED_ACCUMULATORS * sizeof(void *);
    for (size_t l = 0; l < count; l++) {
        accumulators += count_accumulators(launches[l]->kernel);
        bytes += aligned(launches[l]->kernel->arguments_size);
    }
    return accumulators <= MAX_JOINED_ACCUMULATORS && (!table->prepare_joined || bytes <= AMBI_MAX_PARAMETER_BYTES);
}

const char *ambi_joined_name(const part *parts, size_t count) {
    char name[NAME_BYTES] = "";
    for (size_t p = 0, used = 0; p < count && used < sizeof name; p++)
        used += (size_t)snprintf(name + used, sizeof name - used, p ? "+%s" : "%s", parts[p].launch->kernel->name);
    return ambi_lasting_name(name);
}

/* Gives its number. */
static uint32_t add_parameter(joined_kernel *self, ambi_parameter added, size_t bytes, size_t alignment) {
    ambi_kernel *kernel = &self->state.kernel;
    added.offset = (uint32_t)((kernel->arguments_size + alignment - 1) / alignment * alignment);
    kernel->arguments_size = added.offset + (uint32_t)bytes;
    self->parameters[kernel->parameter_count] = added;
    return kernel->parameter_count++;
}

static void add_value(joined_kernel *self, const char *declaration, size_t bytes, size_t alignment) {
    const ambi_parameter value = {declaration, .size = (uint32_t)bytes, .alignment = (uint32_t)alignment};
    (void)add_parameter(self, value, bytes, alignment);
}

static size_t origins_bytes(const recipe *r) { return r->element_count * sizeof(uintptr_t); }
static size_t strides_bytes(const recipe *r) { return r->layout_count * sizeof(int64_t[AMBI_MAX_RANK]); }

static void list_parameters(joined_kernel *self) {
    const recipe *r = &self->recipe;
    for (size_t p = 0; p < r->part_count; p++)
        add_value(self, "struct part", self->parts[p]->arguments_size, self->parts[p]->arguments_alignment);
    if (r->join == AMBI_JOIN_BESIDE)
        add_value(self, "struct ranges", r->part_count * sizeof(part_range), sizeof(int64_t));
    else
        add_value(self, "struct places", origins_bytes(r) + strides_bytes(r) + sizeof(int64_t), sizeof(int64_t));
    for (size_t p = 0; p < r->part_count; p++)
        for (uint32_t n = 0; n < self->parts[p]->parameter_count; n++)
            if (self->parts[p]->parameters[n].kind != AMBI_PARAMETER_VALUE)
                (void)add_parameter(self, self->parts[p]->parameters[n], sizeof(void *), sizeof(void *));
    self->state.has_accumulators = self->state.kernel.parameter_count > r->part_count + 1U;
}

static ambi_pointer_fact describe_element(const joined_kernel *self, uint32_t number) {
    const kept_element *element = &self->recipe.elements[number];
    const bool is_own = self->state.kernel.rank == 1 && self->recipe.is_dense[element->layout];
    return (ambi_pointer_fact){.name = "an array",
                               .parameter = self->recipe.part_count,
                               .offset = number * (uint32_t)sizeof(uintptr_t),
                               .element_size = element->size,
                               .use = AMBI_USE_ALWAYS | AMBI_USE_SIMPLE | (element->is_loaded ? AMBI_USE_READ : 0) |
                                      (element->writers ? AMBI_USE_WRITE : 0) |
                                      (is_own ? AMBI_USE_OWN_INDEX | AMBI_USE_PROMOTABLE : 0)};
}

/* The parts' other pointers are only read. */
static void list_pointers(joined_kernel *self) {
    const recipe *r = &self->recipe;
    uint32_t *count = &self->facts.pointer_count;
    for (; *count < r->element_count; ++*count) self->pointers[*count] = describe_element(self, *count);
    for (uint32_t p = 0; p < r->part_count; p++) {
        const ambi_facts *facts = self->parts[p]->state->facts;
        for (uint32_t n = 0; n < facts->pointer_count; n++) {
            const ambi_pointer_fact *fact = &facts->pointers[n];
            if (!(fact->use & AMBI_USE_ANY) || (n < MAX_PINNED && r->element_of[p][n])) continue;
            const uint32_t offset = self->parts[p]->parameters[fact->parameter].offset + fact->offset;
            self->pointers[(*count)++] = (ambi_pointer_fact){"an array", p, offset, fact->element_size, AMBI_USE_READ};
        }
    }
}

static void list_integers(joined_kernel *self, uint32_t p) {
    const ambi_facts *own = self->parts[p]->state->facts;
    for (uint32_t n = 0; n < own->integer_count && self->facts.integer_count < MAX_JOINED_INTEGERS; n++) {
        ambi_factor *added = &self->integers[self->facts.integer_count++];
        *added = own->integers[n];
        added->offset += self->parts[p]->parameters[added->parameter].offset;
        added->parameter = p;
    }
}

/* Unless it stores last, its pointers may overlap in ways that facts cannot state, so none is listed. */
static void find_facts(joined_kernel *self) {
    const uint32_t inherited = AMBI_FACT_ASSERTS | AMBI_FACT_BINS | AMBI_FACT_UNBOUNDED | AMBI_FACT_INDEXED_LOCALS |
                               AMBI_FACT_COMPARES_ACCUMULATOR;
    ambi_facts *facts = &self->facts;
    facts->pointers = self->pointers;
    facts->integers = self->integers;
    facts->flags =
        self->recipe.stores_last ? AMBI_FACT_WRITES_LAST : AMBI_FACT_INDIRECT_READS | AMBI_FACT_INDIRECT_WRITES;
    for (uint32_t p = 0; p < self->recipe.part_count; p++) {
        const ambi_facts *own = self->parts[p]->state->facts;
        facts->flags |= own->flags & inherited;
        facts->stack_bytes += own->stack_bytes;
        list_integers(self, p);
        if (__builtin_add_overflow(facts->cost, own->cost, &facts->cost)) facts->cost = UINT32_MAX;
    }
    if (self->recipe.stores_last) list_pointers(self);
}

static joined_kernel *make(const recipe *wanted, const part *parts) {
    static const ambi_index item = {"int item", INT32_MIN, INT32_MAX};
    const ambi_kernel *first = parts->launch->kernel;
    const char *name = ambi_joined_name(parts, wanted->part_count);
    size_t pointers = 0;
    for (size_t p = 0; p < wanted->part_count; p++) pointers += parts[p].launch->facts->pointer_count;
    joined_kernel *self = name ? calloc(1, sizeof *self + pointers * sizeof(ambi_pointer_fact)) : NULL;
    if (!self) return NULL;
    memcpy(&self->recipe, wanted, sizeof *wanted);
    for (size_t p = 0; p < wanted->part_count; p++) self->parts[p] = parts[p].launch->kernel;
    self->state.name = name;
    self->state.facts = &self->facts;
    self->state.joined = self;
    self->state.kernel =
        (ambi_kernel){.size = sizeof(ambi_kernel),
                      .version = AMBI_KERNEL_VERSION,
                      .order_version = AMBI_ORDER_VERSION,
                      .rank = wanted->join == AMBI_JOIN_BESIDE ? 1 : first->rank,
                      .arguments_alignment = BLOCK_ALIGNMENT,
                      .name = name,
                      .body = {.text = "", .file = ambi_lasting_name(first->body.file), .line = first->body.line},
                      .indices = wanted->join == AMBI_JOIN_BESIDE ? &item : first->indices,
                      .parameters = self->parameters,
                      .state = &self->state};
    list_parameters(self);
    find_facts(self);
    return self;
}

/* Each costs a compile, and some programs have no end of sequences that come a few times. */
static bool may_make_another(void) {
    static _Atomic(uint64_t) count, first_second;
    const uint64_t now = (uint64_t)ambi_seconds();
    if (!atomic_load(&count)) atomic_store(&first_second, now);
    if (atomic_load(&count) + atomic_load(&first_second) >= FREE_KERNELS + now && !is_eager()) return false;
    atomic_fetch_add(&count, 1);
    return true;
}

/* Two threads may each make the same one, which does no harm. */
joined_kernel *ambi_joined_get(const part *parts, size_t count, ambi_join join) {
    static _Atomic(joined_kernel *) last_made;
    recipe wanted;
    element_places places;
    ambi_recipe_find(parts, count, join, &wanted, &places);
    joined_kernel *self = atomic_load(&last_made);
    while (ambi_sanitizer_acquire(self) && !is_same_recipe(&self->recipe, &wanted)) self = self->made_before;
    if (self || !may_make_another() || !(self = make(&wanted, parts))) return self;
    ambi_sanitizer_release(self);
    self->made_before = atomic_load(&last_made);
    while (!atomic_compare_exchange_weak(&last_made, &self->made_before, self)) continue;
    return self;
}

void ambi_joined_set_values(const joined_kernel *self, const part *parts, char *arguments) {
    for (size_t p = 0; p < self->recipe.part_count; p++)
        memcpy(arguments + self->parameters[p].offset, parts[p].launch->arguments, self->parameters[p].size);
}

static ambi_span set_ranges(const joined_kernel *self, const part *parts, char *to) {
    uint32_t items = 0;
    for (size_t p = 0; p < self->recipe.part_count; p++) {
        const ambi_span *span = &parts[p].launch->span;
        const part_range range = {.begin = {span->begin[0], span->begin[1], span->begin[2]},
                                  .height = (uint32_t)(span->end[1] - span->begin[1]),
                                  .width = (uint32_t)(span->end[2] - span->begin[2]),
                                  .first = items,
                                  .count = (uint32_t)span->count};
        memcpy(to + p * sizeof range, &range, sizeof range);
        items += (range.count + ITEM_ALIGNMENT - 1) / ITEM_ALIGNMENT * ITEM_ALIGNMENT;
    }
    return (ambi_span){.end = {1, 1, items}, .count = items};
}

static void set_accumulators(const joined_kernel *self, const part *parts, ambi_launch *launch, char *arguments) {
    uint32_t number = self->recipe.part_count + 1U;
    for (const part *each = parts; each < parts + self->recipe.part_count; each++) {
        for (uint32_t p = 0; p < each->launch->kernel->parameter_count; p++) {
            const ambi_parameter *parameter = &each->launch->kernel->parameters[p];
            if (parameter->kind == AMBI_PARAMETER_VALUE) continue;
            memcpy(arguments + self->parameters[number].offset,
                   (const char *)each->launch->arguments + parameter->offset, sizeof(void *));
            launch->host_accumulators |= (each->launch->host_accumulators >> p & 1) << number++;
            launch->rounds = each->launch->rounds;
            launch->chunks = each->launch->chunks;
        }
    }
}

bool ambi_joined_set_places(joined_kernel *self, const part *parts, int backend_index, ambi_launch *launch,
                            char *arguments) {
    const recipe *r = &self->recipe;
    recipe wanted;
    element_places places;
    ambi_recipe_find(parts, r->part_count, r->join, &wanted, &places);
    if (!is_same_recipe(r, &wanted)) return false;

    char *own = arguments + self->parameters[r->part_count].offset;
    *launch = (ambi_launch){.kernel = &self->state.kernel,
                            .facts = &self->facts,
                            .arguments = arguments,
                            .span = r->join == AMBI_JOIN_BESIDE ? set_ranges(self, parts, own) : parts->launch->span,
                            .disjoint = r->stores_last,
                            .own = &self->state.own[backend_index]};
    memcpy(own, places.origins, origins_bytes(r));
    memcpy(own + origins_bytes(r), places.strides, strides_bytes(r));
    set_accumulators(self, parts, launch, arguments);
    ambi_joined_set_values(self, parts, arguments);
    return true;
}
