/* Parses primary expressions, among them the built-ins that are syntax rather than functions. */
#include "parser.h"

#include <string.h>

static void skip_argument(lang_parser *c) {
    while (!is_at(c, ',') && !is_at(c, ')') && !is_at(c, TOKEN_END)) c->token = token_after(c->token);
}

/* Parses the chosen operand alone: the others may use what a kernel cannot. */
static lang_node *parse_chosen(lang_parser *c, const lang_token *chosen) {
    ambi_c_expect(c, ')');
    const lang_token *end = c->token;
    c->token = chosen;
    lang_node *node = ambi_c_assignment(c);
    if (!is_at(c, ',')) ambi_c_expect(c, ')');
    c->token = end;
    return node;
}

static lang_node *parse_generic(lang_parser *c) {
    ambi_c_expect(c, '(');
    const lang_type *type =
        ambi_c_starts_type(c, c->token) ? ambi_c_type_name(c) : ambi_c_value(c, ambi_c_assignment(c))->type;
    if (type->precision) ambi_c_refuse(c, "compilers differ on _Generic of a bit-field; cast it first");
    const lang_token *chosen = NULL, *fallback = NULL;
    while (take(c, ',')) {
        bool is_default = take(c, KEY_DEFAULT);
        bool matches = !is_default && !chosen && ambi_c_compatible(c, type, ambi_c_type_name(c));
        if (!chosen || is_default) ambi_c_expect(c, ':');
        if (is_default) fallback = c->token;
        if (matches) chosen = c->token;
        skip_argument(c);
    }
    if (!chosen && !fallback) {
        if (ambi_c_unsupported(type)) ambi_c_refuse_type(c, c->previous, ambi_c_unsupported(type), NULL);
        ambi_c_refuse(c, "no association of _Generic matches");
    }
    return parse_chosen(c, chosen ? chosen : fallback);
}

static lang_node *parse_choose(lang_parser *c) {
    bool wants_first = ambi_c_integer_constant(c)->bits != 0;
    const lang_token *operands[2];
    for (int i = 0; i < 2; i++) {
        ambi_c_expect(c, ',');
        operands[i] = c->token;
        skip_argument(c);
    }
    return parse_chosen(c, operands[!wants_first]);
}

static lang_node *closed(lang_parser *c, lang_node *node) {
    ambi_c_expect(c, ')');
    return node;
}

static lang_node *parse_offset(lang_parser *c) {
    lang_node *node = ambi_c_dereference(c, ambi_c_integer(c, ambi_c_pointer(c, ambi_c_type_name(c)), 0));
    const lang_type *size_type = ambi_c_basic(TYPE_ULONG);
    lang_node *indices = ambi_c_integer(c, size_type, 0);
    ambi_c_expect(c, ',');
    do {
        node = ambi_c_member(c, node, ambi_c_expect_name(c)->name);
        while (take(c, '[')) {
            node = ambi_c_dereference(c, node);
            lang_node *index = ambi_c_expression(c);
            indices = ambi_c_binary(c, '+', indices, ambi_c_binary(c, '*', index, ambi_c_size_of(c, node->type)));
            ambi_c_expect(c, ']');
        }
    } while (take(c, '.'));
    return closed(c, ambi_c_binary(c, '+', ambi_c_convert(c, ambi_c_address(c, node), size_type), indices));
}

static lang_node *parse_types_compatible(lang_parser *c) {
    const lang_type *a = ambi_c_unqualified(c, ambi_c_type_name(c));
    ambi_c_expect(c, ',');
    const lang_type *b = ambi_c_unqualified(c, ambi_c_type_name(c));
    return closed(c, ambi_c_integer(c, ambi_c_basic(TYPE_INT), ambi_c_compatible(c, a, b)));
}

static lang_node *parse_is_constant(lang_parser *c) {
    bool is_constant = ambi_c_value(c, ambi_c_assignment(c))->kind == NODE_CONSTANT;
    return closed(c, ambi_c_integer(c, ambi_c_basic(TYPE_INT), is_constant));
}

/* Of a hint, only the first operand matters. */
static lang_node *parse_hint(lang_parser *c, const lang_type *type) {
    lang_list others = {0};
    lang_node *first = ambi_c_convert(c, ambi_c_assignment(c), type);
    while (take(c, ',')) {
        lang_node *other = ambi_c_value(c, ambi_c_assignment(c));
        if (other->flags & FLAG_EFFECTS) append(&others, other);
    }
    return closed(c, ambi_c_sequence(c, &others, first));
}

static lang_node *parse_expect(lang_parser *c) { return parse_hint(c, ambi_c_basic(TYPE_LONG)); }
static lang_node *parse_truth(lang_parser *c) { return parse_hint(c, ambi_c_basic(TYPE_BOOL)); }
static lang_node *parse_prefetch(lang_parser *c) { return parse_hint(c, ambi_c_basic(TYPE_VOID)); }
static lang_node *parse_assume_aligned(lang_parser *c) {
    return parse_hint(c, ambi_c_pointer(c, ambi_c_basic(TYPE_VOID)));
}

