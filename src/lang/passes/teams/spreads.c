/* Chooses the inner loops that the team shares out, and joins directly nested ones. Each becomes
 *
 *     { copy the accumulators;  { start = begin; length = end - start; ... for each axis;  LOOP statement }  copy back
 * }
 *
 * where nothing sets the indices yet. The copies give the loop accumulators that no other code can reach. */
#include "teams.h"

enum { MOST_SPREADS = 256, MOST_GUARDED = 1024 };

typedef struct finder {
    team_pass *t;
    team_spread **end;
    int count;
} finder;

/* The inner loop of a block that has the shape which inner.h shows, or null. */
static ambi_lang_node *loop_in(const ambi_lang_node *block) {
    const ambi_lang_node *first = block->kind == NODE_BLOCK ? block->items : NULL, *second = first ? first->next : NULL;
    ambi_lang_node *loop = second ? second->next : NULL;
    return loop && is_inner_loop(loop) && first->kind == NODE_ASSIGN && second->kind == NODE_ASSIGN ? loop : NULL;
}

static uint64_t distance(const ambi_lang_node *begin, const ambi_lang_node *end) {
    if (begin->kind != NODE_CONSTANT || end->kind != NODE_CONSTANT || !is_integer(end->type)) return 0;
    bool rises = end->type->is_signed ? (int64_t)begin->bits < (int64_t)end->bits : begin->bits < end->bits;
    return rises && end->bits - begin->bits <= INT32_MAX ? end->bits - begin->bits : 0;
}

/* The most trips from a constant `begin`, where the end is a minimum with a constant; else 0. */
static uint64_t most_trips(team_pass *t, const ambi_lang_node *begin, const ambi_lang_node *end) {
    for (int steps = 0; steps < 4 && ambi_lang_sole_value(t, end); steps++) end = ambi_lang_sole_value(t, end);
    const ambi_lang_builtin *builtin = end->kind == NODE_CALL && end->function ? end->function->builtin : NULL;
    if (!builtin || builtin->role != ROLE_MIN) return distance(begin, end);
    return distance(begin, end->arguments->kind == NODE_CONSTANT ? end->arguments : end->arguments->next);
}

/* Takes over the block's first two statements, and the one that sets the index. */
static void add_axis(team_pass *t, team_spread *spread, const ambi_lang_node *block, ambi_lang_list *steps) {
    ambi_lang_context *c = t->c;
    ambi_lang_node *loop = loop_in(block), *begin = block->items->value, *end = block->items->next->value;
    team_axis *axis = &spread->axes[spread->axis_count++];
    *axis = (team_axis){.index = loop->inner->index, .begin = begin, .end = end, .most = most_trips(t, begin, end)};
    axis->extent = distance(begin, end);
    axis->is_guarded = !axis->extent && axis->most && axis->most <= MOST_GUARDED && !loop->inner->clause_count;
    if (axis->is_guarded) axis->extent = axis->most;

    const ambi_lang_type *count = ambi_lang_basic_type(begin->type->size > 4 ? TYPE_ULONG : TYPE_UINT);
    axis->start = ambi_lang_spill(c, steps, begin);
    ambi_lang_rename_variable(end, loop->inner->counter, axis->start);
    ambi_lang_symbol *limit = ambi_lang_spill(c, steps, end);
    ambi_lang_node *runs = ambi_lang_binary(c, '<', ambi_lang_variable(c, axis->start), ambi_lang_variable(c, limit));
    ambi_lang_node *length = ambi_lang_binary(c, '-', ambi_lang_convert(c, ambi_lang_variable(c, limit), count),
                                              ambi_lang_convert(c, ambi_lang_variable(c, axis->start), count));
    axis->length = ambi_lang_spill(c, steps, ambi_lang_choice(c, runs, length, ambi_lang_integer(c, count, 0)));
    loop->body->items = loop->body->items->next;
}

/* Whether the bound can be evaluated before the spread, even if that has no trips. */
static bool is_invariant(team_pass *t, const team_spread *spread, const ambi_lang_node *node) {
    if (node->flags & FLAG_EFFECTS || node->kind == NODE_DEREFERENCE || node->kind == NODE_STATEMENTS) return false;
    if (node->kind == NODE_BINARY && (node->operation == '/' || node->operation == '%') &&
        (node->right->kind != NODE_CONSTANT || node->right->bits == 0 || node->right->bits == UINT64_MAX))
        return false;
    for (int a = 0; a < spread->axis_count && node->kind == NODE_VARIABLE; a++)
        if (node->variable == spread->axes[a].index) return false;
    if (node->kind == NODE_CALL && passes_pointer(node)) return false;
    AMBI_LANG_EACH_CHILD (operand, node)
        if (!is_invariant(t, spread, operand)) return false;
    return true;
}

