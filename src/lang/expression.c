/* Parses the operators of expressions. */
#include "parser.h"

/* A longer run of binary operators is cut into pieces, which keeps trees low for us and for the GPU's compiler. */
enum { LONGEST_RUN = 32 };

static lang_node *parse_cast(lang_parser *c);

static lang_node *parse_postfix_operators(lang_parser *c, lang_node *node) {
    for (;;) {
        if (take(c, '[')) {
            lang_node *index = ambi_c_expression(c);
            ambi_c_expect(c, ']');
            node = ambi_c_dereference(c, ambi_c_binary(c, '+', node, index));
        } else if (take(c, '(')) {
            node = ambi_c_value(c, node);
            node = ambi_c_call(c, node, ambi_c_arguments(c));
        } else if (take(c, '.')) {
            node = ambi_c_member(c, node, ambi_c_expect_name(c)->name);
        } else if (take(c, TOKEN_ARROW)) {
            node = ambi_c_dereference(c, node);
            node = ambi_c_member(c, node, ambi_c_expect_name(c)->name);
        } else if (take(c, TOKEN_INCREMENT) || take(c, TOKEN_DECREMENT)) {
            lang_node *one = ambi_c_integer(c, ambi_c_basic(TYPE_INT), 1);
            node = ambi_c_update(c, c->previous->kind == TOKEN_INCREMENT ? '+' : '-', node, one, true);
        } else {
            return node;
        }
    }
}

static bool is_at_bracketed_type(lang_parser *c) { return is_at(c, '(') && ambi_c_starts_type(c, c->token + 1); }

/* Parses `(type)`, and appends the assignments of its run-time lengths. */
static const lang_type *parse_bracketed_type(lang_parser *c, lang_list *lengths) {
    lang_list outer = c->lengths;
    c->lengths = (lang_list){0};
    ambi_c_expect(c, '(');
    const lang_type *type = ambi_c_type_name(c);
    ambi_c_expect(c, ')');
    take_lengths(c, lengths);
    c->lengths = outer;
    return type;
}

static lang_node *parse_operand(lang_parser *c) {
    ambi_c_descend(c);
    lang_node *operand = parse_cast(c);
    c->depth--;
    return operand;
}

/* C evaluates the operand of sizeof or typeof only if its type has a run-time length. */
static const lang_type *operand_type(lang_parser *c, lang_node *operand, lang_list *steps) {
    const lang_type *type = operand->type;
    if ((operand->flags & FLAG_EFFECTS) && (is_pointer(type) ? type->target : type)->is_variable)
        append(steps, ambi_c_discard(ambi_c_value(c, operand)));
    return type->precision ? ambi_c_convert(c, operand, type)->type : type;
}

const lang_type *ambi_c_type_operand(lang_parser *c) {
    if (is_at_bracketed_type(c)) {
        lang_list lengths = c->lengths;
        const lang_type *type = parse_bracketed_type(c, &lengths);
        c->lengths = lengths;
        return type;
    }
    ambi_c_expect(c, '(');
    lang_node *operand = ambi_c_expression(c);
    ambi_c_expect(c, ')');
    return operand_type(c, operand, &c->lengths);
}

static uint32_t alignment_of(const lang_node *node) {
    uint32_t alignment = ambi_c_alignment(node->type);
    if (node->kind == NODE_VARIABLE && node->symbol->alignment) return node->symbol->alignment;
    return node->kind == NODE_MEMBER && node->member->alignment ? node->member->alignment : alignment;
}

static lang_node *parse_size(lang_parser *c, bool wants_alignment) {
    lang_list steps = {0};
    const lang_type *type = NULL;
    uint32_t alignment = 0;
    bool in_static = c->in_static;
    c->in_static = false; /* The operand is not evaluated, so it need not be constant. */
    if (is_at_bracketed_type(c) && token_after(c->token)->kind != '{') {
        type = parse_bracketed_type(c, &steps);
        alignment = ambi_c_alignment(type);
    } else {
        lang_node *operand = parse_operand(c);
        type = operand_type(c, operand, &steps);
        alignment = alignment_of(operand);
    }
    c->in_static = in_static;
    if (wants_alignment) {
        ambi_c_require_complete(c, innermost_type(type));
        return ambi_c_integer(c, ambi_c_basic(TYPE_ULONG), alignment);
    }
    lang_node *size = ambi_c_size_of(c, type);
    return type->is_variable ? ambi_c_sequence(c, &steps, size) : size;
}

static lang_node *complex_part(lang_parser *c, int keyword, lang_node *operand) {
    if (!is_complex(operand->type) || !ambi_c_is_lvalue(operand)) return ambi_c_unary(c, keyword, operand);
    lang_member *part = LANG_NEW(c->pool, lang_member);
    part->type = real_type(operand->type);
    part->offset = keyword == KEY_IMAG ? part->type->size : 0;
    return ambi_c_place(c, operand, part);
}

