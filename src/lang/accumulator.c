/* Checks that accumulators are only folded into. Each holds a partial result that depends on how the range was cut,
 * so its value may flow nowhere but back into itself, and only through its own operation. */
#include "parser.h"

enum { MAX_CALL_DEPTH = 4 };

/* An attempt to read an expression as the accumulator's old value with others folded in. */
typedef struct fold {
    lang_parser *c;
    const lang_symbol *accumulator;
    const lang_node *place; /* What is assigned to. */
    ambi_parameter_kind kind;
    int calls;
    bool is_only_compared; /* The old value is never stored back. */
} fold;

static void check(lang_parser *c, const lang_node *node);
static bool is_fold(const fold *f, const lang_node *node);

_Noreturn static void refuse_use(lang_parser *c, const lang_node *at, const lang_symbol *symbol) {
    const char *name = symbol_name(symbol);
    const ambi_parameter *parameter = symbol->accumulator;
    if (parameter->kind == AMBI_PARAMETER_SUM)
        ambi_c_refuse_at(c, at->token,
                         "the accumulator '%s' holds a partial sum, so it may only be added to, in a statement such as "
                         "`%s%s%s += x;`; for a shared counter use ambi_atomic_add on device memory",
                         name, parameter->is_array ? "" : "*", name, parameter->is_array ? "[k]" : "");
    const char *function = parameter->kind == AMBI_PARAMETER_MIN ? "ambi_min" : "ambi_max";
    ambi_c_refuse_at(
        c, at->token,
        "the accumulator '%s' holds a partial result, so it may only be folded into, in a statement such as "
        "`*%s = %s(*%s, x);`%s",
        name, name, parameter->kind == AMBI_PARAMETER_COMBINE ? parameter->combine : function, name,
        parameter->kind == AMBI_PARAMETER_COMBINE ? "" : "; to keep its position too, use AMBI_COMBINE");
}

static bool is_accumulator(const lang_symbol *symbol) {
    return symbol && symbol->kind == SYMBOL_LOCAL && symbol->accumulator;
}

/* The accumulator of which the lvalue is an element, or null. */
static const lang_symbol *accumulator_at(const lang_node *lvalue) {
    if (lvalue->kind != NODE_DEREFERENCE) return NULL;
    const lang_node *pointer = lvalue->a;
    while (pointer->kind == NODE_OFFSET) pointer = pointer->a;
    const lang_symbol *symbol = loaded_variable(pointer);
    return is_accumulator(symbol) && (pointer == lvalue->a || symbol->accumulator->is_array) ? symbol : NULL;
}

static bool is_temporary(const lang_symbol *symbol) { return symbol && symbol->kind == SYMBOL_LOCAL && !symbol->name; }

static bool same_payload(const lang_node *a, const lang_node *b) {
    if (a->kind == NODE_MEMBER) return a->member->offset == b->member->offset && a->member->shift == b->member->shift;
    if (a->kind == NODE_CONSTANT) return memcmp(a->wide, b->wide, sizeof a->wide) == 0;
    if (a->kind != NODE_VARIABLE && a->kind != NODE_CALL && a->kind != NODE_FUNCTION) return true;
    return a->symbol == b->symbol || (is_temporary(a->symbol) && is_temporary(b->symbol));
}

static bool same_tree(lang_parser *c, const lang_node *a, const lang_node *b) {
    ambi_c_spend(c, 1);
    if (a->kind != b->kind || a->operation != b->operation || a->type->kind != b->type->kind || !same_payload(a, b))
        return false;
    for (int i = 0; i < 3; i++) {
        const lang_node *x = a->operands[i], *y = b->operands[i];
        for (; x && y; x = x->next, y = y->next)
            if (!same_tree(c, x, y)) return false;
        if (x || y) return false;
    }
    return true;
}

static bool same_value(lang_parser *c, const lang_node *a, const lang_node *b) {
    a = without_conversions(a);
    b = without_conversions(b);
    if (a->kind == NODE_CONSTANT && b->kind == NODE_CONSTANT && is_real(a->type) && is_real(b->type)) {
        lang_node x = *a, y = *b;
        x.next = y.next = NULL;
        return ambi_c_is_true(ambi_c_binary(c, TOKEN_EQUAL, ambi_c_convert(c, &x, y.type), &y));
    }
    return same_tree(c, a, b) && ambi_c_is_pure(a, false);
}

