/* Lists what a piece of the body does to memory that more than one thread can reach. */
#include "teams.h"

enum { MOST_CALL_DEPTH = 8 };

/* What a function may do, in any of the memory that it is given. */
typedef struct summary {
    bool reads, writes;
} summary;

typedef struct collector {
    team_pass *t;
    team_access *first, **end;
    team_spread *spread;
    int conditions; /* Round the walk, within the spread. */
    bool may_have_left;
    int depth; /* Of calls. Above 0 it only fills `callee`. */
    summary callee;
} collector;

static bool enter(void *data, ambi_lang_cursor *at);
static void leave(void *data, ambi_lang_cursor *at);

static summary summary_of(const collector *k, const ambi_lang_node *call) {
    const summary anything = {true, true};
    if (!call->function) return anything;
    if (call->function->builtin)
        return changes_memory(call->function->builtin) ? anything : (summary){passes_pointer(call), false};
    summary *known = ambi_lang_get(&k->t->summaries, call->function, 0);
    if (known || k->depth == MOST_CALL_DEPTH) return known ? *known : anything;
    known = AMBI_LANG_NEW(k->t->c->pool, summary);
    *known = anything; /* For a call of itself. */
    ambi_lang_put(k->t->c->pool, &k->t->summaries, call->function, 0, known);
    collector inside = {.t = k->t, .depth = k->depth + 1};
    (void)ambi_lang_walk(call->function->definition->body, enter, leave, &inside);
    return *known = inside.callee;
}

static void add(collector *k, team_access access) {
    if (k->depth) {
        k->callee.reads |= access.reads && !access.is_read_only;
        k->callee.writes |= access.writes;
        return;
    }
    access.spread = k->spread;
    access.is_certain = !k->conditions && !k->may_have_left;
    *k->end = AMBI_LANG_NEW(k->t->c->pool, team_access);
    **k->end = access;
    k->end = &(*k->end)->next;
}

static void note_lvalue(collector *k, ambi_lang_node *node, ambi_lang_node *lvalue) {
    ambi_lang_symbol *variable = ambi_lang_root_variable(lvalue);
    if (variable && (k->depth || ambi_lang_team_variable(k->t, variable)->home != HOME_TEAM)) return;
    add(k, (team_access){.node = node,
                         .lvalue = lvalue,
                         .variable = variable,
                         .through = k->t->variant->flags & AMBI_VARIANT_DISJOINT && !variable ? lvalue->through : 0,
                         .reads = node->kind == NODE_LOAD || node->kind == NODE_UPDATE,
                         .writes = node->kind != NODE_LOAD,
                         .is_read_only = node->flags & FLAG_READ_ONLY});
}

/* Whether the node's parent may run without it, or run it again. */
static bool is_conditional(const collector *k, const ambi_lang_cursor *at) {
    const ambi_lang_node *parent = at->parent ? at->parent->node : NULL;
    if (!parent || !k->spread || at->node == k->spread->loop || parent == k->spread->loop) return false;
    bool chooses = parent->kind == NODE_LOGICAL || parent->kind == NODE_CHOICE || parent->kind == NODE_IF ||
                   parent->kind == NODE_ARM || parent->kind == NODE_SWITCH;
    return parent->kind == NODE_LOOP || (chooses && at->node != parent->children[0]);
}

static bool enter(void *data, ambi_lang_cursor *at) {
    collector *k = data;
    if (spread_of(k->t, at->node)) {
        k->spread = spread_of(k->t, at->node);
        k->may_have_left = false;
    }
    k->conditions += is_conditional(k, at);
    k->may_have_left |= at->node->kind >= NODE_LABEL && at->node->kind != NODE_BREAK;
    return true;
}

static void leave(void *data, ambi_lang_cursor *at) {
    collector *k = data;
    ambi_lang_node *node = at->node, *lvalue = node->kind == NODE_ZERO ? node->target : accessed_lvalue(node);
    if (lvalue) note_lvalue(k, node, lvalue);
    if (node->kind == NODE_CALL) {
        const summary call = summary_of(k, node);
        if (call.reads || call.writes) add(k, (team_access){.node = node, .reads = call.reads, .writes = call.writes});
        /* It may hold an assertion that guards what follows. */
        k->may_have_left |=
            call.writes && !(node->function && node->function->builtin && node->function->builtin->role < ROLE_ASSERT);
    }
    k->conditions -= is_conditional(k, at);
    if (k->spread && node == k->spread->loop) k->spread = NULL;
}

team_access *ambi_lang_find_accesses(team_pass *t, const ambi_lang_node *node) {
    collector k = {.t = t};
    k.end = &k.first;
    (void)ambi_lang_walk(node, enter, leave, &k);
    return k.first;
}

/* An argument that some lvalue is marked as lying behind is reached in no other way. */
bool ambi_lang_may_alias(team_pass *t, const team_access *a, const team_access *b) {
    if (a->is_read_only || b->is_read_only) return false;
    if (a->through || b->through) return a->through == b->through;
    if (a->variable && b->variable) return a->variable == b->variable;
    const ambi_lang_symbol *variable = a->variable ? a->variable : b->variable;
    return !variable || ambi_lang_team_variable(t, variable)->escapes;
}