/* The later steps take an index for what the loop gave it, which a store through its address would make false. */
static bool may_spread(team_pass *t, const ambi_lang_node *loop) {
    return !loop->inner->is_ordered && !ambi_lang_team_variable(t, loop->inner->index)->escapes;
}

/* The block of an inner loop that is all of `body` and can join the spread, or null. */
static ambi_lang_node *nested_block(team_pass *t, const team_spread *spread, ambi_lang_node *body) {
    while (body->kind == NODE_BLOCK && body->items && !body->items->next) body = body->items;
    const ambi_lang_node *loop = body->items ? loop_in(body) : NULL;
    if (!loop || loop->inner->clause_count || !may_spread(t, loop) || spread->axis_count == TEAM_MAX_AXES) return NULL;
    return is_invariant(t, spread, body->items->value) && is_invariant(t, spread, body->items->next->value) ? body
                                                                                                            : NULL;
}

static void copy_elements(ambi_lang_context *c, ambi_lang_list *steps, ambi_lang_symbol *to, ambi_lang_symbol *from) {
    if (!is_array(to->type)) append(steps, assignment(c, ambi_lang_variable(c, to), ambi_lang_variable(c, from)));
    for (int64_t e = 0; is_array(to->type) && e < to->type->length; e++)
        append(steps, assignment(c, subscripted(c, ambi_lang_variable(c, to), int_constant(c, (uint64_t)e)),
                                 subscripted(c, ambi_lang_variable(c, from), int_constant(c, (uint64_t)e))));
}

static ambi_lang_node *with_own_accumulators(ambi_lang_context *c, const team_spread *spread) {
    ambi_lang_list before = {0}, after = {0};
    AMBI_LANG_EACH_CLAUSE (clause, spread->loop->inner) {
        ambi_lang_symbol *given = clause->variable, *own = ambi_lang_new_local(c, NULL, given->type);
        own->name = given->name;
        ambi_lang_rename_variable(spread->loop, given, own);
        copy_elements(c, &before, own, given);
        copy_elements(c, &after, given, own);
    }
    /* The bounds may change an accumulator. */
    ambi_lang_node **link = &spread->block->items;
    while (*link != spread->loop) link = &(*link)->next;
    *link = block_of(c, before.first);
    (*link)->next = spread->loop;
    spread->block->next = after.first;
    return block_of(c, spread->block);
}

static ambi_lang_node *make_spread(finder *f, ambi_lang_node *block) {
    team_pass *t = f->t;
    team_spread *spread = *f->end = AMBI_LANG_NEW(t->c->pool, team_spread);
    ambi_lang_list steps = {0};
    f->end = &spread->next;
    f->count++;
    spread->loop = loop_in(block);
    t->c->at = spread->loop->token;
    add_axis(t, spread, block, &steps);
    for (ambi_lang_node *body = spread->loop->body, *inner;
         !spread->loop->inner->clause_count && (inner = nested_block(t, spread, body));) {
        body = loop_in(inner)->body;
        add_axis(t, spread, inner, &steps);
        inner->items = body;
    }
    spread->trips = 1;
    for (int a = 0; a < spread->axis_count; a++) {
        spread->trips *= spread->axes[a].extent;
        if (spread->trips > INT32_MAX) spread->trips = 0;
    }
    spread->loop->condition = spread->loop->step = NULL;
    spread->slot = ambi_lang_new_local(t->c, NULL, ambi_lang_basic_type(TYPE_INT));
    append(&steps, spread->loop);
    spread->block = block_of(t->c, steps.first);
    ambi_lang_put(t->c->pool, &t->by_loop, spread->loop, 0, spread);
    return with_own_accumulators(t->c, spread);
}

/* A team passes its accumulators through a stage. */
static bool can_be_spread(team_pass *t, const ambi_lang_node *loop) {
    AMBI_LANG_EACH_CLAUSE (clause, loop->inner)
        if (ambi_lang_size(clause->variable->type) > AMBI_TEAM_VALUE_BYTES) return false;
    return may_spread(t, loop);
}

