/* Parses the operators of expressions. */
#include "parser.h"

/* A longer run of binary operators is cut into pieces, which keeps trees low for us and for the GPU's compiler. */
enum { LONGEST_RUN = 32 };

static ambi_lang_node *parse_cast(ambi_lang_parser *p);

ambi_lang_node *ambi_lang_select_member(ambi_lang_parser *p, ambi_lang_node *whole, const ambi_lang_name *name) {
    const ambi_lang_member *member = ambi_lang_find_member(p, whole->type, name);
    if (!ambi_lang_is_lvalue(whole)) {
        ambi_lang_list steps = {0};
        ambi_lang_symbol *temporary = ambi_lang_spill(p->c, &steps, whole);
        whole = ambi_lang_sequence(p->c, &steps, ambi_lang_variable(p->c, temporary));
    }
    for (; !member->name; member = ambi_lang_find_member(p, whole->type, name))
        whole = ambi_lang_member_of(p->c, whole, member);
    return ambi_lang_member_of(p->c, whole, member);
}

static ambi_lang_node *parse_postfix_operators(ambi_lang_parser *p, ambi_lang_node *node) {
    for (;;) {
        if (take(p, '[')) {
            ambi_lang_node *index = ambi_lang_parse_expression(p);
            ambi_lang_expect(p, ']');
            node = ambi_lang_dereference(p->c, ambi_lang_binary(p->c, '+', node, index));
        } else if (take(p, '(')) {
            node = ambi_lang_value(p->c, node);
            node = ambi_lang_call(p, node, ambi_lang_parse_arguments(p));
        } else if (take(p, '.')) {
            node = ambi_lang_select_member(p, node, ambi_lang_expect_name(p)->name);
        } else if (take(p, TOKEN_ARROW)) {
            node = ambi_lang_dereference(p->c, node);
            node = ambi_lang_select_member(p, node, ambi_lang_expect_name(p)->name);
        } else if (take(p, TOKEN_INCREMENT) || take(p, TOKEN_DECREMENT)) {
            ambi_lang_node *one = ambi_lang_integer(p->c, ambi_lang_basic_type(TYPE_INT), 1);
            node = ambi_lang_update(p->c, p->c->at->kind == TOKEN_INCREMENT ? '+' : '-', node, one, true);
        } else {
            return node;
        }
    }
}

static bool is_at_bracketed_type(ambi_lang_parser *p) {
    return is_at(p, '(') && ambi_lang_starts_type(p, p->token + 1);
}

/* Parses `(type)`, and appends the assignments of its run-time lengths. */
static const ambi_lang_type *parse_bracketed_type(ambi_lang_parser *p, ambi_lang_list *lengths) {
    ambi_lang_list outer = p->lengths;
    p->lengths = (ambi_lang_list){0};
    ambi_lang_expect(p, '(');
    const ambi_lang_type *type = ambi_lang_parse_type_name(p);
    ambi_lang_expect(p, ')');
    take_lengths(p, lengths);
    p->lengths = outer;
    return type;
}

static ambi_lang_node *parse_operand(ambi_lang_parser *p) {
    ambi_lang_descend(p);
    ambi_lang_node *operand = parse_cast(p);
    p->depth--;
    return operand;
}

/* C evaluates the operand of sizeof or typeof only if its type has a run-time length. */
static const ambi_lang_type *operand_type(ambi_lang_parser *p, ambi_lang_node *operand, ambi_lang_list *steps) {
    const ambi_lang_type *type = operand->type;
    if ((operand->flags & FLAG_EFFECTS) && (is_pointer(type) ? type->target : type)->is_variable)
        append(steps, ambi_lang_discard(ambi_lang_value(p->c, operand)));
    return type->precision ? ambi_lang_convert(p->c, operand, type)->type : type;
}

const ambi_lang_type *ambi_lang_parse_type_operand(ambi_lang_parser *p) {
    if (is_at_bracketed_type(p)) {
        ambi_lang_list lengths = p->lengths;
        const ambi_lang_type *type = parse_bracketed_type(p, &lengths);
        p->lengths = lengths;
        return type;
    }
    ambi_lang_expect(p, '(');
    ambi_lang_node *operand = ambi_lang_parse_expression(p);
    ambi_lang_expect(p, ')');
    return operand_type(p, operand, &p->lengths);
}

