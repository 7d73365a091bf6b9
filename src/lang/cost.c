/* The facts that follow from a kernel's shape alone: its cost, its loops, its recursion and what it calls. */
#include "parser.h"

#include <string.h>

enum { DIVISION_COST = 10, UNKNOWN_CALL_COST = 40 };

static bool small_constant(const lang_node *node, int64_t *value) {
    if (node->kind != NODE_CONSTANT || !is_integer(node->type)) return false;
    *value = (int64_t)node->bits;
    return *value > INT32_MIN && *value < INT32_MAX && (*value >= 0 || node->type->is_signed);
}

static bool fits(int64_t value, const lang_type *type) {
    if (type->size == 8) return value >= 0 || type->is_signed;
    int64_t count = INT64_C(1) << 8 * type->size;
    return type->is_signed ? value >= -count / 2 && value < count / 2 : value >= 0 && value < count;
}

void ambi_c_count_trips(lang_node *loop, const lang_node *start) {
    const lang_node *test = loop->a, *update = loop->c;
    const lang_symbol *counter = update->a->symbol;
    int64_t first = 0, limit = 0, step = 0;
    if (!start || start->kind != NODE_ASSIGN || start->a->kind != NODE_VARIABLE || start->a->symbol != counter) return;
    if (!test || test->kind != NODE_BINARY || loaded_variable(without_conversions(test->a)) != counter) return;
    if (!small_constant(start->b, &first) || !small_constant(test->b, &limit) || !small_constant(update->b, &step))
        return;
    if ((update->operation != '+' && update->operation != '-') || step == 0 || (loop->b->flags & FLAG_LABELS)) return;
    if (update->operation == '-') step = -step;

    int direction = step > 0 ? 1 : -1, operation = test->operation;
    if (operation == (step > 0 ? TOKEN_LESS_EQUAL : TOKEN_GREATER_EQUAL))
        limit += direction;
    else if (operation == TOKEN_NOT_EQUAL ? (limit - first) % step != 0 || (limit - first) / step < 0
                                          : operation != (step > 0 ? '<' : '>'))
        return;
    int64_t trips = (limit - first) * direction > 0 ? (limit - first + step - direction) / step : 0;
    int64_t last = first + trips * step;
    if (!fits(last, counter->type) || !fits(first, test->a->type) || !fits(last, test->a->type)) return;
    loop->counter = counter;
    loop->trips = (uint32_t)trips;
}

static uint64_t saturated(uint64_t cost) { return cost < UINT32_MAX ? cost : UINT32_MAX; }

static uint64_t builtin_cost(ambi_facts *facts, const lang_node *call) {
    const lang_builtin *builtin = call->symbol->builtin;
    if (builtin->role == ROLE_ATOMIC) facts->flags |= AMBI_FACT_ATOMICS;
    if (builtin->role == ROLE_PRINT) facts->flags |= AMBI_FACT_PRINTS;
    if (builtin->role == ROLE_ASSERT) facts->flags |= AMBI_FACT_ASSERTS;
    if (!strpbrk(builtin->signature, "pks")) return builtin->cost;
    const lang_node *last = last_of(call->b);
    if (last->kind == NODE_CONSTANT) return builtin->cost + last->bits / 8 % UINT32_MAX;
    facts->flags |= AMBI_FACT_UNBOUNDED;
    return builtin->cost;
}

static uint64_t own_cost(ambi_facts *facts, const lang_node *node) {
    switch (node->kind) {
    case NODE_BINARY:
    case NODE_UPDATE: return node->operation == '/' || node->operation == '%' ? DIVISION_COST : 1;
    case NODE_DEREFERENCE:
    case NODE_UNARY:
    case NODE_LOGICAL:
    case NODE_CHOICE: return 1;
    case NODE_ZERO: return saturated((uint64_t)ambi_c_size(node->a->type) / 8);
    case NODE_CALL:
        if (!node->symbol) return UNKNOWN_CALL_COST;
        return node->symbol->builtin ? builtin_cost(facts, node) : node->symbol->function->cost;
    default: return 0;
    }
}

