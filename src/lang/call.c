/* Types calls, and folds the library calls that constants are made of. */
#include "parser.h"

#include <math.h>
#include <string.h>

lang_node *ambi_c_function(lang_parser *c, lang_symbol *symbol) {
    lang_node *node = ambi_c_node(c, NODE_FUNCTION, ambi_c_pointer(c, symbol->type), NULL, NULL);
    node->symbol = symbol;
    return node;
}

lang_node *ambi_c_arguments(lang_parser *c) {
    lang_list arguments = {0};
    if (take(c, ')')) return NULL;
    do {
        append(&arguments, ambi_c_value(c, ambi_c_assignment(c)));
    } while (take(c, ','));
    ambi_c_expect(c, ')');
    return arguments.first;
}

static lang_node *converted_arguments(lang_parser *c, const lang_symbol *symbol, const lang_type *type,
                                      lang_node *given) {
    lang_list arguments = {0};
    int64_t count = 0;
    for (; given && count < type->length; count++) {
        lang_node *argument = given;
        given = detach(argument);
        append(&arguments, ambi_c_convert(c, argument, type->parameters[count]));
    }
    if (given || count < type->length)
        ambi_c_refuse(c, "the call of '%s' does not match its %d declared parameters; give it a full prototype",
                      symbol ? symbol_name(symbol) : "a function pointer", (int)type->length);
    return arguments.first;
}

static bool is_named(const lang_builtin *builtin, const char *stems) {
    return ambi_c_is_among(builtin->stem, strlen(builtin->stem), stems);
}

static lang_node *fold_nan(lang_parser *c, const lang_type *type, const lang_node *tag) {
    if (!ambi_c_constant_string(tag)) ambi_c_refuse(c, "nan takes a string literal in a kernel; write NAN");
    return ambi_c_floating(c, type, NAN, 0);
}

static lang_node *fold_integer_call(lang_parser *c, const lang_builtin *builtin, const lang_type *type,
                                    const lang_node *x) {
    int unused_bits = 64 - 8 * (int)x->type->size;
    if (is_named(builtin, "abs labs llabs ")) return ambi_c_integer(c, type, x->bits >> 63 ? -x->bits : x->bits);
    if (is_named(builtin, "popcount ")) return ambi_c_integer(c, type, (uint64_t)__builtin_popcountll(x->bits));
    if (x->bits && is_named(builtin, "ctz ")) return ambi_c_integer(c, type, (uint64_t)__builtin_ctzll(x->bits));
    if (x->bits && is_named(builtin, "clz "))
        return ambi_c_integer(c, type, (uint64_t)(__builtin_clzll(x->bits) - unused_bits));
    return NULL;
}

/* Null if the call stays. Only exact functions are folded, so that no result depends on the host's libm. */
static lang_node *fold_call(lang_parser *c, const lang_builtin *builtin, const lang_type *type, lang_node *x) {
    if (is_named(builtin, "inf huge_val ")) return ambi_c_floating(c, type, INFINITY, 0);
    if (!x || builtin->role != ROLE_PURE) return NULL;
    if (is_named(builtin, "nan nans ")) return fold_nan(c, type, x);
    if (is_named(builtin, "creal cimag ")) return ambi_c_unary(c, builtin->stem[1] == 'r' ? KEY_REAL : KEY_IMAG, x);
    if (x->kind != NODE_CONSTANT || ambi_c_unsupported(x->type)) return NULL;
    if (is_integer(x->type)) return fold_integer_call(c, builtin, type, x);
    if (is_named(builtin, "fabs ")) return ambi_c_floating(c, type, fabs(x->part[0]), 0);
    if (is_named(builtin, "sqrt ") && x->part[0] >= 0) return ambi_c_floating(c, type, sqrt(x->part[0]), 0);
    if (is_named(builtin, "complex ") && x->next->kind == NODE_CONSTANT)
        return ambi_c_floating(c, type, x->part[0], x->next->part[0]);
    return NULL;
}

lang_node *ambi_c_call(lang_parser *c, lang_node *callee, lang_node *arguments) {
    if (!is_function_pointer(callee->type)) ambi_c_refuse(c, "only a function can be called");
    lang_symbol *symbol = callee->kind == NODE_FUNCTION ? callee->symbol : NULL;
    if (symbol && symbol->builtin && symbol->builtin->is_generic)
        symbol = ambi_c_generic_variant(c, symbol->builtin->stem, arguments);
    const lang_builtin *builtin = symbol ? symbol->builtin : NULL;
    const lang_type *type = symbol ? symbol->type : callee->type->target;

    if (builtin && builtin->role == ROLE_PRINT)
        arguments = ambi_c_print_arguments(c, builtin->stem, arguments);
    else if (builtin && builtin->role == ROLE_ASSERT)
        arguments = ambi_c_assert_arguments(c, arguments);
    else
        arguments = converted_arguments(c, symbol, type, arguments);
    lang_node *node = builtin ? fold_call(c, builtin, type->target, arguments) : NULL;
    if (node) return node;

    if (!is_void(type->target)) ambi_c_require_complete(c, type->target);
    node = ambi_c_node(c, NODE_CALL, type->target, symbol ? NULL : callee, arguments);
    node->symbol = symbol;
    if (!builtin || changes_memory(builtin)) node->flags |= FLAG_EFFECTS;
    return node;
}
