/* Finds what a kernel really reaches, parses those functions, and refuses what a GPU cannot do in them. It runs on
 * finished trees, so that what sizeof or a constant condition leaves unevaluated is free of these rules. */
#include "lang/tree/inner.h"
#include "lang/tree/walk.h"
#include "parser.h"

#include <string.h>

/* Returns the function that the symbol stands for, and has it checked in its turn unless it is built in. */
static ambi_lang_symbol *use_function(ambi_lang_parser *p, ambi_lang_symbol *symbol, const ambi_lang_token *use) {
    symbol = ambi_lang_definition_of(p, symbol, use);
    if (symbol->builtin) return symbol;
    ambi_lang_add_function(p->c, symbol);
    if (p->callers) {
        ambi_lang_link *callers = ambi_lang_get(p->callers, symbol, 0);
        ambi_lang_push(p->c->pool, &callers, p->c->function);
        ambi_lang_put(p->c->pool, p->callers, symbol, 0, callers);
    }
    return symbol;
}

static void check_type(ambi_lang_parser *p, const ambi_lang_type *type, const ambi_lang_token *token,
                       const char *holder) {
    const ambi_lang_type *unsupported = ambi_lang_unsupported(type);
    if (unsupported) ambi_lang_refuse_type(p->c, token, unsupported, holder);
}

static void check_signature(ambi_lang_parser *p, const ambi_lang_symbol *symbol, const ambi_lang_token *use) {
    check_type(p, symbol->type->target, use, symbol_name(symbol));
    for (int64_t i = 0; i < symbol->type->length; i++)
        check_type(p, symbol->type->parameters[i], use, symbol_name(symbol));
}

static ambi_lang_symbol *address_function(ambi_lang_parser *p, ambi_lang_symbol *symbol, const ambi_lang_token *use) {
    const ambi_lang_builtin *builtin = symbol->builtin;
    symbol = use_function(p, symbol, use);
    if (symbol->is_addressed) return symbol;
    check_signature(p, symbol, use);
    if (builtin && (builtin->role >= ROLE_ATOMIC || strpbrk(builtin->signature, "RIpks") || !builtin->cost))
        ambi_lang_refuse_at(p->c, use, "a kernel cannot point to '%s'; point to a shared function that calls it",
                            symbol_name(symbol));
    symbol->is_addressed = true;
    ambi_lang_add_function(p->c, symbol);
    return symbol;
}

/* Returns the object that the symbol stands for. */
static ambi_lang_symbol *use_static(ambi_lang_parser *p, ambi_lang_symbol *symbol, const ambi_lang_token *use) {
    const ambi_lang_type *element = innermost_type(symbol->type);
    if (symbol->is_mutable)
        ambi_lang_refuse_at(p->c, use, "'%s' is mutable static storage, which a GPU does not share with the host; %s",
                            symbol->name ? symbol->name->text : "a compound literal",
                            is_pointer(element) ? "make the pointer itself const (`*const`), or pass it as a parameter"
                                                : "make it const, or pass it as a parameter");
    symbol = ambi_lang_definition_of(p, symbol, use);
    if (!symbol->table && symbol->is_defined) ambi_lang_define_table(p, symbol, NULL);
    return symbol;
}

ambi_lang_symbol *ambi_lang_reach_table(ambi_lang_parser *p, ambi_lang_symbol *table, const ambi_lang_token *use) {
    ambi_lang_link *pending = NULL;
    table = use_static(p, table, use);
    if (!table->is_reached) ambi_lang_push(p->c->pool, &pending, table);
    while (pending) {
        ambi_lang_symbol *symbol = pending->item;
        pending = pending->next;
        if (symbol->is_reached || !symbol->table) continue;
        symbol->is_reached = true;
        for (ambi_lang_relocation *r = symbol->table->relocations; r; r = r->next) {
            if (r->target->kind == SYMBOL_FUNCTION) {
                r->target = address_function(p, r->target, use);
                continue;
            }
            p->has_late_tables |= !r->target->table;
            r->target = use_static(p, r->target, use);
            ambi_lang_push(p->c->pool, &pending, r->target);
        }
    }
    return table;
}

