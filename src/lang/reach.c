/* Finds what a kernel really reaches, parses those functions, and refuses what a GPU cannot do in them. It runs on
 * finished trees, so that what sizeof or a constant condition leaves unevaluated is free of these rules. */
#include "parser.h"

#include <string.h>

/* What a jump may reach. */
typedef struct surroundings {
    const lang_node *region;
    bool in_loop, in_switch;
} surroundings;

void ambi_c_reach_function(lang_parser *c, lang_symbol *symbol) {
    if (symbol->is_reached) return;
    symbol->is_reached = true;
    symbol->number = c->kernel->function_count++;
    *c->functions_end = symbol;
    c->functions_end = &symbol->next;
}

static void require_definition(lang_parser *c, const lang_symbol *symbol, const lang_token *use) {
    if (symbol->builtin || symbol->function) return;
    lang_token named = *use;
    named.name = symbol->token->name;
    ambi_c_repeat_failure(c, symbol->name, false);
    ambi_c_refuse_undefined(c, &named);
}

static void check_type(lang_parser *c, const lang_type *type, const lang_token *token, const char *holder) {
    const lang_type *unsupported = ambi_c_unsupported(type);
    if (unsupported) ambi_c_refuse_type(c, token, unsupported, holder);
}

static void check_signature(lang_parser *c, const lang_symbol *symbol, const lang_token *use) {
    check_type(c, symbol->type->target, use, symbol_name(symbol));
    for (int64_t i = 0; i < symbol->type->length; i++)
        check_type(c, symbol->type->parameters[i], use, symbol_name(symbol));
}

static void address_function(lang_parser *c, lang_symbol *symbol, const lang_token *use) {
    const lang_builtin *builtin = symbol->builtin;
    if (symbol->is_addressed) return;
    require_definition(c, symbol, use);
    check_signature(c, symbol, use);
    if (builtin && (builtin->role >= ROLE_ATOMIC || strpbrk(builtin->signature, "RIpks") || !builtin->cost))
        ambi_c_refuse_at(c, use, "a kernel cannot point to '%s'; point to a shared function that calls it",
                         symbol_name(symbol));
    symbol->is_addressed = true;
    ambi_c_reach_function(c, symbol);
}

static void check_static(lang_parser *c, lang_symbol *symbol, const lang_token *use) {
    const lang_type *element = innermost_type(symbol->type);
    if (symbol->is_mutable)
        ambi_c_refuse_at(c, use, "'%s' is mutable static storage, which a GPU does not share with the host; %s",
                         symbol->name ? symbol->name->text : "a compound literal",
                         is_pointer(element) ? "make the pointer itself const (`*const`), or pass it as a parameter"
                                             : "make it const, or pass it as a parameter");
    if (!symbol->table && !symbol->is_defined) require_definition(c, symbol, use);
    if (!symbol->table) ambi_c_define_table(c, symbol, NULL);
}

static void reach_table(lang_parser *c, lang_symbol *symbol, const lang_token *use) {
    lang_link *pending = NULL;
    if (!symbol->is_reached) ambi_c_link(c->pool, &pending, symbol);
    while (pending) {
        symbol = pending->item;
        pending = pending->next;
        if (symbol->is_reached) continue;
        check_static(c, symbol, use);
        symbol->is_reached = true;
        for (const lang_relocation *r = symbol->table->relocations; r; r = r->next) {
            if (r->target->kind == SYMBOL_FUNCTION)
                address_function(c, r->target, use);
            else
                ambi_c_link(c->pool, &pending, r->target);
        }
    }
}

static void check_call(lang_parser *c, lang_node *node) {
    lang_symbol *symbol = node->symbol;
    lang_function *caller = c->function->function;
    if (!symbol) {
        ambi_c_link(c->pool, &caller->indirect_calls, node);
        return;
    }
    require_definition(c, symbol, node->token);
    check_signature(c, symbol, node->token);
    if (!symbol->builtin) {
        ambi_c_link(c->pool, &caller->callees, symbol);
        ambi_c_reach_function(c, symbol);
    } else if (symbol->builtin->role == ROLE_PRINT && !(node->flags & FLAG_DISCARDED)) {
        ambi_c_refuse_at(c, node->token, "what '%s' returns differs on a GPU; do not use its result",
                         symbol->builtin->stem);
    }
}

static void check_jump(lang_parser *c, const lang_node *node, surroundings around) {
    bool is_inside = around.region == c->function->function->body;
    if (node->kind == NODE_BREAK) is_inside = around.in_loop || around.in_switch;
    if (node->kind == NODE_CONTINUE) is_inside = around.in_loop;
    if (node->kind == NODE_CASE) is_inside = around.in_switch;
    if (node->kind == NODE_GOTO || node->kind == NODE_LABEL) {
        if (!node->symbol->is_defined)
            ambi_c_refuse_at(c, node->token, "the label '%s' is not in the kernel; use return",
                             symbol_name(node->symbol));
        if (!node->symbol->region) node->symbol->region = around.region;
        is_inside = node->symbol->region == around.region;
    }
    if (!is_inside)
        ambi_c_refuse_at(c, node->token,
                         "a jump leaves the body, or a statement expression within a larger expression; "
                         "assign the statement expression to a variable first");
}

static const lang_node *without_offsets(const lang_node *pointer) {
    while (pointer->kind == NODE_OFFSET) pointer = pointer->a;
    return pointer;
}

