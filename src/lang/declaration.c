/* Parses declarations, at file scope and in blocks, and function definitions. */
#include "parser.h"

static void declare_type(lang_parser *c, const lang_declarator *declarator) {
    const lang_type *type = declarator->type;
    if (declarator->attributes.alignment) {
        lang_type *aligned = ambi_c_copy_type(c, type);
        aligned->alignment = declarator->attributes.alignment;
        type = aligned;
    }
    ambi_c_declare(c, ambi_c_symbol(c, SYMBOL_TYPE, declarator->name, type));
}

/* At file scope, all declarations of a name share one symbol. */
static lang_symbol *static_symbol(lang_parser *c, lang_symbol_kind kind, const lang_declarator *declarator) {
    lang_symbol *symbol = c->scope ? NULL : ambi_c_declared(c, declarator->name->name, false);
    if (symbol && symbol->kind != kind) ambi_c_refuse(c, "'%s' is declared in two ways", symbol_name(symbol));
    if (symbol) return symbol;
    symbol = ambi_c_symbol(c, kind, declarator->name, declarator->type);
    ambi_c_declare(c, symbol);
    return symbol;
}

/* Returns whether it is a definition. Its body is parsed once it is reached. */
static bool declare_function(lang_parser *c, const lang_declarator *declarator) {
    if (c->scope) {
        const lang_symbol *visible = ambi_c_declared(c, declarator->name->name, false);
        if (visible && visible->kind != SYMBOL_FUNCTION)
            ambi_c_refuse(c, "the function '%s' hides another name; rename one", symbol_name(visible));
        if (is_at(c, '{'))
            ambi_c_refuse(c,
                          "the nested function '%s' is not supported; define it at file scope inside "
                          "AMBI_SHARED(...)",
                          declarator->name->name->text);
        return false;
    }
    lang_symbol *symbol = static_symbol(c, SYMBOL_FUNCTION, declarator);
    if (!is_at(c, '{')) return false;
    if (symbol->function || c->token != c->origin->declaration->body || !declarator->parameters_at)
        ambi_c_refuse(c, "the definition of '%s' is not valid", symbol_name(symbol));
    symbol->type = declarator->type;
    symbol->function = LANG_NEW(c->pool, lang_function);
    symbol->function->origin = c->origin;
    symbol->function->parameters_at = declarator->parameters_at;
    return true;
}

static void require_constant_size(lang_parser *c, const lang_symbol *symbol) {
    if (symbol->type->is_variable)
        ambi_c_refuse_at(c, symbol->token,
                         "'%s' is a variable-length array, which a GPU's stack cannot hold; give it a constant "
                         "size (a const variable is not one; an enum is), or pass memory from ambi_alloc",
                         symbol_name(symbol));
}

static void initialize_static(lang_parser *c, lang_symbol *symbol) {
    bool in_static = c->in_static;
    if (symbol->table) ambi_c_refuse(c, "'%s' is defined twice", symbol_name(symbol));
    c->in_static = true;
    const lang_setting *settings = ambi_c_initializer(c, &symbol->type);
    c->in_static = in_static;
    ambi_c_define_table(c, symbol, settings);
}

static bool is_const(const lang_type *type) { return innermost_type(type)->qualifiers & QUALIFIER_CONST; }

static void declare_static(lang_parser *c, const lang_declarator *declarator) {
    if (c->scope && (declarator->storage & STORAGE_EXTERN))
        ambi_c_refuse(c, "'%s' is declared extern in a block; pass it as a parameter", declarator->name->name->text);
    lang_symbol *symbol = static_symbol(c, SYMBOL_STATIC, declarator);
    if (!symbol->table && is_array(symbol->type) && symbol->type->length < 0) symbol->type = declarator->type;
    require_constant_size(c, symbol);
    if (declarator->attributes.alignment > symbol->alignment) symbol->alignment = declarator->attributes.alignment;
    symbol->is_mutable |= !is_const(declarator->type);
    symbol->is_defined |= !(declarator->storage & STORAGE_EXTERN);
    if (!take(c, '=')) return;
    if (!symbol->is_mutable) {
        initialize_static(c, symbol);
    } else if (is_array(symbol->type) && symbol->type->length < 0) {
        (void)ambi_c_initializer(c, &symbol->type); /* Only its size can be of use. */
    } else {
        while (!is_at(c, ',') && !is_at(c, ';') && !is_at(c, TOKEN_END)) c->token = token_after(c->token);
    }
}

