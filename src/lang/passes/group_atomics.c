/* Gathers the atomic operations that an iteration scatters into one array, as into a cell's eight corners, into one
 * call at the end of the body. Finding which neighbouring threads may merge them is then done once, not for each. */
#include "lang/tree/walk.h"
#include "passes.h"

enum { MAX_SLOTS = 32 }; /* In all groups. Each holds an address and a value in registers. */

typedef struct group {
    uint32_t slots, next_slot;
    ambi_lang_symbol *function, *places, *values, *reached; /* The last three are arrays. */
} group;

typedef struct grouper {
    ambi_lang_context *c;
    group *groups;       /* For each pointer fact. */
    ambi_lang_map trips; /* From a loop to the variable that numbers its trips. */
    bool jumps_back;
} grouper;

static group *group_of(const grouper *g, const ambi_lang_node *node) {
    return node->flags & FLAG_SCATTERS && node->through ? &g->groups[node->through - 1] : NULL;
}

/* The most times that the cursor's node runs, or more than MAX_SLOTS. */
static uint32_t executions(const ambi_lang_cursor *at) {
    uint64_t count = 1;
    while ((at = at->parent) && count <= MAX_SLOTS)
        if (at->node->kind == NODE_LOOP)
            count *= has_known_trips(at->node) && at->node->trips && !at->node->inner ? at->node->trips : MAX_SLOTS + 1;
    return count <= MAX_SLOTS ? (uint32_t)count : MAX_SLOTS + 1;
}

static bool count_slots(void *data, ambi_lang_cursor *at) {
    grouper *g = data;
    group *self = group_of(g, at->node);
    g->jumps_back |= at->node->kind == NODE_GOTO && at->node->flags & FLAG_BACKWARD;
    if (!self || executions(at) > MAX_SLOTS) return true;
    self->slots += executions(at);
    self->function = at->node->function;
    return true;
}

static ambi_lang_node *number(ambi_lang_context *c, int64_t value) {
    return ambi_lang_integer(c, ambi_lang_basic_type(TYPE_INT), (uint64_t)value);
}

/* Once the loops round the call are unrolled, this is a constant, and the slot is a register. */
static ambi_lang_node *slot_of(grouper *g, const ambi_lang_cursor *at, uint32_t first) {
    ambi_lang_context *c = g->c;
    ambi_lang_node *slot = number(c, first);
    for (uint32_t stride = 1; (at = at->parent);) {
        if (at->node->kind != NODE_LOOP) continue;
        ambi_lang_symbol *trip = ambi_lang_get(&g->trips, at->node, 0);
        if (!trip) ambi_lang_put(c->pool, &g->trips, at->node, 0, trip = ambi_lang_new_local(c, NULL, slot->type));
        slot = ambi_lang_binary(c, '+', slot, ambi_lang_binary(c, '*', ambi_lang_variable(c, trip), number(c, stride)));
        stride *= at->node->trips;
    }
    return slot;
}

static ambi_lang_node *set_slot(ambi_lang_context *c, ambi_lang_symbol *array, ambi_lang_node *slot,
                                ambi_lang_node *value) {
    return ambi_lang_assign(c, ambi_lang_dereference(c, ambi_lang_binary(c, '+', ambi_lang_variable(c, array), slot)),
                            value);
}

/* `trip = -1; for (...) { trip++; body }`, unrolled. */
static void number_trips(ambi_lang_context *c, ambi_lang_cursor *at, ambi_lang_symbol *trip) {
    ambi_lang_node *loop = at->node;
    ambi_lang_node *start = ambi_lang_discard(ambi_lang_assign(c, ambi_lang_variable(c, trip), number(c, -1)));
    ambi_lang_node *count =
        ambi_lang_discard(ambi_lang_update(c, '+', ambi_lang_variable(c, trip), number(c, 1), false));
    count->next = loop->body;
    loop->body = AMBI_LANG_NODE(c, NODE_BLOCK, .items = count);
    loop->unroll = 0;
    (void)detach(loop);
    start->next = loop;
    ambi_lang_replace(at, AMBI_LANG_NODE(c, NODE_BLOCK, .items = start));
}

static void defer(void *data, ambi_lang_cursor *at) {
    grouper *g = data;
    ambi_lang_context *c = g->c;
    ambi_lang_symbol *trip = at->node->kind == NODE_LOOP ? ambi_lang_get(&g->trips, at->node, 0) : NULL;
    if (trip) number_trips(c, at, trip);
    group *self = group_of(g, at->node);
    if (!self || !self->places || executions(at) > MAX_SLOTS) return;
    ambi_lang_node *place = at->node->arguments, *value = detach(place), *slot = slot_of(g, at, self->next_slot);
    ambi_lang_list steps = {0};
    self->next_slot += executions(at);
    append(&steps, set_slot(c, self->reached, ambi_lang_clone(c, slot), number(c, 1)));
    append(&steps, set_slot(c, self->places, ambi_lang_clone(c, slot), place));
    ambi_lang_replace(at, ambi_lang_sequence(c, &steps, set_slot(c, self->values, slot, value)));
}

static ambi_lang_symbol *new_slots(ambi_lang_context *c, const ambi_lang_type *type, uint32_t count,
                                   ambi_lang_list *start) {
    ambi_lang_symbol *array = ambi_lang_new_local(c, NULL, ambi_lang_array_type(c, type, count, NULL));
    for (uint32_t slot = 0; slot < count; slot++)
        append(start, ambi_lang_discard(set_slot(c, array, number(c, slot), number(c, 0))));
    return array;
}

void ambi_lang_group_atomics(ambi_lang_context *c) {
    uint32_t count = c->kernel->facts.pointer_count, room = MAX_SLOTS;
    grouper g = {.c = c, .groups = ambi_lang_allocate(c->pool, count * sizeof *g.groups)};
    ambi_lang_list start = {0}, end = {0};
    (void)ambi_lang_walk(c->function->definition->body, count_slots, NULL, &g);
    for (group *self = g.groups; self < g.groups + count && !g.jumps_back; self++) {
        if (self->slots < 2 || self->slots > room) continue;
        room -= self->slots;
        self->places = new_slots(c, self->function->type->parameters[0], self->slots, &start);
        self->values = new_slots(c, self->function->type->target, self->slots, &start);
        self->reached = new_slots(c, ambi_lang_basic_type(TYPE_INT), self->slots, &start);
        ambi_lang_node *places = ambi_lang_address(c, ambi_lang_variable(c, self->places));
        places->next = ambi_lang_address(c, ambi_lang_variable(c, self->values));
        places->next->next = ambi_lang_address(c, ambi_lang_variable(c, self->reached));
        append(&end, AMBI_LANG_NODE(c, NODE_CALL, .flags = FLAG_MERGED | FLAG_DISCARDED, .function = self->function,
                                    .arguments = places));
    }
    if (!end.first) return;
    (void)ambi_lang_walk(c->function->definition->body, NULL, defer, &g);
    ambi_lang_wrap_body(c, &start, &end);
}