static uint32_t alignment_of(const ambi_lang_node *node) {
    uint32_t alignment = ambi_lang_alignment(node->type);
    if (node->kind == NODE_VARIABLE && node->variable->alignment) return node->variable->alignment;
    return node->kind == NODE_MEMBER && node->member->alignment ? node->member->alignment : alignment;
}

static ambi_lang_node *parse_size(ambi_lang_parser *p, bool wants_alignment) {
    ambi_lang_list steps = {0};
    const ambi_lang_type *type = NULL;
    uint32_t alignment = 0;
    bool in_static = p->in_static;
    p->in_static = false; /* The operand is not evaluated, so it need not be constant. */
    if (is_at_bracketed_type(p) && token_after(p->token)->kind != '{') {
        type = parse_bracketed_type(p, &steps);
        alignment = ambi_lang_alignment(type);
    } else {
        ambi_lang_node *operand = parse_operand(p);
        type = operand_type(p, operand, &steps);
        alignment = alignment_of(operand);
    }
    p->in_static = in_static;
    if (wants_alignment) {
        ambi_lang_require_complete(p->c, innermost_type(type));
        return ambi_lang_integer(p->c, ambi_lang_basic_type(TYPE_ULONG), alignment);
    }
    ambi_lang_node *size = ambi_lang_size_of(p->c, type);
    return type->is_variable ? ambi_lang_sequence(p->c, &steps, size) : size;
}

static ambi_lang_node *complex_part(ambi_lang_parser *p, int keyword, ambi_lang_node *operand) {
    if (!is_complex(operand->type) || !ambi_lang_is_lvalue(operand)) return ambi_lang_unary(p->c, keyword, operand);
    ambi_lang_member *part = AMBI_LANG_NEW(p->c->pool, ambi_lang_member);
    part->type = real_type(operand->type);
    part->offset = keyword == KEY_IMAG ? part->type->size : 0;
    return ambi_lang_member_of(p->c, operand, part);
}

static ambi_lang_node *parse_unary(ambi_lang_parser *p) {
    int kind = p->token->kind;
    switch (kind) {
    case '+':
    case '-':
    case '~':
    case '!': advance(p); return ambi_lang_unary(p->c, kind, parse_operand(p));
    case '*': advance(p); return ambi_lang_dereference(p->c, parse_operand(p));
    case '&': advance(p); return ambi_lang_address(p->c, parse_operand(p));
    case KEY_EXTENSION: advance(p); return parse_operand(p);
    case KEY_REAL:
    case KEY_IMAG: advance(p); return complex_part(p, kind, parse_operand(p));
    case KEY_SIZEOF:
    case KEY_ALIGNOF: advance(p); return parse_size(p, kind == KEY_ALIGNOF);
    case TOKEN_AND: ambi_lang_refuse(p->c, "the address of a label (&&) is not supported; use a switch");
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT: {
        advance(p);
        ambi_lang_node *target = parse_operand(p);
        return ambi_lang_update(p->c, kind == TOKEN_INCREMENT ? '+' : '-', target,
                                ambi_lang_integer(p->c, ambi_lang_basic_type(TYPE_INT), 1), false);
    }
    default: return parse_postfix_operators(p, ambi_lang_parse_primary(p));
    }
}

static ambi_lang_node *parse_cast(ambi_lang_parser *p) {
    if (!is_at_bracketed_type(p)) return parse_unary(p);
    ambi_lang_list lengths = {0};
    const ambi_lang_type *type = parse_bracketed_type(p, &lengths);
    if (!is_at(p, '{')) {
        ambi_lang_node *value = ambi_lang_convert(p->c, parse_operand(p), type);
        ambi_lang_note_pointed_into(value);
        return ambi_lang_sequence(p->c, &lengths, value);
    }
    ambi_lang_node *node = parse_postfix_operators(p, ambi_lang_parse_compound_literal(p, type));
    return lengths.first ? ambi_lang_sequence(p->c, &lengths, ambi_lang_value(p->c, node)) : node;
}