/* Whether packing moves the lvalue off the alignment, in an aligned struct or in some elements of an array. */
static bool is_misplaced(const lang_node *lvalue, int64_t alignment) {
    for (int64_t offset = 0;;) {
        for (; lvalue->kind == NODE_MEMBER; lvalue = lvalue->a) offset += lvalue->member->offset;
        const lang_node *base = lvalue->kind == NODE_DEREFERENCE ? without_offsets(lvalue->a) : NULL;
        if (base && base != lvalue->a && ambi_c_size(lvalue->type) % alignment) return true;
        if (!base || base->kind != NODE_ADDRESS) return offset % alignment != 0;
        lvalue = base->a;
    }
}

/* A pointer forgets that its target is packed. A CPU then reads it all the same, but a GPU faults. */
static void check_packed_address(lang_parser *c, const lang_node *user, const lang_node *operand) {
    const lang_node *address = without_offsets(operand);
    if (address->kind != NODE_ADDRESS || !(address->a->flags & FLAG_MISALIGNED)) return;
    if (user->kind == NODE_DEREFERENCE || user->kind == NODE_BINARY) return;
    const lang_type *type = user->kind == NODE_CONVERT ? user->type : operand->type;
    uint32_t alignment = is_data_pointer(type) ? ambi_c_alignment(type->target) : 0;
    if (alignment < 2 || !is_misplaced(address->a, alignment)) return;
    const lang_name *name = address->a->kind == NODE_MEMBER ? address->a->member->name : NULL;
    ambi_c_refuse_at(c, operand->token,
                     "a pointer to the packed member '%s' is misaligned, and a GPU faults on that; copy the member to "
                     "a variable, or use memcpy",
                     name ? name->text : "(an element)");
}

static void visit(lang_parser *c, lang_node *node, surroundings around) {
    c->function->function->size++;
    c->previous = node->token;
    if (node->kind == NODE_STATEMENTS) around = (surroundings){.region = node};
    if (node->kind >= NODE_CASE) check_jump(c, node, around);
    if (node->kind == NODE_CALL) check_call(c, node);
    if (node->kind == NODE_FUNCTION) address_function(c, node->symbol, node->token);
    if (node->kind == NODE_VARIABLE) {
        check_type(c, node->type, node->token, node->symbol->name ? node->symbol->name->text : NULL);
        if (node->symbol->kind == SYMBOL_STATIC)
            reach_table(c, node->symbol, node->token);
        else
            node->symbol->is_reached = true;
    }
    around.in_loop |= node->kind == NODE_LOOP;
    around.in_switch |= node->kind == NODE_SWITCH;
    LANG_EACH_OPERAND(operand, node) {
        visit(c, operand, around);
        if (node->kind != NODE_OFFSET) check_packed_address(c, node, operand);
    }
    if (node->kind > NODE_MEMBER) check_type(c, node->type, node->token, NULL);
}

static void check_variables(lang_parser *c, const lang_symbol *variable, int64_t *bytes) {
    for (; variable; variable = variable->next) {
        if (!variable->is_reached) continue;
        if (!is_array(variable->type) && !is_record(variable->type)) continue;
        *bytes += ambi_c_size(variable->type);
        if (*bytes > LANG_MAX_LOCAL_BYTES)
            ambi_c_refuse_at(c, variable->token,
                             "with '%s', local variables exceed the %d KiB that a GPU thread may use; pass memory "
                             "from ambi_alloc",
                             symbol_name(variable), LANG_MAX_LOCAL_BYTES >> 10);
    }
}

static void add_signature(lang_parser *c, const lang_type *type) {
    lang_link **link = &c->kernel->signatures;
    for (; *link; link = &(*link)->next) {
        ambi_c_spend(c, 1 + type->length);
        if (ambi_c_same_shape((*link)->item, type)) return;
    }
    ambi_c_link(c->pool, link, (void *)type);
}

static void resolve_indirect_calls(lang_parser *c, lang_function *caller) {
    for (const lang_link *link = caller->indirect_calls; link; link = link->next) {
        const lang_node *call = link->item;
        add_signature(c, call->a->type->target);
        ambi_c_spend(c, c->kernel->function_count);
        for (lang_symbol *callee = c->kernel->functions; callee; callee = callee->next)
            if (callee->function && may_be_called_as(callee, call->a->type->target))
                ambi_c_link(c->pool, &caller->callees, callee);
    }
}

void ambi_c_reach_all(lang_parser *c) {
    int64_t bytes = 0;
    for (lang_symbol *symbol = c->kernel->functions; symbol; symbol = symbol->next) {
        lang_function *function = symbol->function;
        if (!function) continue;
        if (function != c->kernel->body) ambi_c_define_function(c, symbol);
        c->function = symbol;
        visit(c, function->body, (surroundings){.region = function->body});
        for (const lang_symbol *parameter = function->parameters; parameter; parameter = parameter->next)
            ambi_c_require_complete(c, parameter->type);
        check_variables(c, function->parameters, &(int64_t){0});
        check_variables(c, function->locals, &bytes);
        c->kernel->node_count += function->size;
    }
    for (lang_symbol *symbol = c->kernel->functions; symbol; symbol = symbol->next)
        if (symbol->function) resolve_indirect_calls(c, symbol->function);
}