static bool mentions(const fold *f, const lang_node *node) {
    ambi_c_spend(f->c, 1);
    if (node->kind == NODE_VARIABLE) return node->symbol == f->accumulator || node->symbol->is_partial;
    LANG_EACH_OPERAND(operand, node)
    if (mentions(f, operand)) return true;
    return false;
}

/* An operand that is folded in. Other accumulators have no place in it either. */
static bool is_clean(const fold *f, const lang_node *node) {
    if (mentions(f, node)) return false;
    check(f->c, node);
    return true;
}

static bool folds_in(const fold *f, const lang_node *a, const lang_node *b) {
    return mentions(f, a) ? is_fold(f, a) && is_clean(f, b) : is_fold(f, b) && is_clean(f, a);
}

/* Whether partial results survive a trip through the type. */
static bool carries(const fold *f, const lang_type *type) {
    const lang_type *own = f->place->type;
    if (f->kind == AMBI_PARAMETER_COMBINE) return type->kind == own->kind;
    if (!is_integer(own))
        return is_complex(type) >= is_complex(own) && is_arithmetic(type) &&
               real_type(type)->kind >= real_type(own)->kind;
    if (f->kind == AMBI_PARAMETER_SUM) return is_integer(type) && type->size >= own->size && type->kind != TYPE_BOOL;
    /* A minimum starts from the largest integer, which must not round up out of range. */
    if (!is_integer(type))
        return is_floating(type) && (f->kind == AMBI_PARAMETER_MAX || f->is_only_compared || type->size > own->size);
    return type->is_signed == own->is_signed ? type->size >= own->size : type->is_signed && type->size > own->size;
}

/* Whether `test ? yes : no` is the lesser, or the greater, of the two. */
static bool is_selection(const fold *f, const lang_node *test, const lang_node *yes, const lang_node *no) {
    for (; test->kind == NODE_UNARY && test->operation == '!'; test = without_conversions(test->a)) {
        const lang_node *other = yes;
        yes = no;
        no = other;
    }
    if (test->kind != NODE_BINARY || f->kind == AMBI_PARAMETER_SUM || f->kind == AMBI_PARAMETER_COMBINE) return false;
    bool is_less = test->operation == '<' || test->operation == TOKEN_LESS_EQUAL;
    if (!is_less && test->operation != '>' && test->operation != TOKEN_GREATER_EQUAL) return false;
    f->c->kernel->facts.flags |= AMBI_FACT_COMPARES_ACCUMULATOR;
    bool keeps_order = is_less == (f->kind == AMBI_PARAMETER_MIN);
    return same_value(f->c, test->a, keeps_order ? yes : no) && same_value(f->c, test->b, keeps_order ? no : yes) &&
           folds_in(f, test->a, test->b);
}

static bool is_choice_fold(const fold *f, const lang_node *test, const lang_node *yes, const lang_node *no) {
    if (!mentions(f, test)) return is_clean(f, test) && is_fold(f, yes) && is_fold(f, no);
    return is_selection(f, without_conversions(test), yes, no);
}

static const lang_node *only_statement(const lang_node *node) {
    while (node && node->kind == NODE_BLOCK && node->a && !node->a->next) node = node->a;
    return node;
}

static const lang_node *returned_value(const lang_node *node) {
    node = only_statement(node);
    return node && node->kind == NODE_RETURN ? node->a : NULL;
}

/* A shared function such as `max`, whose body is `return a > b ? a : b;` or the same with an `if`. */
static bool is_fold_body(const fold *f, const lang_node *first) {
    if (returned_value(first)) return is_fold(f, returned_value(first));
    if (!first || first->kind != NODE_IF || first->a->next) return false;
    const lang_node *yes = returned_value(first->a->b), *no = returned_value(first->b ? first->b : first->next);
    return yes && no && is_choice_fold(f, first->a->a, yes, no);
}

static bool is_helper_fold(const fold *f, const lang_node *call, const lang_node *partial) {
    const lang_function *function = call->symbol->function;
    lang_symbol *parameter = function->parameters;
    for (const lang_node *argument = call->b; argument != partial; argument = argument->next)
        parameter = parameter->next;
    if (f->calls == MAX_CALL_DEPTH || !function->is_pure || parameter->is_partial) return false;
    fold inner = *f;
    inner.calls++;
    parameter->is_partial = true;
    bool result = is_fold_body(&inner, function->body->a);
    parameter->is_partial = false;
    return result;
}

