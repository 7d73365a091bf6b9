/* Takes out of a spread's statement the loads that every trip makes at an address which follows from its index. A
 * thread then starts those of several trips before it needs the first. A device's compiler would not move them past the
 * earlier trips' stores, or past the branches in a division. */
#include "teams.h"

enum {
    MOST_STEPS = 200,     /* Of one address. */
    MOST_LOAD_BYTES = 16, /* Of one load, */
    MOST_TRIP_BYTES = 64, /* and of a trip's. */
    BYTES_IN_FLIGHT = 160,
    MOST_BATCH = 8,
    MOST_NODES = 400, /* Of a statement that is worth repeating. */
    CALL_NODES = 3    /* For each unit of a callee's cost. */
};

typedef struct hoister {
    team_pass *t;
    team_spread *spread;
    ambi_lang_map early; /* For each array that a load has gone to, that load. */
    int steps;
    bool varies;
} hoister;

static bool is_private(const hoister *h, const ambi_lang_node *load) {
    return loaded_variable(load) && ambi_lang_team_variable(h->t, loaded_variable(load))->home == HOME_PRIVATE;
}

/* A thread with no trip loads for another's, with no barrier. So from memory that is written it may get a value that
 * the trip never sees, and no address may follow from that. */
static bool is_known_early(hoister *h, const ambi_lang_node *node) {
    if (++h->steps > MOST_STEPS || node->kind > NODE_CHOICE) return false;
    if (ambi_lang_axis_of(h->spread, node) >= 0) return h->varies = true;
    if (is_private(h, node))
        return ambi_lang_sole_value(h->t, node) && is_known_early(h, ambi_lang_sole_value(h->t, node));
    if (node->kind == NODE_LOAD) {
        const ambi_lang_symbol *variable = ambi_lang_root_variable(node->lvalue);
        const team_access *early = variable ? ambi_lang_get(&h->early, variable, 0) : NULL;
        h->varies |= early != NULL;
        if (early) return early->is_read_only;
        if (!variable && !(node->flags & FLAG_READ_ONLY)) return false;
    }
    if (node->kind == NODE_VARIABLE) return ambi_lang_team_variable(h->t, node->variable)->home == HOME_EACH_THREAD;
    AMBI_LANG_EACH_CHILD (operand, node)
        if (!is_known_early(h, operand)) return false;
    return true;
}

static bool expand_privates(void *data, ambi_lang_cursor *at) {
    const hoister *h = data;
    while (is_private(h, at->node) && ambi_lang_axis_of(h->spread, at->node) < 0)
        ambi_lang_replace(at, ambi_lang_clone(h->t->c, ambi_lang_sole_value(h->t, at->node)));
    return true;
}

/* Another trip's loads are made too, and dropped. In shared memory, checkers would take that for a race. */
static bool may_hoist(hoister *h, const team_access *all, const team_access *load) {
    const ambi_lang_node *lvalue = load->lvalue;
    if (!lvalue || !load->reads || !load->is_certain || load->variable || load->node->flags & FLAG_POSTFIX)
        return false;
    if (is_bit_field(lvalue) || lvalue->type->qualifiers & QUALIFIER_VOLATILE ||
        ambi_lang_size(lvalue->type) > MOST_LOAD_BYTES)
        return false;
    if (!load->is_read_only && !load->through && h->t->has_escapes) return false;
    for (const team_access *earlier = all; earlier != load && !load->is_read_only; earlier = earlier->next)
        if (++h->steps > MOST_STEPS || (earlier->writes && ambi_lang_may_alias(h->t, earlier, load))) return false;
    return is_known_early(h, lvalue) && h->varies;
}

/* The array's length is set once all are known. */
static void hoist(hoister *h, team_access *access, ambi_lang_symbol *place, ambi_lang_list *loads,
                  ambi_lang_link **types) {
    ambi_lang_context *c = h->t->c;
    ambi_lang_node *node = access->node;
    ambi_lang_type *type = ambi_lang_copy_type(c, ambi_lang_array_type(c, node->type, 1, NULL));
    ambi_lang_symbol *array = ambi_lang_new_local(c, NULL, type);
    ambi_lang_push(c->pool, types, type);
    ambi_lang_put(c->pool, &h->early, array, 0, access);
    ambi_lang_node *load =
        ambi_lang_value(c, ambi_lang_walk(ambi_lang_clone(c, access->lvalue), expand_privates, NULL, h));
    load->flags |= node->flags & FLAG_READ_ONLY;
    append(loads, assignment(c, subscripted(c, ambi_lang_variable(c, array), ambi_lang_variable(c, place)), load));
    ambi_lang_node *value =
        ambi_lang_value(c, subscripted(c, ambi_lang_variable(c, array), ambi_lang_variable(c, place)));
    become(node, node->kind == NODE_LOAD
                     ? value
                     : ambi_lang_assign(c, node->target, ambi_lang_binary(c, node->operation, value, node->value)));
}

static bool weigh(void *data, ambi_lang_cursor *at) {
    uint64_t *nodes = data;
    const ambi_lang_node *node = at->node;
    const ambi_lang_function *callee = node->kind == NODE_CALL && node->function ? node->function->definition : NULL;
    *nodes += node->kind == NODE_LOOP && !runs_at_most_once(node) ? MOST_NODES
              : callee                                            ? CALL_NODES * (uint64_t)callee->cost
                                                                  : 1;
    return *nodes <= MOST_NODES;
}

static int choose_batch(team_pass *t, const team_spread *spread, int64_t bytes) {
    uint64_t nodes = 0;
    int batch = bytes ? MOST_BATCH : MOST_BATCH / 2;
    (void)ambi_lang_walk(spread->loop->body, weigh, NULL, &nodes);
    if (nodes > MOST_NODES) return 1;
    while (batch * bytes > BYTES_IN_FLIGHT ||
           (spread->trips && (uint64_t)batch >= 2 * ambi_lang_spread_slots(t, spread)))
        batch /= 2;
    return batch;
}

int ambi_lang_hoist_loads(team_pass *t, team_spread *spread, ambi_lang_symbol *place, ambi_lang_list *loads) {
    hoister h = {.t = t, .spread = spread};
    ambi_lang_link *types = NULL;
    int64_t bytes = 0;
    team_access *all = choose_batch(t, spread, 1) > 1 ? ambi_lang_find_accesses(t, spread->loop) : NULL;
    for (team_access *each = all; each; each = each->next) {
        h.steps = 0;
        h.varies = false;
        if (!may_hoist(&h, all, each) || bytes + ambi_lang_size(each->lvalue->type) > MOST_TRIP_BYTES) continue;
        bytes += ambi_lang_size(each->lvalue->type);
        hoist(&h, each, place, loads, &types);
    }
    const int batch = choose_batch(t, spread, bytes);
    for (; types; types = types->next) {
        ambi_lang_type *type = types->item;
        type->length = batch;
        type->size *= batch;
    }
    return batch;
}
