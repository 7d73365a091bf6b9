/* Lays out the team's arrays. One whose every use names the trip's own element goes to registers, where a thread keeps
 * the elements of its trips. One that neighbouring threads use by columns gets longer rows, so that they use different
 * banks of shared memory. */
#include "teams.h"

enum {
    MOST_RANK = 6,
    MOST_REGISTER_BYTES = 512,
    MOST_SLOTS = 128,
    MOST_UNROLLED = 32,
    BANK_ROW_BYTES = 64,
    WIDE_BYTES = 16
};

typedef struct element {
    const ambi_lang_symbol *array;
    int rank;
    ambi_lang_node *subscripts[MOST_RANK]; /* The last first. */
} element;

typedef struct array_uses {
    uint32_t elements, clearings;      /* Its mentions that name one element, and that clear all of it. */
    const team_spread *spread;         /* Of the first. */
    unsigned positions[TEAM_MAX_AXES]; /* Of the subscript that each axis's index is, as a bit. */
    bool crosses_threads, is_used_by_columns, is_used_in_runs;
    bool may_leave_row;    /* As a[0][k] does, when it walks all of `a`. */
    ambi_lang_link *loops; /* Those whose counters its other subscripts use. */
    ambi_lang_symbol *replacement;
} array_uses;

typedef struct arranger {
    team_pass *t;
    team_spread *spread;
    ambi_lang_map arrays;
} arranger;

/* Whether the node is a[i][j]..., with every subscript, of one of the team's arrays. A subscript of &a[i][0]
 * may run on into the next rows. */
static bool parse_element(team_pass *t, const ambi_lang_node *node, element *e) {
    if (is_array(node->type)) return false;
    for (e->rank = 0; node->kind == NODE_DEREFERENCE && e->rank < MOST_RANK; e->rank++) {
        const ambi_lang_node *pointer = node->pointer;
        const bool is_offset = pointer->kind == NODE_OFFSET && pointer->operation == '+'; /* That of a[0] is folded. */
        const ambi_lang_node *first = is_offset ? pointer->pointer : pointer;
        if (first->kind != NODE_ADDRESS) return false;
        e->subscripts[e->rank] = is_offset ? pointer->index : int_constant(t->c, 0);
        node = first->lvalue;
        if (!is_array(node->type) || first->type->target != node->type->target) return false;
        if (first->flags & FLAG_POINTED_INTO) return false;
    }
    if (node->kind != NODE_VARIABLE || !e->rank) return false;
    e->array = node->variable;
    const team_variable *known = ambi_lang_team_variable(t, e->array);
    return known->home == HOME_TEAM && !known->escapes;
}

static array_uses *uses_of(arranger *r, const ambi_lang_symbol *array) {
    if (!ambi_lang_get(&r->arrays, array, 0))
        ambi_lang_put(r->t->c->pool, &r->arrays, array, 0, AMBI_LANG_NEW(r->t->c->pool, array_uses));
    return ambi_lang_get(&r->arrays, array, 0);
}

static int axis_of_subscript(const team_spread *spread, const ambi_lang_node *node) {
    while (node->kind == NODE_CONVERT && is_integer(node->operand->type) &&
           node->type->size > node->operand->type->size)
        node = node->operand;
    return ambi_lang_axis_of(spread, node);
}

/* Whether the subscript is constant once some short loops round it are unrolled. It adds those to `loops`. */
static bool is_static(arranger *r, const ambi_lang_cursor *at, const ambi_lang_node *node, ambi_lang_link **loops) {
    if (node->kind == NODE_CONSTANT) return true;
    if (node->kind == NODE_CONVERT || node->kind == NODE_BINARY)
        return is_static(r, at, node->left, loops) && (!node->right || is_static(r, at, node->right, loops));
    const ambi_lang_node *value = ambi_lang_sole_value(r->t, node);
    if (value && loaded_variable(value) && !ambi_lang_sole_value(r->t, value))
        node = value; /* An inner loop's index. */
    while (at &&
           !(at->node->kind == NODE_LOOP && has_known_trips(at->node) && at->node->counter == loaded_variable(node)))
        at = at->parent;
    if (at) ambi_lang_push(r->t->c->pool, loops, at->node);
    return at && at->node->trips <= MOST_UNROLLED;
}