static bool is_call_fold(const fold *f, const lang_node *call) {
    const lang_node *partial = NULL;
    for (const lang_node *argument = call->b; argument; argument = argument->next) {
        if (!partial && mentions(f, argument))
            partial = argument;
        else if (!is_clean(f, argument))
            return false;
    }
    if (!call->symbol || !partial || !is_fold(f, partial)) return false;
    const lang_builtin *builtin = call->symbol->builtin;
    if (f->kind == AMBI_PARAMETER_COMBINE) {
        const lang_kernel *kernel = f->c->kernel;
        if (call->symbol == kernel->accumulators[f->accumulator->accumulator - kernel->descriptor->parameters].combine)
            return true;
    }
    if (!builtin) return is_helper_fold(f, call, partial);
    if (f->kind == AMBI_PARAMETER_SUM) return builtin->role == ROLE_FMA && !partial->next;
    return f->kind != AMBI_PARAMETER_COMBINE && builtin->role == (f->kind == AMBI_PARAMETER_MIN ? ROLE_MIN : ROLE_MAX);
}

/* A macro such as `({ typeof(a) x = (a), y = (b); x > y ? x : y; })`. Its variables are seen nowhere else. */
static bool is_macro_fold(const fold *f, const lang_node *node) {
    bool is_valid = node->b != NULL;
    for (const lang_node *step = node->a; step && is_valid; step = step->next) {
        if (!(step->flags & (FLAG_EFFECTS | FLAG_LABELS)) && step->kind == NODE_CONVERT) continue;
        lang_symbol *variable = step->kind == NODE_ASSIGN && step->a->kind == NODE_VARIABLE ? step->a->symbol : NULL;
        if (!variable || !mentions(f, step->b)) {
            is_valid = is_clean(f, step) && !(step->flags & FLAG_JUMPS);
            continue;
        }
        is_valid = variable->scope > node->scope && is_fold(f, step->b);
        variable->is_partial = true;
    }
    is_valid = is_valid && is_fold(f, node->b);
    for (const lang_node *step = node->a; step; step = step->next)
        if (step->kind == NODE_ASSIGN && step->a->kind == NODE_VARIABLE) step->a->symbol->is_partial = false;
    return is_valid;
}

/* A long sum, which the parser has cut into pieces. */
static bool is_pieces_fold(const fold *f, const lang_node *piece) {
    lang_symbol *previous = NULL;
    bool is_valid = true;
    for (; piece->next && is_valid; piece = piece->next) {
        if (piece->kind != NODE_ASSIGN || piece->a->kind != NODE_VARIABLE || piece->a->symbol->name) break;
        if (!previous && is_clean(f, piece->b)) continue;
        is_valid = is_fold(f, piece->b);
        if (previous) previous->is_partial = false;
        previous = piece->a->symbol;
        previous->is_partial = true;
    }
    is_valid = is_valid && !piece->next && is_fold(f, piece);
    if (previous) previous->is_partial = false;
    return is_valid;
}

static bool is_fold(const fold *f, const lang_node *node) {
    if (!carries(f, node->type)) return false;
    switch (node->kind) {
    case NODE_LOAD:
        if (loaded_variable(node)) return loaded_variable(node)->is_partial;
        return same_tree(f->c, node->a, f->place) && ambi_c_is_pure(f->place, false);
    case NODE_CONVERT: return is_fold(f, node->a);
    case NODE_CHOICE: return is_choice_fold(f, node->a, node->b, node->c);
    case NODE_CALL: return is_call_fold(f, node);
    case NODE_STATEMENTS: return is_macro_fold(f, node);
    case NODE_SEQUENCE: return is_pieces_fold(f, node->a);
    case NODE_BINARY:
        if (f->kind != AMBI_PARAMETER_SUM) return false;
        if (node->operation == '-') return is_fold(f, node->a) && is_clean(f, node->b);
        return node->operation == '+' && folds_in(f, node->a, node->b);
    default: return false;
    }
}

static fold fold_into(lang_parser *c, const lang_node *place) {
    const lang_symbol *accumulator = accumulator_at(place);
    return (fold){c, accumulator, place, accumulator ? (ambi_parameter_kind)accumulator->accumulator->kind : 0,
                  0, false};
}

