/* The state of one kernel's check, and what its modules offer each other.
 *
 * The host's compiler has accepted the text, so invalid C need only be refused safely, and not diagnosed well. */
#ifndef AMBI_LANG_PARSER_H
#define AMBI_LANG_PARSER_H

#include "tree.h"

typedef struct lang_list {
    lang_node *first, *last;
} lang_list;

/* What has become of a top-level declaration. */
typedef struct lang_origin {
    const lang_declaration *declaration;
    lang_link *declares, *uses; /* File-scope names. */
    const char *file, *failure;
    int line;
    bool is_reached;
} lang_origin;

typedef struct lang_parser {
    lang_kernel *kernel;
    lang_pool *pool;
    const lang_token *token, *previous;
    uint32_t host;
    int depth;
    int64_t budget; /* For work that the text's length does not bound. */
    int64_t table_bytes;

    lang_map bindings, origins, members, labels, library;
    lang_symbol *declared; /* In block scopes, latest first. */
    uint32_t scope;
    lang_origin *origin;

    lang_symbol *function; /* Outside any, a stand-in that takes temporaries. */
    bool in_static;        /* Compound literals are static objects. */
    lang_list lengths;     /* Assignments of run-time array lengths, which no statement has taken yet. */
    struct lang_switch *selection;
    uint32_t label_count;
    lang_symbol **functions_end, **tables_end;
} lang_parser;

typedef struct lang_attributes {
    uint32_t alignment;
    bool is_packed;
} lang_attributes;

enum { STORAGE_TYPEDEF = 1, STORAGE_STATIC = 2, STORAGE_EXTERN = 4, STORAGE_THREAD = 8, STORAGE_CONSTEXPR = 16 };

/* A declaration's specifiers, and then one of its declarators. */
typedef struct lang_declarator {
    const lang_type *type;
    bool is_inferred; /* The initialiser decides all of the type but its qualifiers. */
    unsigned storage;
    lang_attributes attributes;
    const lang_token *name, *parameters_at;
} lang_declarator;

/* One scalar or struct that an initialiser sets, or a part that it clears. Later ones override earlier ones. */
typedef struct lang_setting {
    lang_member place;
    lang_node *value; /* Null to clear. */
    struct lang_setting *next;
} lang_setting;

/* parser.c */
_Noreturn void ambi_c_refuse(lang_parser *c, const char *format, ...) LANG_PRINTF(2, 3);
_Noreturn void ambi_c_refuse_at(lang_parser *c, const lang_token *token, const char *format, ...) LANG_PRINTF(3, 4);
_Noreturn void ambi_c_unexpected(lang_parser *c, const char *wanted);
_Noreturn void ambi_c_refuse_type(lang_parser *c, const lang_token *token, const lang_type *type, const char *holder);
void ambi_c_expect(lang_parser *c, int kind);
const lang_token *ambi_c_expect_name(lang_parser *c);
/* Counts nesting that needs no brackets. Undone by c->depth--. */
void ambi_c_descend(lang_parser *c);
void ambi_c_spend(lang_parser *c, int64_t work);
lang_node *ambi_c_node(lang_parser *c, lang_node_kind kind, const lang_type *type, lang_node *a, lang_node *b);
lang_node *ambi_c_node3(lang_parser *c, lang_node_kind kind, const lang_type *type, lang_node *a, lang_node *b,
                        lang_node *third);
/* Appends the value, and gives the list as one expression. */
lang_node *ambi_c_sequence(lang_parser *c, lang_list *list, lang_node *value);
lang_node *ambi_c_discard(lang_node *node);

static inline const lang_token *advance(lang_parser *c) {
    c->previous = c->token;
    if (c->token->kind != TOKEN_END) c->token++;
    return c->previous;
}

static inline bool is_at(const lang_parser *c, int kind) { return c->token->kind == kind; }

static inline bool take(lang_parser *c, int kind) {
    if (!is_at(c, kind)) return false;
    advance(c);
    return true;
}

static inline void append(lang_list *list, lang_node *node) {
    *(list->last ? &list->last->next : &list->first) = node;
    list->last = node;
}

/* Takes the first node off a list, and returns the rest. */
static inline lang_node *detach(lang_node *first) {
    lang_node *rest = first->next;
    first->next = NULL;
    return rest;
}

/* Moves the pending assignments of array lengths to the list. */
static inline void take_lengths(lang_parser *c, lang_list *list) {
    if (!c->lengths.first) return;
    append(list, c->lengths.first);
    list->last = c->lengths.last;
    c->lengths = (lang_list){0};
}