static lang_node *parse_assume(lang_parser *c) {
    skip_argument(c);
    return closed(c, ambi_c_convert(c, ambi_c_integer(c, ambi_c_basic(TYPE_INT), 0), ambi_c_basic(TYPE_VOID)));
}

static lang_node *parse_rounding_mode(lang_parser *c) {
    return closed(c, ambi_c_integer(c, ambi_c_basic(TYPE_INT), 1));
}

static lang_node *generic_call(lang_parser *c, const char *stem) {
    lang_node *arguments = ambi_c_arguments(c);
    return ambi_c_call(c, ambi_c_function(c, ambi_c_generic_variant(c, stem, arguments)), arguments);
}

/* gcc's tgmath.h lists the variants, the one for float first, and then each argument in brackets. */
static lang_node *parse_type_generic(lang_parser *c) {
    const lang_name *first = ambi_c_expect_name(c)->name;
    while (take(c, ',') && take(c, TOKEN_NAME)) continue;
    return generic_call(c, ambi_c_copy_text(c->pool, first->text, first->length - 1));
}

/* From clang's tgmath.h. */
static lang_node *parse_promotion(lang_parser *c) {
    lang_node *value = ambi_c_value(c, ambi_c_assignment(c));
    return closed(c, is_integer(value->type) ? ambi_c_convert(c, value, ambi_c_basic(TYPE_DOUBLE)) : value);
}

static const struct {
    const char *name;
    lang_node *(*parse)(lang_parser *);
} special_forms[] = {
    {"__builtin_choose_expr", parse_choose},
    {"__builtin_offsetof", parse_offset},
    {"__builtin_types_compatible_p", parse_types_compatible},
    {"__builtin_constant_p", parse_is_constant},
    {"__builtin_expect", parse_expect},
    {"__builtin_expect_with_probability", parse_expect},
    {"__builtin_unpredictable", parse_expect},
    {"__assert_single_arg", parse_truth},
    {"__builtin_prefetch", parse_prefetch},
    {"__builtin_assume_aligned", parse_assume_aligned},
    {"__builtin_assume", parse_assume},
    {"__builtin_flt_rounds", parse_rounding_mode},
    {"__builtin_tgmath", parse_type_generic},
    {"__tg_promote", parse_promotion},
};

static lang_node *parse_undeclared(lang_parser *c, const lang_token *token) {
    const char *name = token->name->text;
    if (ambi_c_is_among(name, token->name->length, "__func__ __FUNCTION__ __PRETTY_FUNCTION__ "))
        return ambi_c_string_of(c, c->function->name ? c->function->name->text : c->kernel->descriptor->name);
    if (strcmp(name, "nullptr") == 0) return ambi_c_integer(c, ambi_c_pointer(c, ambi_c_basic(TYPE_VOID)), 0);
    if (ambi_c_is_among(name, token->name->length, "true false "))
        return ambi_c_integer(c, ambi_c_basic(TYPE_BOOL), name[0] == 't');
    if (take(c, '(')) {
        for (size_t i = 0; i < LANG_COUNT(special_forms); i++)
            if (strcmp(name, special_forms[i].name) == 0) return special_forms[i].parse(c);
        if (strncmp(name, "__tg_", 5) == 0) return generic_call(c, name + 5);
    }
    ambi_c_refuse_undefined(c, token);
}

static lang_node *parse_name(lang_parser *c) {
    const lang_token *token = advance(c);
    lang_symbol *symbol = ambi_c_lookup(c, token->name);
    if (!symbol) return parse_undeclared(c, token);
    if (symbol->kind == SYMBOL_TYPE) ambi_c_refuse(c, "expected a value, not the type '%s'", token->name->text);
    if (symbol->kind == SYMBOL_CONSTANT) return ambi_c_integer(c, symbol->type, symbol->value);
    if (symbol->kind == SYMBOL_FUNCTION) return ambi_c_dereference(c, ambi_c_function(c, symbol));
    return ambi_c_variable(c, symbol);
}

lang_node *ambi_c_primary(lang_parser *c) {
    switch (c->token->kind) {
    case TOKEN_NAME: return parse_name(c);
    case TOKEN_NUMBER: return ambi_c_number(c);
    case TOKEN_CHARACTER: return ambi_c_character(c);
    case TOKEN_STRING: return ambi_c_string(c);
    case KEY_GENERIC: advance(c); return parse_generic(c);
    case '(': advance(c); return closed(c, is_at(c, '{') ? ambi_c_statement_expression(c) : ambi_c_expression(c));
    default: ambi_c_unexpected(c, "an expression");
    }
}