static uint64_t cost_of(ambi_facts *facts, const lang_node *node) {
    uint64_t cost = own_cost(facts, node);
    LANG_EACH_OPERAND(operand, node) cost = saturated(cost + cost_of(facts, operand));
    if (node->kind == NODE_GOTO && (node->flags & FLAG_BACKWARD)) facts->flags |= AMBI_FACT_UNBOUNDED;
    if (node->kind != NODE_LOOP || runs_at_most_once(node)) return cost;
    if (has_known_trips(node)) return saturated(cost * node->trips);
    facts->flags |= AMBI_FACT_UNBOUNDED;
    return cost;
}

static bool is_own_variable(const lang_node *lvalue) {
    for (;; lvalue = lvalue->a) {
        if (lvalue->kind == NODE_DEREFERENCE) {
            for (lvalue = lvalue->a; lvalue->kind == NODE_OFFSET; lvalue = lvalue->a) continue;
            if (lvalue->kind != NODE_ADDRESS) return false;
        } else if (lvalue->kind != NODE_MEMBER) {
            return true;
        }
    }
}

bool ambi_c_is_pure(const lang_node *node, bool may_assign) {
    if (!(node->flags & FLAG_EFFECTS)) return true;
    if (node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE) {
        bool is_temporary = node->a->kind == NODE_VARIABLE && !node->a->symbol->name;
        if (!is_temporary && !(may_assign && is_own_variable(node->a))) return false;
    } else if (node->kind == NODE_CALL) {
        const lang_symbol *callee = node->symbol;
        if (!callee) return false;
        if (callee->builtin ? changes_memory(callee->builtin) && callee->builtin->role < ROLE_ASSERT
                            : !callee->function->is_pure)
            return false;
    }
    LANG_EACH_OPERAND(operand, node)
    if (!ambi_c_is_pure(operand, may_assign)) return false;
    return true;
}

/* With no mutable statics, a function can change only what its parameters let it. */
static bool only_reads_arguments(const lang_function *function) {
    for (const lang_symbol *parameter = function->parameters; parameter; parameter = parameter->next) {
        const lang_type *type = parameter->type;
        if (is_data_pointer(type) && (innermost_type(type->target)->qualifiers & QUALIFIER_CONST)) type = type->target;
        if (is_void(type) || (ambi_c_holds(type) & HOLDS_POINTER)) return false;
    }
    return true;
}

typedef struct visit {
    lang_function *function;
    const lang_link *callees;
    struct visit *caller;
} visit;

static visit *enter(lang_parser *c, lang_function *function, visit *caller) {
    visit *entry = LANG_NEW(c->pool, visit);
    *entry = (visit){function, function->callees, caller};
    function->is_entered = true;
    function->is_pure = only_reads_arguments(function);
    return entry;
}

/* Callees come before their callers. */
static void estimate_from(lang_parser *c, lang_function *root) {
    ambi_facts *facts = &c->kernel->facts;
    for (visit *top = enter(c, root, NULL); top;) {
        if (top->callees) {
            lang_function *callee = ((lang_symbol *)top->callees->item)->function;
            top->callees = top->callees->next;
            if (!callee->is_entered)
                top = enter(c, callee, top);
            else if (!callee->is_estimated)
                facts->flags |= AMBI_FACT_RECURSIVE | AMBI_FACT_UNBOUNDED;
            continue;
        }
        lang_function *function = top->function;
        function->cost = (uint32_t)cost_of(facts, function->body);
        function->is_pure = function->is_pure || ambi_c_is_pure(function->body, true);
        function->is_estimated = true;
        top = top->caller;
    }
}

void ambi_c_estimate(lang_parser *c) {
    for (const lang_symbol *symbol = c->kernel->functions; symbol; symbol = symbol->next)
        if (symbol->function && !symbol->function->is_entered) estimate_from(c, symbol->function);
    c->kernel->facts.cost = c->kernel->body->cost;
}