typedef struct search {
    team_pass *t;
    uint64_t least; /* Trips. */
    bool is_found;
} search;

static bool find_long_fold(void *data, ambi_lang_cursor *at) {
    search *s = data;
    const ambi_lang_node *node = at->node;
    if (!loop_in(node)) return node->kind >= NODE_BLOCK;
    uint64_t trips = distance(node->items->value, node->items->next->value);
    s->is_found |=
        loop_in(node)->inner->clause_count && (!trips || trips >= s->least) && can_be_spread(s->t, loop_in(node));
    return true;
}

static bool holds_fold(team_pass *t, const ambi_lang_node *loop, uint64_t least_trips) {
    search s = {.t = t, .least = least_trips};
    (void)ambi_lang_walk(loop->body, find_long_fold, NULL, &s);
    return s.is_found;
}

/* A few trips round a long fold leave more for a team to do inside them. With more, the backend chooses. */
static bool is_worth_spreading(const finder *f, const ambi_lang_node *block) {
    const ambi_lang_node *loop = loop_in(block);
    const uint64_t trips = distance(block->items->value, block->items->next->value);
    if (!can_be_spread(f->t, loop) || f->count == MOST_SPREADS) return false;
    if (trips && trips <= AMBI_LANG_SHORT_TRIPS && holds_fold(f->t, loop, 2 * trips + 1)) return false;
    if (!holds_fold(f->t, loop, TEAM_WARP)) return true;
    f->t->teams->flags |= AMBI_TEAMS_NEST | (loop->inner->clause_count ? AMBI_TEAMS_FOLDS_NEST : 0);
    return !(f->t->variant->flags & AMBI_VARIANT_INNERMOST);
}

/* An inner loop in outer code is serialised now, so that the later steps see all that it does. */
static bool find(void *data, ambi_lang_cursor *at) {
    finder *f = data;
    if (loop_in(at->node) && is_worth_spreading(f, at->node)) {
        ambi_lang_replace(at, make_spread(f, at->node));
        return false;
    }
    if (is_inner_loop(at->node)) ambi_lang_replace(at, ambi_lang_serialize_loop(f->t->c, at->node));
    return at->node->kind >= NODE_BLOCK;
}

/* So are those in spreads and in statement expressions, since a clause cannot follow its variable to another home. */
static void serialize_others(void *data, ambi_lang_cursor *at) {
    const team_pass *t = data;
    if (is_inner_loop(at->node) && !spread_of(t, at->node))
        ambi_lang_replace(at, ambi_lang_serialize_loop(t->c, at->node));
}

void ambi_lang_find_spreads(team_pass *t) {
    t->function->body = ambi_lang_walk(t->function->body, find, NULL, &(finder){t, &t->spreads, 0});
    (void)ambi_lang_walk(t->function->body, NULL, serialize_others, t);
}

int ambi_lang_axis_of(const team_spread *spread, const ambi_lang_node *node) {
    for (int a = 0; a < spread->axis_count; a++)
        if (loaded_variable(node) == spread->axes[a].index) return a;
    return -1;
}

bool ambi_lang_same_extents(const team_spread *a, const team_spread *b) {
    if (!a->trips || !b->trips || a->axis_count != b->axis_count) return false;
    for (int n = 0; n < a->axis_count; n++)
        if (a->axes[n].extent != b->axes[n].extent || a->axes[n].begin->bits != b->axes[n].begin->bits) return false;
    return true;
}

uint64_t ambi_lang_spread_slots(const team_pass *t, const team_spread *spread) {
    const uint64_t threads = t->variant->team, trips = spread->trips,
                   most = (uint64_t)AMBI_LANG_LANES * AMBI_LANG_MOST_CHUNKS;
    if (!spread->is_chunked || threads <= TEAM_WARP) return (trips + threads - 1) / threads;
    uint64_t chunk = (trips + most - 1) / most * AMBI_LANG_LANES, warps = threads / TEAM_WARP;
    if (chunk < AMBI_LANG_LEAST_CHUNK) chunk = AMBI_LANG_LEAST_CHUNK;
    if (trips < chunk) return (trips + AMBI_LANG_LANES - 1) / AMBI_LANG_LANES;
    return (trips + warps * chunk - 1) / (warps * chunk) * (chunk / AMBI_LANG_LANES);
}