static void declare_inferred(lang_parser *c, const lang_declarator *declarator, lang_list *statements) {
    if (!c->scope || declarator->storage)
        ambi_c_refuse(c, "only a local variable's type can be inferred; name the type");
    ambi_c_expect(c, '=');
    lang_node *value = ambi_c_value(c, ambi_c_assignment(c));
    ambi_c_require_complete(c, value->type);
    const lang_type *type = ambi_c_qualified(c, value->type, declarator->type->qualifiers);
    lang_symbol *symbol = ambi_c_local(c, declarator->name, type);
    ambi_c_declare(c, symbol);
    append(statements, ambi_c_expression_statement(c, ambi_c_assign(c, ambi_c_variable(c, symbol), value)));
}

static void declare_local(lang_parser *c, const lang_declarator *declarator, lang_list *statements) {
    lang_symbol *symbol = ambi_c_local(c, declarator->name, declarator->type);
    symbol->alignment = declarator->attributes.alignment;
    require_constant_size(c, symbol);
    ambi_c_declare(c, symbol);
    if (take(c, '=')) {
        const lang_setting *settings = ambi_c_initializer(c, &symbol->type);
        append(statements, ambi_c_expression_statement(c, ambi_c_initialize_local(c, symbol, settings)));
    }
    ambi_c_require_complete(c, symbol->type);
}

void ambi_c_declaration(lang_parser *c, lang_list *statements) {
    while (take(c, KEY_EXTENSION)) continue;
    if (take(c, KEY_STATIC_ASSERT)) { /* The host has checked it. */
        c->token = token_after(c->token);
        ambi_c_expect(c, ';');
        return;
    }
    const lang_declarator specifiers = ambi_c_specifiers(c);
    if (take(c, ';')) return;
    do {
        lang_declarator declarator = specifiers;
        ambi_c_declarator(c, &declarator);
        if (!declarator.name) ambi_c_unexpected(c, "a name");
        if (!c->scope && take(c, KEY_ASM)) c->token = after_attributes(token_after(c->token));
        take_lengths(c, statements);
        if (declarator.is_inferred) {
            declare_inferred(c, &declarator, statements);
        } else if (declarator.storage & STORAGE_TYPEDEF) {
            declare_type(c, &declarator);
        } else if (declarator.type->kind == TYPE_FUNCTION) {
            if (declare_function(c, &declarator)) return;
        } else if (declarator.storage || !c->scope) {
            declare_static(c, &declarator);
        } else {
            declare_local(c, &declarator, statements);
        }
    } while (take(c, ','));
    ambi_c_expect(c, ';');
}

lang_node *ambi_c_compound_literal(lang_parser *c, const lang_type *type) {
    lang_symbol *symbol = c->in_static ? ambi_c_symbol(c, SYMBOL_STATIC, NULL, type) : ambi_c_local(c, NULL, type);
    require_constant_size(c, symbol);
    if (c->in_static) {
        symbol->is_mutable = !is_const(type);
        initialize_static(c, symbol);
        return ambi_c_variable(c, symbol);
    }
    lang_list steps = {0};
    const lang_setting *settings = ambi_c_initializer(c, &symbol->type);
    append(&steps, ambi_c_initialize_local(c, symbol, settings));
    return ambi_c_sequence(c, &steps, ambi_c_variable(c, symbol));
}

void ambi_c_begin_function(lang_parser *c, lang_symbol *symbol) {
    if (!symbol->function) symbol->function = LANG_NEW(c->pool, lang_function);
    symbol->function->locals_end = &symbol->function->locals;
    c->function = symbol;
    c->in_static = false;
    c->label_count = 0;
    c->lengths = (lang_list){0};
}

void ambi_c_define_function(lang_parser *c, lang_symbol *symbol) {
    lang_function *function = symbol->function;
    const lang_declaration *declaration = function->origin->declaration;
    ambi_c_load(c, declaration->body, declaration->end);
    ambi_c_begin_function(c, symbol);
    c->origin = function->origin;
    c->token = c->previous = function->parameters_at;
    c->scope++;
    const lang_type *type = ambi_c_parameters(c, symbol->type->target, &function->parameters);
    if (!ambi_c_same_shape(type, symbol->type))
        ambi_c_refuse(c, "a parameter of '%s' has a type of its own; define the type before", symbol_name(symbol));
    if (!is_void(type->target)) ambi_c_require_complete(c, type->target);
    c->token = declaration->body;
    function->body = ambi_c_function_body(c);
    ambi_c_leave_scope(c);
}
