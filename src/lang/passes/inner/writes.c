/* Checks what inner loops write: not their indices, and no one place from every iteration. It also finds the loops that
 * fold into an accumulator which they do not name. */
#include "inner_loops.h"

typedef struct finder {
    ambi_lang_context *c;
    ambi_lang_map homes;   /* From a local to the innermost inner loop that it is declared in. */
    ambi_lang_map skipped; /* The loops, of any kind, in which a jump so far may have skipped the current node. */
} finder;

/* The innermost loop round the cursor that names the variable in a clause, or null. */
static const ambi_lang_cursor *naming_loop(const ambi_lang_cursor *at, const ambi_lang_symbol *variable) {
    do at = inner_loop_round(at);
    while (at && !ambi_lang_clause_for(at->node, variable));
    return at;
}

static bool is_accumulator(const ambi_lang_cursor *at, const ambi_lang_symbol *variable) {
    return variable && variable->kind == SYMBOL_LOCAL && (variable->accumulator || naming_loop(at, variable));
}

static void order_loops(const ambi_lang_cursor *at, const ambi_lang_symbol *variable) {
    if (!is_accumulator(at, variable)) return;
    while ((at = inner_loop_round(at)) && !ambi_lang_clause_for(at->node, variable)) at->node->inner->is_ordered = true;
}

static void check_index(const finder *f, const ambi_lang_cursor *at, const ambi_lang_symbol *written) {
    for (const ambi_lang_cursor *loop = inner_loop_round(at); loop; loop = inner_loop_round(loop))
        if (loop->node->inner->index == written && at->node != loop->node->body->items)
            ambi_lang_refuse_at(f->c, at->node->token,
                                "'%s' is the index of an AMBI_FOR, and cannot be changed; compute another variable "
                                "from it, as in `int k = 2 * %s;`",
                                symbol_name(written), symbol_name(written));
}

/* Whether the node means the same in each of the loop's iterations. */
static bool is_uniform(const finder *f, const ambi_lang_node *node, const ambi_lang_node *loop) {
    ambi_lang_spend(f->c, 1);
    if (node->flags & FLAG_EFFECTS) return false;
    if (node->kind == NODE_VARIABLE) return ambi_lang_get(&f->homes, node->variable, 0) != loop;
    AMBI_LANG_EACH_CHILD (operand, node)
        if (!is_uniform(f, operand, loop)) return false;
    return true;
}

static bool always_runs(const ambi_lang_node *parent, const ambi_lang_node *child) {
    switch (parent->kind) {
    case NODE_IF: return child == parent->arms;
    case NODE_ARM:
    case NODE_CHOICE:
    case NODE_LOGICAL:
    case NODE_SWITCH: return child == parent->condition;
    case NODE_LOOP:
        if (parent->flags & FLAG_TESTS_LAST) return true;
        return child == parent->condition || (has_known_trips(parent) && parent->trips > 0);
    default: return true;
    }
}

/* The inner loop round the cursor, if it may have several iterations and each of them runs the cursor's node. */
static const ambi_lang_node *repeating_loop(const finder *f, const ambi_lang_cursor *at) {
    for (; at->parent; at = at->parent) {
        const ambi_lang_node *parent = at->parent->node;
        if (ambi_lang_get(&f->skipped, parent, 0)) break;
        if (is_inner_loop(parent))
            return at->node == parent->body && !(has_known_trips(parent) && parent->trips < 2) ? parent : NULL;
        if (!always_runs(parent, at->node)) break;
    }
    return NULL;
}

static void check_store(const finder *f, const ambi_lang_cursor *at) {
    const ambi_lang_node *target = at->node->target, *loop = repeating_loop(f, at);
    const ambi_lang_symbol *base = base_variable(target);
    check_index(f, at, holding_variable(target));
    if (!loop || is_accumulator(at, base) || !is_uniform(f, target, loop)) return;
    if (target->kind == NODE_VARIABLE)
        ambi_lang_refuse_at(f->c, at->node->token,
                            "every iteration of the AMBI_FOR over '%s' writes '%s', which they share; declare it "
                            "inside the loop, or name it in a clause such as AMBI_SUM(T, %s) or AMBI_COMBINE",
                            index_name(loop), symbol_name(base), symbol_name(base));
    ambi_lang_refuse_at(
        f->c, at->node->token,
        "every iteration of the AMBI_FOR over '%s' writes the same place in '%s'; declare it inside "
        "the loop, fold into a local that a clause such as AMBI_SUM or AMBI_COMBINE names, or use ambi_atomic_add",
        index_name(loop), base ? symbol_name(base) : "memory");
}

/* To the loop round it, a clause is a fold into its variable. */
static void check_clause(const finder *f, const ambi_lang_cursor *at, const ambi_lang_clause *clause) {
    const ambi_lang_symbol *variable = clause->variable;
    const ambi_lang_cursor *naming = naming_loop(at, variable);
    const ambi_lang_clause *outer = naming ? ambi_lang_clause_for(naming->node, variable) : NULL;
    check_index(f, at, variable);
    if (outer && (outer->kind != clause->kind || outer->combine != clause->combine))
        ambi_lang_refuse_at(f->c, at->node->token,
                            "the AMBI_FOR over '%s' folds into '%s' in another way than the one over '%s' round it; "
                            "give the inner loop a variable of its own",
                            index_name(at->node), symbol_name(variable), index_name(naming->node));
    order_loops(at, variable);
    const ambi_lang_node *loop = outer ? NULL : repeating_loop(f, at);
    if (loop && ambi_lang_get(&f->homes, variable, 0) != loop)
        ambi_lang_refuse_at(f->c, at->node->token,
                            "every iteration of the AMBI_FOR over '%s' folds into '%s', which they share; give that "
                            "loop the same clause, or declare the variable inside it",
                            index_name(loop), symbol_name(variable));
}

/* A continue or break may skip the rest of its loop, and a goto the rest of the inner loop that it cannot leave. */
static void note_jump(finder *f, const ambi_lang_cursor *at) {
    int kind = at->node->kind;
    for (at = at->parent; at; at = at->parent) {
        const ambi_lang_node *node = at->node;
        if (kind == NODE_BREAK && node->kind == NODE_SWITCH) return;
        if (kind == NODE_GOTO ? !is_inner_loop(node) : node->kind != NODE_LOOP) continue;
        ambi_lang_put(f->c->pool, &f->skipped, node, 0, f);
        return;
    }
}

static bool check_node(void *data, ambi_lang_cursor *at) {
    finder *f = data;
    const ambi_lang_node *node = at->node;
    bool stores = node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE;
    bool jumps = node->kind == NODE_GOTO || node->kind == NODE_BREAK || node->kind == NODE_CONTINUE;
    if (!stores && !jumps && node->kind != NODE_VARIABLE && !is_scope(node) && !is_inner_loop(node)) return true;
    const ambi_lang_cursor *loop = inner_loop_round(at);
    if (!loop) return true;
    for (const ambi_lang_symbol *local = is_scope(node) ? node->locals : NULL; local; local = local->next_in_block)
        ambi_lang_put(f->c->pool, &f->homes, local, 0, loop->node);
    if (stores) check_store(f, at);
    if (jumps) note_jump(f, at);
    if (node->kind == NODE_VARIABLE) order_loops(at, node->variable);
    if (is_inner_loop(node))
        AMBI_LANG_EACH_CLAUSE (clause, node->inner) check_clause(f, at, clause);
    return true;
}

void ambi_lang_check_inner_writes(ambi_lang_context *c, const ambi_lang_function *function) {
    (void)ambi_lang_walk(function->body, check_node, NULL, &(finder){.c = c});
}