static int precedence(int kind) {
    switch (kind) {
    case '*':
    case '/':
    case '%': return 10;
    case '+':
    case '-': return 9;
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT: return 8;
    case TOKEN_EQUAL:
    case TOKEN_NOT_EQUAL: return 6;
    case '&': return 5;
    case '^': return 4;
    case '|': return 3;
    case TOKEN_AND: return 2;
    case TOKEN_OR: return 1;
    default: return is_comparison(kind) ? 7 : 0;
    }
}

/* Parses the operators after `left` that bind more tightly than `floor`. */
static ambi_lang_node *parse_binary(ambi_lang_parser *p, ambi_lang_node *left, int floor) {
    ambi_lang_list pieces = {0};
    bool is_ordered = false;
    for (int run = 0, level; (level = precedence(p->token->kind)) > floor; run++) {
        int operation = advance(p)->kind;
        left = ambi_lang_value(p->c, left);
        if (run >= LONGEST_RUN && left->kind != NODE_CONSTANT) {
            left = ambi_lang_read_variable(p->c, ambi_lang_spill(p->c, &pieces, left));
            run = 0;
        }
        ambi_lang_node *right = parse_cast(p);
        if (precedence(p->token->kind) > level) right = parse_binary(p, right, level);
        left = ambi_lang_binary(p->c, operation, left, right);
        is_ordered |= operation == TOKEN_AND || operation == TOKEN_OR;
    }
    left = ambi_lang_sequence(p->c, &pieces, left);
    if (pieces.first && !is_ordered) left->flags |= FLAG_UNSEQUENCED;
    return left;
}

static ambi_lang_node *parse_branches(ambi_lang_parser *p, ambi_lang_node *condition) {
    ambi_lang_list steps = {0};
    ambi_lang_node *yes = NULL;
    condition = ambi_lang_value(p->c, condition);
    if (!is_at(p, ':')) {
        yes = ambi_lang_parse_expression(p);
    } else if (condition->kind == NODE_CONSTANT) {
        yes = condition;
    } else { /* GNU's a ?: b */
        ambi_lang_symbol *saved = ambi_lang_spill(p->c, &steps, condition);
        condition = ambi_lang_read_variable(p->c, saved);
        yes = ambi_lang_read_variable(p->c, saved);
    }
    ambi_lang_expect(p, ':');
    return ambi_lang_sequence(p->c, &steps, ambi_lang_choice(p->c, condition, yes, ambi_lang_parse_conditional(p)));
}

ambi_lang_node *ambi_lang_parse_conditional(ambi_lang_parser *p) {
    ambi_lang_node *node = parse_cast(p);
    if (precedence(p->token->kind)) node = parse_binary(p, node, 0);
    if (!take(p, '?')) return node;
    ambi_lang_descend(p);
    node = parse_branches(p, node);
    p->depth--;
    return node;
}

ambi_lang_node *ambi_lang_parse_assignment(ambi_lang_parser *p) {
    ambi_lang_node *target = ambi_lang_parse_conditional(p);
    if (!is_at(p, '=') && !is_at(p, TOKEN_UPDATE)) return target;
    const ambi_lang_token *token = advance(p);
    ambi_lang_descend(p);
    ambi_lang_node *value = ambi_lang_parse_assignment(p);
    p->depth--;
    if (token->kind == '=') return ambi_lang_assign(p->c, target, value);
    return ambi_lang_update(p->c, token->operation, target, value, false);
}

ambi_lang_node *ambi_lang_parse_expression(ambi_lang_parser *p) {
    ambi_lang_node *node = ambi_lang_parse_assignment(p);
    if (!is_at(p, ',')) return node;
    ambi_lang_list steps = {0};
    while (take(p, ',')) {
        append(&steps, ambi_lang_value(p->c, node));
        node = ambi_lang_parse_assignment(p);
    }
    return ambi_lang_sequence(p->c, &steps, ambi_lang_value(p->c, node));
}

ambi_lang_node *ambi_lang_parse_integer_constant(ambi_lang_parser *p) {
    ambi_lang_node *node = ambi_lang_value(p->c, ambi_lang_parse_conditional(p));
    if (node->kind != NODE_CONSTANT || !is_integer(node->type))
        ambi_lang_refuse(p->c, "this is not an integer constant in standard C; write out its value");
    return node;
}
