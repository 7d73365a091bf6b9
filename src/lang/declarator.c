/* Parses declarators, type names and parameter lists. */
#include "parser.h"

static const lang_type *parse_suffixes(lang_parser *c, lang_declarator *declarator, const lang_type *type);

static const lang_type *parse_array(lang_parser *c, lang_declarator *declarator, const lang_type *element) {
    lang_attributes ignored = {0};
    do {
        (void)ambi_c_qualifiers(c, &ignored);
    } while (take(c, KEY_STATIC));

    int64_t length = -1;
    lang_symbol *count = NULL;
    if (is_at(c, '*') && c->token[1].kind == ']') {
        advance(c);
        count = ambi_c_local(c, NULL, ambi_c_basic(TYPE_LONG));
    } else if (!is_at(c, ']')) {
        lang_node *size = ambi_c_value(c, ambi_c_assignment(c));
        if (!is_integer(size->type)) ambi_c_refuse(c, "an array's length must be an integer");
        size = ambi_c_convert(c, size, ambi_c_basic(TYPE_LONG));
        if (size->kind != NODE_CONSTANT)
            count = ambi_c_spill(c, &c->lengths, size);
        else if ((length = (int64_t)size->bits) < 0)
            ambi_c_refuse(c, "an array's length is negative");
    }
    ambi_c_expect(c, ']');
    return ambi_c_array(c, parse_suffixes(c, declarator, element), length, count);
}

lang_symbol *ambi_c_parameter(lang_parser *c) {
    if (is_at(c, TOKEN_ELLIPSIS))
        ambi_c_refuse(c, "a function with variable arguments (...) cannot run on a GPU; pass an array and its length");
    lang_declarator declarator = ambi_c_specifiers(c);
    ambi_c_declarator(c, &declarator);
    const lang_type *type = declarator.type;
    if (is_void(type)) ambi_c_refuse(c, "a parameter cannot be void");
    if (is_array(type) || type->kind == TYPE_FUNCTION) type = ambi_c_pointer(c, is_array(type) ? type->target : type);
    lang_symbol *symbol = ambi_c_symbol(c, SYMBOL_LOCAL, declarator.name, type);
    symbol->number = c->function->function->local_count++;
    return symbol;
}

const lang_type *ambi_c_parameters(lang_parser *c, const lang_type *result, lang_symbol **symbols) {
    if (is_array(result) || result->kind == TYPE_FUNCTION) ambi_c_refuse(c, "a function cannot return that type");
    lang_type *type = ambi_c_derived(c, TYPE_FUNCTION, ambi_c_unqualified(c, result));
    const lang_token *open = c->token;
    ambi_c_expect(c, '(');
    if (is_at(c, KEY_VOID) && c->token[1].kind == ')') advance(c);
    if (take(c, ')')) return type;

    size_t most = 1;
    for (const lang_token *token = c->token; token < open + open->span; token = token_after(token))
        most += token->kind == ',';
    type->parameters = ambi_c_allocate(c->pool, most * sizeof(lang_type *));
    do {
        lang_symbol *parameter = ambi_c_parameter(c);
        ambi_c_declare(c, parameter);
        *symbols = parameter;
        symbols = &parameter->next;
        type->parameters[type->length++] = ambi_c_unqualified(c, parameter->type);
        if (parameter->type->depth >= type->depth) type->depth = (uint16_t)(parameter->type->depth + 1);
    } while ((size_t)type->length < most && take(c, ','));
    ambi_c_expect(c, ')');
    return type;
}

static const lang_type *parse_suffixes(lang_parser *c, lang_declarator *declarator, const lang_type *type) {
    if (is_at(c, '(')) {
        lang_list lengths = c->lengths;
        lang_symbol *parameters = NULL;
        c->lengths = (lang_list){0};
        declarator->parameters_at = c->token;
        c->scope++;
        type = ambi_c_parameters(c, type, &parameters);
        ambi_c_leave_scope(c);
        c->lengths = lengths;
    } else if (!starts_attribute(c->token) && take(c, '[')) {
        ambi_c_descend(c);
        type = parse_array(c, declarator, type);
        c->depth--;
    }
    return type;
}

/* Whether a bracket groups a declarator, rather than opening the parameters of an abstract one. */
static bool is_at_group(lang_parser *c) {
    if (!is_at(c, '(')) return false;
    const lang_token *inside = after_attributes(c->token + 1);
    if (inside->kind == TOKEN_NAME) return !ambi_c_starts_type(c, inside);
    return inside->kind == '*' || inside->kind == '(' || inside->kind == '[';
}

static void parse_declarator(lang_parser *c, lang_declarator *declarator) {
    ambi_c_attributes(c, &declarator->attributes);
    while (take(c, '*')) {
        unsigned qualifiers = ambi_c_qualifiers(c, &declarator->attributes);
        declarator->type = ambi_c_qualified(c, ambi_c_pointer(c, declarator->type), qualifiers);
    }
    const lang_token *group = NULL;
    if (is_at_group(c)) {
        group = c->token;
        c->token = token_after(group);
    } else if (is_at(c, TOKEN_NAME)) {
        declarator->name = advance(c);
        if (is_at(c, '[')) ambi_c_attributes(c, &declarator->attributes);
    }
    declarator->type = parse_suffixes(c, declarator, declarator->type);
    if (!group) return;

    /* What follows the group binds more tightly than what is in it. */
    const lang_token *end = c->token;
    c->token = group + 1;
    parse_declarator(c, declarator);
    ambi_c_expect(c, ')');
    c->token = end;
}

void ambi_c_declarator(lang_parser *c, lang_declarator *declarator) {
    parse_declarator(c, declarator);
    ambi_c_attributes(c, &declarator->attributes);
}

const lang_type *ambi_c_type_name(lang_parser *c) {
    lang_declarator declarator = ambi_c_specifiers(c);
    ambi_c_declarator(c, &declarator);
    if (declarator.name || declarator.is_inferred) ambi_c_refuse(c, "expected a type name");
    return declarator.type;
}