static void check_ownership(arranger *r, const ambi_lang_cursor *at, const element *e, array_uses *uses) {
    unsigned positions[TEAM_MAX_AXES] = {0};
    for (int s = 0; s < e->rank; s++) {
        int axis = axis_of_subscript(r->spread, e->subscripts[s]);
        if (axis >= 0 && !positions[axis])
            positions[axis] = 1U << s;
        else
            uses->crosses_threads |= !is_static(r, at, e->subscripts[s], &uses->loops);
    }
    if (!uses->spread) {
        uses->spread = r->spread;
        memcpy(uses->positions, positions, sizeof positions);
    }
    for (int a = 0; a < r->spread->axis_count; a++)
        uses->crosses_threads |= !positions[a] || positions[a] != uses->positions[a];
    uses->crosses_threads |=
        !ambi_lang_same_extents(uses->spread, r->spread) || uses->spread->is_chunked != r->spread->is_chunked;
}

/* Whether the value depends on `index`; or with null, on a variable that changes within a trip. */
static bool varies_with(team_pass *t, const ambi_lang_node *node, const ambi_lang_symbol *index, int steps) {
    const ambi_lang_symbol *variable = loaded_variable(node);
    if (variable && (index ? variable == index : ambi_lang_team_variable(t, variable)->writes > 1)) return true;
    if (steps && ambi_lang_sole_value(t, node)) return varies_with(t, ambi_lang_sole_value(t, node), index, steps - 1);
    AMBI_LANG_EACH_CHILD (operand, node)
        if (varies_with(t, operand, index, steps)) return true;
    return false;
}

static bool survey(void *data, ambi_lang_cursor *at) {
    arranger *r = data;
    element e;
    if (spread_of(r->t, at->node)) r->spread = spread_of(r->t, at->node);
    if (!r->spread && at->node->kind == NODE_ZERO && at->node->target->kind == NODE_VARIABLE)
        uses_of(r, at->node->target->variable)->clearings++;
    if (!parse_element(r->t, at->node, &e)) return true;
    array_uses *uses = uses_of(r, e.array);
    uses->elements++;
    uses->may_leave_row |=
        e.rank > 1 && e.subscripts[1]->kind == NODE_CONSTANT && e.subscripts[0]->kind != NODE_CONSTANT;
    uses->crosses_threads |= !r->spread;
    if (!r->spread) return true;
    check_ownership(r, at, &e, uses);
    for (int s = 1; s < e.rank; s++)
        uses->is_used_by_columns |=
            varies_with(r->t, e.subscripts[s], r->spread->axes[r->spread->axis_count - 1].index, 2);
    uses->is_used_in_runs |= varies_with(r->t, e.subscripts[0], NULL, 2);
    return true;
}

static void leave_spread(void *data, ambi_lang_cursor *at) {
    arranger *r = data;
    if (spread_of(r->t, at->node)) r->spread = NULL;
}

/* The array's type without the dimensions in `dropped`, and with `padding` more elements in the last. */
static const ambi_lang_type *reshaped(ambi_lang_context *c, const ambi_lang_type *type, unsigned dropped,
                                      int64_t padding, int *rank) {
    if (!is_array(type)) return type;
    const ambi_lang_type *target = reshaped(c, type->target, dropped, padding, rank);
    const int position = (*rank)++;
    return dropped >> position & 1 ? target
                                   : ambi_lang_array_type(c, target, type->length + (position ? 0 : padding), NULL);
}

static unsigned dropped_by(const array_uses *uses) {
    unsigned dropped = 0;
    for (int a = 0; a < TEAM_MAX_AXES && !uses->crosses_threads; a++) dropped |= uses->positions[a];
    return dropped;
}