/* scope.c */
lang_symbol *ambi_c_symbol(lang_parser *c, lang_symbol_kind kind, const lang_token *name, const lang_type *type);
lang_symbol *ambi_c_local(lang_parser *c, const lang_token *name, const lang_type *type);
void ambi_c_declare(lang_parser *c, lang_symbol *symbol);
void ambi_c_leave_scope(lang_parser *c);
/* What the text itself has declared by that name, or null. */
lang_symbol *ambi_c_declared(lang_parser *c, const lang_name *name, bool is_tag);
/* That, or else what the C library has by that name, or null. */
lang_symbol *ambi_c_lookup(lang_parser *c, const lang_name *name);
_Noreturn void ambi_c_refuse_undefined(lang_parser *c, const lang_token *token);
/* Repeats the refusal of the name's top-level declaration, if it had one. */
void ambi_c_repeat_failure(lang_parser *c, const lang_name *name, bool is_tag);
/* Parses the top-level declarations that the tokens may need, but for functions' bodies. */
void ambi_c_load(lang_parser *c, const lang_token *first, const lang_token *end);
void ambi_c_list_reached(lang_parser *c, lang_origin *root);

/* types.c */
lang_type *ambi_c_copy_type(lang_parser *c, const lang_type *type);
const lang_type *ambi_c_char(const lang_parser *c);
const lang_type *ambi_c_qualified(lang_parser *c, const lang_type *type, unsigned qualifiers);
const lang_type *ambi_c_unqualified(lang_parser *c, const lang_type *type);
lang_type *ambi_c_derived(lang_parser *c, lang_type_kind kind, const lang_type *target);
const lang_type *ambi_c_pointer(lang_parser *c, const lang_type *target);
const lang_type *ambi_c_array(lang_parser *c, const lang_type *element, int64_t length, lang_symbol *count);
void ambi_c_require_complete(lang_parser *c, const lang_type *type);
bool ambi_c_compatible(lang_parser *c, const lang_type *a, const lang_type *b);
const lang_type *ambi_c_promoted(const lang_parser *c, const lang_type *type);
const lang_type *ambi_c_common_type(const lang_parser *c, const lang_type *a, const lang_type *b);

/* specifiers.c, tagged.c, declarator.c, declaration.c */
bool ambi_c_starts_type(lang_parser *c, const lang_token *token);
void ambi_c_attributes(lang_parser *c, lang_attributes *attributes);
unsigned ambi_c_qualifiers(lang_parser *c, lang_attributes *attributes);
lang_declarator ambi_c_specifiers(lang_parser *c);
const lang_type *ambi_c_tagged_type(lang_parser *c);
/* The member of that name, or the anonymous one that holds it. */
const lang_member *ambi_c_find_member(lang_parser *c, const lang_type *type, const lang_name *name);
void ambi_c_declarator(lang_parser *c, lang_declarator *declarator);
const lang_type *ambi_c_type_name(lang_parser *c);
lang_symbol *ambi_c_parameter(lang_parser *c);
/* Declares them in the current scope, lists them in `symbols`, and gives the function's type. */
const lang_type *ambi_c_parameters(lang_parser *c, const lang_type *result, lang_symbol **symbols);
/* Appends what the declaration does at run time. */
void ambi_c_declaration(lang_parser *c, lang_list *statements);
lang_node *ambi_c_compound_literal(lang_parser *c, const lang_type *type);
void ambi_c_begin_function(lang_parser *c, lang_symbol *symbol);
void ambi_c_define_function(lang_parser *c, lang_symbol *symbol);

/* initializer.c: completes an array type of unknown length. */
lang_setting *ambi_c_initializer(lang_parser *c, const lang_type **type);
lang_node *ambi_c_initialize_local(lang_parser *c, lang_symbol *local, const lang_setting *settings);

/* table.c */
void ambi_c_define_table(lang_parser *c, lang_symbol *symbol, const lang_setting *settings);
/* The number that the bytes hold. */
lang_node *ambi_c_decode(lang_parser *c, const lang_type *type, const unsigned char *bytes);
/* Whether the pointer is `*offset` bytes past `*base`, a static object, or past null. */
bool ambi_c_constant_address(const lang_node *pointer, lang_symbol **base, int64_t *offset);
/* The lvalue's value if it is a number in a table, else null. */
lang_node *ambi_c_table_value(lang_parser *c, const lang_node *lvalue, const lang_type *type);
/* The string that the pointer points to if that is in a table, else null. */
const char *ambi_c_constant_string(const lang_node *pointer);