static void check_index(const fold *f) {
    const lang_node *pointer = f->place->a;
    uint32_t count = f->accumulator->accumulator->count;
    if (pointer->kind == NODE_OFFSET && pointer->a->kind == NODE_LOAD && pointer->b->kind == NODE_CONSTANT &&
        (pointer->operation == '-' || pointer->b->bits >= count))
        ambi_c_refuse_at(f->c, f->place->token, "the index is outside the accumulator '%s', which has %u elements",
                         symbol_name(f->accumulator), count);
    for (; pointer->kind == NODE_OFFSET; pointer = pointer->a) check(f->c, pointer->b);
}

static void check_store(const fold *f, const lang_node *store) {
    bool adds = f->kind == AMBI_PARAMETER_SUM && (store->operation == '+' || store->operation == '-');
    check_index(f);
    if (adds && !carries(f, store->b->type))
        ambi_c_refuse_at(f->c, store->token,
                         "adding a floating value to the integer accumulator '%s' would round partial sums; cast the "
                         "value, or make the accumulator a double",
                         symbol_name(f->accumulator));
    const lang_node *value = without_conversions(store->b);
    if (f->kind == AMBI_PARAMETER_MIN && is_integer(store->type) && is_floating(value->type) &&
        !carries(f, value->type) && mentions(f, value))
        ambi_c_refuse_at(
            f->c, store->token,
            "the integer accumulator '%s' does not survive a trip through %s; cast the other value, and use ambi_min",
            symbol_name(f->accumulator), value->type->name);
    bool folds = store->kind == NODE_UPDATE ? adds && is_clean(f, store->b) : is_fold(f, store->b);
    if (!folds || !(store->flags & FLAG_DISCARDED)) refuse_use(f->c, store, f->accumulator);
}

/* `if (x < *a) *a = x;`, perhaps with other conditions joined by &&. */
static bool is_guarded_fold(lang_parser *c, const lang_node *test, const lang_node *body) {
    const lang_node *store = only_statement(body);
    fold f = store->kind == NODE_ASSIGN ? fold_into(c, store->a) : (fold){0};
    if (!f.accumulator || !mentions(&f, test) || !(store->flags & FLAG_DISCARDED)) return false;
    for (test = without_conversions(test); test->kind == NODE_LOGICAL && test->operation == TOKEN_AND;) {
        bool is_left = mentions(&f, test->a);
        if (is_left ? !is_clean(&f, test->b) || !ambi_c_is_pure(test->b, false) : !is_clean(&f, test->a)) return false;
        test = without_conversions(is_left ? test->a : test->b);
    }
    f.is_only_compared = true;
    lang_node old = {.kind = NODE_LOAD, .type = store->type, .a = store->a};
    return is_selection(&f, test, store->b, &old);
}

static bool is_guarded(lang_parser *c, const lang_node *node) {
    if (node->kind == NODE_LOGICAL) return node->operation == TOKEN_AND && is_guarded_fold(c, node->a, node->b);
    return node->kind == NODE_CHOICE && !(node->c->flags & FLAG_EFFECTS) &&
           is_guarded_fold(c, node->a, without_conversions(node->b));
}

static void check(lang_parser *c, const lang_node *node) {
    if (node->kind == NODE_VARIABLE && is_accumulator(node->symbol)) refuse_use(c, node, node->symbol);
    if ((node->flags & FLAG_DISCARDED) && loaded_variable(node)) return; /* (void)total; */
    if (node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE) {
        fold f = fold_into(c, node->a);
        if (f.accumulator) {
            check_store(&f, node);
            return;
        }
    }
    if ((node->flags & FLAG_DISCARDED) && is_guarded(c, node)) return;
    LANG_EACH_OPERAND(operand, node) {
        bool is_last_arm = operand->kind == NODE_ARM && !operand->next && !node->b;
        if (!is_last_arm || !is_guarded_fold(c, operand->a, operand->b)) check(c, operand);
    }
}

void ambi_c_check_accumulators(lang_parser *c) {
    const lang_function *body = c->kernel->body;
    for (const lang_symbol *parameter = body->parameters; parameter; parameter = parameter->next) {
        if (!parameter->accumulator) continue;
        check(c, body->body);
        return;
    }
}