static void check_call(ambi_lang_parser *p, ambi_lang_node *node) {
    if (!node->function) return;
    const ambi_lang_symbol *symbol = node->function = use_function(p, node->function, node->token);
    check_signature(p, symbol, node->token);
    if (symbol->builtin && symbol->builtin->role == ROLE_PRINT && !(node->flags & FLAG_DISCARDED))
        ambi_lang_refuse_at(p->c, node->token, "what '%s' returns differs on a GPU; do not use its result",
                            symbol->builtin->stem);
}

/* What a jump may reach. */
typedef struct surroundings {
    const ambi_lang_node *region; /* The innermost statement expression, or else the function's body. */
    bool in_loop, in_switch;      /* Within that region. */
} surroundings;

static surroundings surroundings_of(const ambi_lang_cursor *at) {
    surroundings around = {0};
    for (; at->parent && at->node->kind != NODE_STATEMENTS; at = at->parent) {
        around.in_loop |= at->node->kind == NODE_LOOP;
        around.in_switch |= at->node->kind == NODE_SWITCH;
    }
    around.region = at->node;
    return around;
}

static void check_jump(ambi_lang_parser *p, const ambi_lang_node *node, surroundings around) {
    bool is_inside = around.region == p->c->function->definition->body;
    if (node->kind == NODE_BREAK) is_inside = around.in_loop || around.in_switch;
    if (node->kind == NODE_CONTINUE) is_inside = around.in_loop;
    if (node->kind == NODE_CASE) is_inside = around.in_switch;
    if (node->kind == NODE_GOTO || node->kind == NODE_LABEL) {
        if (!node->label->is_defined)
            ambi_lang_refuse_at(p->c, node->token, "the label '%s' is not in the kernel; use return",
                                symbol_name(node->label));
        if (!node->label->region) node->label->region = around.region;
        is_inside = node->label->region == around.region;
    }
    if (!is_inside)
        ambi_lang_refuse_at(p->c, node->token,
                            "a jump leaves the body, or a statement expression within a larger expression; "
                            "assign the statement expression to a variable first");
}

/* Whether packing moves the lvalue off the alignment, in an aligned struct or in some elements of an array. */
static bool is_misplaced(const ambi_lang_node *lvalue, int64_t alignment) {
    for (int64_t offset = 0;;) {
        for (; lvalue->kind == NODE_MEMBER; lvalue = lvalue->whole) offset += lvalue->member->offset;
        const ambi_lang_node *base = lvalue->kind == NODE_DEREFERENCE ? without_offsets(lvalue->pointer) : NULL;
        if (base && base != lvalue->pointer && ambi_lang_size(lvalue->type) % alignment) return true;
        if (!base || base->kind != NODE_ADDRESS) return offset % alignment != 0;
        lvalue = base->lvalue;
    }
}

/* A pointer's type does not say that its target is packed. A CPU tolerates the misaligned access, but a GPU faults. */
static void check_packed_address(ambi_lang_parser *p, const ambi_lang_node *user, const ambi_lang_node *operand) {
    const ambi_lang_node *address = without_offsets(operand);
    if (address->kind != NODE_ADDRESS || !(address->lvalue->flags & FLAG_MISALIGNED)) return;
    if (user->kind == NODE_DEREFERENCE || user->kind == NODE_BINARY) return;
    const ambi_lang_type *type = user->kind == NODE_CONVERT ? user->type : operand->type;
    uint32_t alignment = is_data_pointer(type) ? ambi_lang_alignment(type->target) : 0;
    if (alignment < 2 || !is_misplaced(address->lvalue, alignment)) return;
    const ambi_lang_name *name = address->lvalue->kind == NODE_MEMBER ? address->lvalue->member->name : NULL;
    ambi_lang_refuse_at(
        p->c, operand->token,
        "a pointer to the packed member '%s' is misaligned, and a GPU faults on that; copy the member to "
        "a variable, or use memcpy",
        name ? name->text : "(an element)");
}