static lang_node *parse_unary(lang_parser *c) {
    int kind = c->token->kind;
    switch (kind) {
    case '+':
    case '-':
    case '~':
    case '!': advance(c); return ambi_c_unary(c, kind, parse_operand(c));
    case '*': advance(c); return ambi_c_dereference(c, parse_operand(c));
    case '&': advance(c); return ambi_c_address(c, parse_operand(c));
    case KEY_EXTENSION: advance(c); return parse_operand(c);
    case KEY_REAL:
    case KEY_IMAG: advance(c); return complex_part(c, kind, parse_operand(c));
    case KEY_SIZEOF:
    case KEY_ALIGNOF: advance(c); return parse_size(c, kind == KEY_ALIGNOF);
    case TOKEN_AND: ambi_c_refuse(c, "the address of a label (&&) is not supported; use a switch");
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT: {
        advance(c);
        lang_node *target = parse_operand(c);
        return ambi_c_update(c, kind == TOKEN_INCREMENT ? '+' : '-', target,
                             ambi_c_integer(c, ambi_c_basic(TYPE_INT), 1), false);
    }
    default: return parse_postfix_operators(c, ambi_c_primary(c));
    }
}

static lang_node *parse_cast(lang_parser *c) {
    if (!is_at_bracketed_type(c)) return parse_unary(c);
    lang_list lengths = {0};
    const lang_type *type = parse_bracketed_type(c, &lengths);
    if (!is_at(c, '{')) return ambi_c_sequence(c, &lengths, ambi_c_convert(c, parse_operand(c), type));
    lang_node *node = parse_postfix_operators(c, ambi_c_compound_literal(c, type));
    return lengths.first ? ambi_c_sequence(c, &lengths, ambi_c_value(c, node)) : node;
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
static lang_node *parse_binary(lang_parser *c, lang_node *left, int floor) {
    lang_list pieces = {0};
    bool is_ordered = false;
    for (int run = 0, level; (level = precedence(c->token->kind)) > floor; run++) {
        int operation = advance(c)->kind;
        left = ambi_c_value(c, left);
        if (run >= LONGEST_RUN && left->kind != NODE_CONSTANT) {
            left = ambi_c_read(c, ambi_c_spill(c, &pieces, left));
            run = 0;
        }
        lang_node *right = parse_cast(c);
        if (precedence(c->token->kind) > level) right = parse_binary(c, right, level);
        left = ambi_c_binary(c, operation, left, right);
        is_ordered |= operation == TOKEN_AND || operation == TOKEN_OR;
    }
    left = ambi_c_sequence(c, &pieces, left);
    if (pieces.first && !is_ordered) left->flags |= FLAG_UNSEQUENCED;
    return left;
}

static lang_node *parse_branches(lang_parser *c, lang_node *condition) {
    lang_list steps = {0};
    lang_node *yes = NULL;
    condition = ambi_c_value(c, condition);
    if (!is_at(c, ':')) {
        yes = ambi_c_expression(c);
    } else if (condition->kind == NODE_CONSTANT) {
        yes = condition;
    } else { /* GNU's a ?: b */
        lang_symbol *saved = ambi_c_spill(c, &steps, condition);
        condition = ambi_c_read(c, saved);
        yes = ambi_c_read(c, saved);
    }
    ambi_c_expect(c, ':');
    return ambi_c_sequence(c, &steps, ambi_c_choice(c, condition, yes, ambi_c_conditional(c)));
}

lang_node *ambi_c_conditional(lang_parser *c) {
    lang_node *node = parse_cast(c);
    if (precedence(c->token->kind)) node = parse_binary(c, node, 0);
    if (!take(c, '?')) return node;
    ambi_c_descend(c);
    node = parse_branches(c, node);
    c->depth--;
    return node;
}

lang_node *ambi_c_assignment(lang_parser *c) {
    lang_node *target = ambi_c_conditional(c);
    if (!is_at(c, '=') && !is_at(c, TOKEN_UPDATE)) return target;
    const lang_token *token = advance(c);
    ambi_c_descend(c);
    lang_node *value = ambi_c_assignment(c);
    c->depth--;
    if (token->kind == '=') return ambi_c_assign(c, target, value);
    return ambi_c_update(c, token->operation, target, value, false);
}

lang_node *ambi_c_expression(lang_parser *c) {
    lang_node *node = ambi_c_assignment(c);
    if (!is_at(c, ',')) return node;
    lang_list steps = {0};
    while (take(c, ',')) {
        append(&steps, ambi_c_value(c, node));
        node = ambi_c_assignment(c);
    }
    return ambi_c_sequence(c, &steps, ambi_c_value(c, node));
}

lang_node *ambi_c_integer_constant(lang_parser *c) {
    lang_node *node = ambi_c_value(c, ambi_c_conditional(c));
    if (node->kind != NODE_CONSTANT || !is_integer(node->type))
        ambi_c_refuse(c, "this is not an integer constant in standard C; write out its value");
    return node;
}