/* literal.c */
lang_node *ambi_c_number(lang_parser *c);
lang_node *ambi_c_character(lang_parser *c);
lang_node *ambi_c_string(lang_parser *c);
lang_node *ambi_c_string_of(lang_parser *c, const char *text);

/* expression.c, primary.c: these may give lvalues. */
lang_node *ambi_c_expression(lang_parser *c);
lang_node *ambi_c_assignment(lang_parser *c);
lang_node *ambi_c_conditional(lang_parser *c);
lang_node *ambi_c_integer_constant(lang_parser *c);
lang_node *ambi_c_primary(lang_parser *c);
/* The type of the operand of sizeof, typeof or _Alignas, in brackets. */
const lang_type *ambi_c_type_operand(lang_parser *c);

/* lvalue.c */
bool ambi_c_is_lvalue(const lang_node *node);
lang_node *ambi_c_variable(lang_parser *c, lang_symbol *symbol);
lang_node *ambi_c_value(lang_parser *c, lang_node *node);
lang_node *ambi_c_address(lang_parser *c, lang_node *node);
lang_node *ambi_c_dereference(lang_parser *c, lang_node *pointer);
lang_node *ambi_c_place(lang_parser *c, lang_node *whole, const lang_member *member);
lang_node *ambi_c_member(lang_parser *c, lang_node *whole, const lang_name *name);
lang_node *ambi_c_assign(lang_parser *c, lang_node *target, lang_node *value);
lang_node *ambi_c_update(lang_parser *c, int operation, lang_node *target, lang_node *value, bool is_postfix);
/* Appends an assignment of the value to a new temporary, and returns that. */
lang_symbol *ambi_c_spill(lang_parser *c, lang_list *list, lang_node *value);
lang_node *ambi_c_read(lang_parser *c, lang_symbol *symbol);

/* operators.c: these take lvalues too. */
lang_node *ambi_c_convert(lang_parser *c, lang_node *node, const lang_type *type);
lang_node *ambi_c_condition(lang_parser *c, lang_node *node);
lang_node *ambi_c_unary(lang_parser *c, int operation, lang_node *operand);
lang_node *ambi_c_binary(lang_parser *c, int operation, lang_node *left, lang_node *right);
lang_node *ambi_c_choice(lang_parser *c, lang_node *condition, lang_node *yes, lang_node *no);
lang_node *ambi_c_size_of(lang_parser *c, const lang_type *type);

/* fold.c */
lang_node *ambi_c_integer(lang_parser *c, const lang_type *type, uint64_t bits);
lang_node *ambi_c_floating(lang_parser *c, const lang_type *type, long double real, double imaginary);
bool ambi_c_is_true(const lang_node *constant);
/* The constant that the node comes to, or else the node. */
lang_node *ambi_c_fold(lang_parser *c, lang_node *node);

/* builtins.c, call.c, format.c */
lang_symbol *ambi_c_library(lang_parser *c, const char *name);
/* The variant of a function of math.h or complex.h that tgmath.h picks. */
lang_symbol *ambi_c_generic_variant(lang_parser *c, const char *stem, const lang_node *arguments);
/* After the opening bracket: values, up to and with the closing one. */
lang_node *ambi_c_arguments(lang_parser *c);
lang_node *ambi_c_call(lang_parser *c, lang_node *callee, lang_node *arguments);
lang_node *ambi_c_function(lang_parser *c, lang_symbol *symbol);
lang_node *ambi_c_print_arguments(lang_parser *c, const char *function, lang_node *arguments);
lang_node *ambi_c_assert_arguments(lang_parser *c, lang_node *arguments);

/* statement.c */
lang_node *ambi_c_function_body(lang_parser *c);
lang_node *ambi_c_statement_expression(lang_parser *c);
lang_node *ambi_c_expression_statement(lang_parser *c, lang_node *expression);

/* cost.c: notes the length of a loop whose step alone changes its counter. `start` precedes it, and may be null. */
void ambi_c_count_trips(lang_node *loop, const lang_node *start);
/* Whether it changes nothing but, with `may_assign`, its function's own variables. Needs ambi_c_estimate. */
bool ambi_c_is_pure(const lang_node *node, bool may_assign);

/* reach.c, cost.c, accumulator.c, flow.c: the passes over the finished tree, in order. */
void ambi_c_reach_function(lang_parser *c, lang_symbol *symbol);
void ambi_c_reach_all(lang_parser *c);
void ambi_c_estimate(lang_parser *c);
void ambi_c_check_accumulators(lang_parser *c);
void ambi_c_follow_pointers(lang_parser *c);

#endif