static void add_local_bytes(ambi_lang_parser *p, const ambi_lang_symbol *variable, int copies, int64_t *bytes) {
    *bytes += copies * ambi_lang_size(variable->type);
    p->has_partial_results |= copies > 1;
    if (*bytes > AMBI_LANG_MAX_LOCAL_BYTES)
        ambi_lang_refuse_at(p->c, variable->token,
                            "with '%s', local variables exceed the %d KiB that a GPU thread may use%s pass memory "
                            "from ambi_alloc",
                            symbol_name(variable), AMBI_LANG_MAX_LOCAL_BYTES >> 10,
                            p->has_partial_results ? ", counting the 64 partial results of an inner loop's "
                                                     "accumulator; shorten that, use atomics in its place, or"
                                                   : ";");
}

static void reach_clauses(ambi_lang_parser *p, const ambi_lang_node *loop) {
    AMBI_LANG_EACH_CLAUSE (clause, loop->inner) {
        if (clause->kind == AMBI_PARAMETER_COMBINE) {
            clause->identity = use_function(p, clause->identity, loop->token);
            clause->combine = use_function(p, clause->combine, loop->token);
        }
        if (is_exact_clause(clause) || is_short_loop(loop)) continue;
        add_local_bytes(p, clause->variable, 2 * AMBI_LANG_LANES, &p->local_bytes);
    }
}

static bool enter(void *data, ambi_lang_cursor *at) {
    ambi_lang_parser *p = data;
    ambi_lang_node *node = at->node;
    p->c->at = node->token;
    ambi_lang_check_mode(p, node);
    if (node->kind >= NODE_CASE) check_jump(p, node, surroundings_of(at));
    if (node->kind == NODE_CALL) check_call(p, node);
    if (is_inner_loop(node)) reach_clauses(p, node);
    if (node->kind == NODE_FUNCTION) node->function = address_function(p, node->function, node->token);
    if (node->kind == NODE_VARIABLE) {
        check_type(p, node->type, node->token, node->variable->name ? node->variable->name->text : NULL);
        if (node->variable->kind == SYMBOL_STATIC)
            node->variable = ambi_lang_reach_table(p, node->variable, node->token);
        else
            node->variable->is_reached = true;
    }
    return true;
}

static void leave(void *data, ambi_lang_cursor *at) {
    if (at->node->kind > NODE_MEMBER) check_type(data, at->node->type, at->node->token, NULL);
    if (at->parent && at->parent->node->kind != NODE_OFFSET) check_packed_address(data, at->parent->node, at->node);
}

static void check_variables(ambi_lang_parser *p, const ambi_lang_symbol *variable, int64_t *bytes) {
    for (; variable; variable = variable->next)
        if (variable->is_reached && (is_array(variable->type) || is_record(variable->type)))
            add_local_bytes(p, variable, 1, bytes);
}

void ambi_lang_reach_function(ambi_lang_parser *p, ambi_lang_symbol *symbol) {
    ambi_lang_function *function = symbol->definition;
    if (!function) return;
    if (function != p->c->kernel->body) ambi_lang_define_function(p, symbol);
    p->c->function = symbol;
    (void)ambi_lang_walk(function->body, enter, leave, p);
    for (const ambi_lang_symbol *parameter = function->parameters; parameter; parameter = parameter->next)
        ambi_lang_require_complete(p->c, parameter->type);
    check_variables(p, function->parameters, &(int64_t){0});
    check_variables(p, function->locals, &p->local_bytes);
}

void ambi_lang_reach_all(ambi_lang_parser *p) {
    ambi_lang_kernel *kernel = p->c->kernel;
    for (ambi_lang_accumulator *each = kernel->accumulators; each < kernel->accumulators + AMBI_MAX_PARAMETERS;
         each++) {
        if (!each->combine) continue;
        each->identity = use_function(p, each->identity, kernel->lexicon.tokens);
        each->combine = use_function(p, each->combine, kernel->lexicon.tokens);
    }
    for (ambi_lang_symbol *symbol = kernel->functions; symbol; symbol = symbol->next)
        ambi_lang_reach_function(p, symbol);
}