static const ambi_lang_type *register_type(team_pass *t, const ambi_lang_symbol *array, const array_uses *uses) {
    if (uses->crosses_threads) return NULL;
    const ambi_lang_type *own = reshaped(t->c, array->type, dropped_by(uses), 0, &(int){0});
    const uint64_t slots = ambi_lang_spread_slots(t, uses->spread);
    if (slots > MOST_SLOTS || (int64_t)slots * ambi_lang_size(own) > MOST_REGISTER_BYTES) return NULL;
    return ambi_lang_array_type(t->c, own, (int64_t)slots, NULL);
}

/* Where a thread walks along a row, the rows stay aligned for wide loads. */
static const ambi_lang_type *padded_type(team_pass *t, const ambi_lang_symbol *array, const array_uses *uses) {
    const ambi_lang_type *row = array->type;
    while (is_array(row->target)) row = row->target;
    const int64_t bytes = ambi_lang_size(row->target), least = uses->is_used_in_runs ? WIDE_BYTES : 4;
    if (!uses->is_used_by_columns || uses->may_leave_row || !bytes || ambi_lang_size(row) % BANK_ROW_BYTES) return NULL;
    return reshaped(t->c, array->type, 0, (least + bytes - 1) / bytes, &(int){0});
}

static void choose_layout(arranger *r, const ambi_lang_symbol *array) {
    team_pass *t = r->t;
    array_uses *uses = ambi_lang_get(&r->arrays, array, 0);
    if (!uses || !uses->elements || uses->elements + uses->clearings != ambi_lang_team_variable(t, array)->mentions)
        return;
    const ambi_lang_type *type = register_type(t, array, uses);
    uses->crosses_threads = !type;
    if (!type) type = padded_type(t, array, uses);
    if (!type) return;
    uses->replacement = ambi_lang_new_local(t->c, NULL, type);
    uses->replacement->name = array->name;
    if (uses->crosses_threads) return;
    t->teams->register_bytes += (uint32_t)ambi_lang_size(type);
    ambi_lang_put(t->c->pool, &t->distributed, uses->replacement, 0, uses);
    for (const ambi_lang_link *link = uses->loops; link; link = link->next) ((ambi_lang_node *)link->item)->unroll = 0;
}

static bool enter_spread(void *data, ambi_lang_cursor *at) {
    arranger *r = data;
    if (spread_of(r->t, at->node)) r->spread = spread_of(r->t, at->node);
    return true;
}

static void rewrite(void *data, ambi_lang_cursor *at) {
    arranger *r = data;
    ambi_lang_context *c = r->t->c;
    ambi_lang_node *node = at->node;
    element e;
    if (node->kind == NODE_ZERO && node->target->kind == NODE_VARIABLE &&
        uses_of(r, node->target->variable)->replacement)
        node->target = ambi_lang_variable(c, uses_of(r, node->target->variable)->replacement);
    const array_uses *uses = parse_element(r->t, node, &e) ? uses_of(r, e.array) : NULL;
    if (!uses || !uses->replacement) return;
    ambi_lang_node *part = ambi_lang_variable(c, uses->replacement);
    if (!uses->crosses_threads) {
        part = subscripted(c, part, ambi_lang_variable(c, r->spread->slot));
        r->spread->is_unrolled = true;
    }
    for (int s = e.rank; s-- > 0;)
        if (!(dropped_by(uses) >> s & 1)) part = subscripted(c, part, e.subscripts[s]);
    ambi_lang_replace(at, part);
}

void ambi_lang_arrange_arrays(team_pass *t) {
    arranger r = {.t = t};
    (void)ambi_lang_walk(t->function->body, survey, leave_spread, &r);
    for (const ambi_lang_symbol *local = t->function->locals; local; local = local->next) choose_layout(&r, local);
    (void)ambi_lang_walk(t->function->body, enter_spread, rewrite, &r);
}
