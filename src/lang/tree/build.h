/* Builds typed trees, for the parser and for passes. Each function applies C's rules to its operands, and refuses what
 * does not suit them. A node has one parent, so an operand is used up by the call that takes it. */
#ifndef AMBI_LANG_BUILD_H
#define AMBI_LANG_BUILD_H

#include "tree.h"

/* The kernel that is being built or rewritten, and the place in it. */
typedef struct ambi_lang_context {
    ambi_lang_kernel *kernel;
    ambi_lang_pool *pool;             /* The kernel's. */
    uint32_t host;                    /* AMBI_HOST_ flags. */
    const char *pass;                 /* The name of the one that is running. */
    int64_t budget;                   /* For work that the text's length does not bound. */
    const ambi_lang_token *at;        /* New nodes and refusals get this position. */
    ambi_lang_symbol *function;       /* It owns new locals. At file scope, a dummy function does. */
    ambi_lang_map failures;           /* By name and name space, the top-level declarations that were refused. */
    ambi_lang_link *record_types;     /* Every struct and union type, so that two files' can be made one. */
    ambi_lang_map irregular_accesses; /* The lvalues and calls whose pointer the affine analysis does not know. */
} ambi_lang_context;

typedef struct ambi_lang_list {
    ambi_lang_node *first, *last;
} ambi_lang_list;

static inline void append(ambi_lang_list *list, ambi_lang_node *node) {
    *(list->last ? &list->last->next : &list->first) = node;
    list->last = node;
}

/* Takes the first node off a list, and returns the rest. */
static inline ambi_lang_node *detach(ambi_lang_node *first) {
    ambi_lang_node *rest = first->next;
    first->next = NULL;
    return rest;
}

/* context.c */
_Noreturn void ambi_lang_refuse(ambi_lang_context *c, const char *format, ...) AMBI_LANG_PRINTF(2, 3);
_Noreturn void ambi_lang_refuse_at(ambi_lang_context *c, const ambi_lang_token *token, const char *format, ...)
    AMBI_LANG_PRINTF(3, 4);
_Noreturn void ambi_lang_refuse_type(ambi_lang_context *c, const ambi_lang_token *token, const ambi_lang_type *type,
                                     const char *holder);
_Noreturn void ambi_lang_refuse_depth(ambi_lang_context *c);
/* Repeats the refusal of the name's top-level declaration, if it had one. */
void ambi_lang_repeat_failure(ambi_lang_context *c, const ambi_lang_name *name, bool is_tag);
/* Takes the work from the budget, and refuses the kernel once that is spent. */
void ambi_lang_spend(ambi_lang_context *c, int64_t work);

/* node.c: copies the pattern, and works out its position, height and inherited flags. Its type defaults to void. */
ambi_lang_node *ambi_lang_new_node(ambi_lang_context *c, const ambi_lang_node *pattern);
/* As in AMBI_LANG_NODE(c, NODE_IF, .arms = arms, .otherwise = block). */
#define AMBI_LANG_NODE(c, ...) ambi_lang_new_node(c, &(ambi_lang_node){.kind = __VA_ARGS__})
/* Works out the height and inherited flags again, from the node's children. */
void ambi_lang_update_node(ambi_lang_context *c, ambi_lang_node *node);
/* Appends the value, and gives the list as one expression. */
ambi_lang_node *ambi_lang_sequence(ambi_lang_context *c, ambi_lang_list *list, ambi_lang_node *value);
/* Notes that the node's value is not used, and returns the node. */
ambi_lang_node *ambi_lang_discard(ambi_lang_node *node);
ambi_lang_node *ambi_lang_function_pointer(ambi_lang_context *c, ambi_lang_symbol *symbol);
ambi_lang_symbol *ambi_lang_new_symbol(ambi_lang_context *c, ambi_lang_symbol_kind kind, const ambi_lang_token *name,
                                       const ambi_lang_type *type);

/* function.c: a new local of the context's function; a temporary if `name` is null. It belongs to the next scope that
 * closes, or else to the function's body. */
ambi_lang_symbol *ambi_lang_new_local(ambi_lang_context *c, const ambi_lang_token *name, const ambi_lang_type *type);
/* Numbers the local and lists it in the function, but puts it in no scope. */
void ambi_lang_add_local(ambi_lang_function *function, ambi_lang_symbol *local);
/* The locals that are made between these two calls are declared by `node`. Unless that is a scope already, it is
 * wrapped in a block if there are any. Returns the node or that block. */
const ambi_lang_symbol *ambi_lang_open_scope(const ambi_lang_context *c);
ambi_lang_node *ambi_lang_close_scope(ambi_lang_context *c, const ambi_lang_symbol *mark, ambi_lang_node *node);
/* Adds to the kernel a function with no name or parameters. The caller gives it a body. */
ambi_lang_symbol *ambi_lang_new_function(ambi_lang_context *c, const ambi_lang_type *result);
/* A new last parameter. The name may be null. */
ambi_lang_symbol *ambi_lang_new_parameter(ambi_lang_context *c, ambi_lang_symbol *function, const ambi_lang_token *name,
                                          const ambi_lang_type *type);
/* Numbers the function and adds it to the kernel's list, unless it is there. */
void ambi_lang_add_function(ambi_lang_context *c, ambi_lang_symbol *symbol);
/* Derives from the trees what the passes and the printer rely on: each node's height and inherited flags, each local's
 * block and whether it is used, each function's size and callees, and the kernel's signatures. */
void ambi_lang_summarize(ambi_lang_context *c);
/* The same for one function, but for the callees that it reaches through pointers. */
void ambi_lang_summarize_function(ambi_lang_context *c, ambi_lang_function *function);

/* clone.c: a copy of the subtree for the context's function, with new locals and labels for those that it declares.
 * Types are shared, so a run-time array length in one still names the original's variable. */
ambi_lang_node *ambi_lang_clone(ambi_lang_context *c, const ambi_lang_node *node);
/* Adds a copy of the function to the kernel. It has no printed name, and its calls go where the original's do. */
ambi_lang_symbol *ambi_lang_clone_function(ambi_lang_context *c, ambi_lang_symbol *function);
/* Fills the context's empty kernel with copies of the original's symbols and trees. Tokens, types and the tables' bytes
 * are shared. */
void ambi_lang_copy_kernel(ambi_lang_context *c, const ambi_lang_kernel *original);

/* types.c */
ambi_lang_type *ambi_lang_copy_type(ambi_lang_context *c, const ambi_lang_type *type);
const ambi_lang_type *ambi_lang_char_type(const ambi_lang_context *c);
const ambi_lang_type *ambi_lang_qualified(ambi_lang_context *c, const ambi_lang_type *type, unsigned qualifiers);
const ambi_lang_type *ambi_lang_unqualified(ambi_lang_context *c, const ambi_lang_type *type);
ambi_lang_type *ambi_lang_derived_type(ambi_lang_context *c, ambi_lang_type_kind kind, const ambi_lang_type *target);
const ambi_lang_type *ambi_lang_pointer_type(ambi_lang_context *c, const ambi_lang_type *target);
const ambi_lang_type *ambi_lang_array_type(ambi_lang_context *c, const ambi_lang_type *element, int64_t length,
                                           ambi_lang_symbol *count);
void ambi_lang_require_complete(ambi_lang_context *c, const ambi_lang_type *type);
bool ambi_lang_compatible(ambi_lang_context *c, const ambi_lang_type *a, const ambi_lang_type *b);
const ambi_lang_type *ambi_lang_promoted(const ambi_lang_context *c, const ambi_lang_type *type);
const ambi_lang_type *ambi_lang_common_type(const ambi_lang_context *c, const ambi_lang_type *a,
                                            const ambi_lang_type *b);

/* lvalue.c */
bool ambi_lang_is_lvalue(const ambi_lang_node *node);
ambi_lang_node *ambi_lang_variable(ambi_lang_context *c, ambi_lang_symbol *symbol);
ambi_lang_node *ambi_lang_value(ambi_lang_context *c, ambi_lang_node *node);
ambi_lang_node *ambi_lang_address(ambi_lang_context *c, ambi_lang_node *node);
/* Flags the arrays that an lvalue or a pointer lies in. */
void ambi_lang_note_pointed_into(ambi_lang_node *node);
ambi_lang_node *ambi_lang_dereference(ambi_lang_context *c, ambi_lang_node *pointer);
ambi_lang_node *ambi_lang_member_of(ambi_lang_context *c, ambi_lang_node *whole, const ambi_lang_member *member);
ambi_lang_node *ambi_lang_assign(ambi_lang_context *c, ambi_lang_node *target, ambi_lang_node *value);
ambi_lang_node *ambi_lang_update(ambi_lang_context *c, int operation, ambi_lang_node *target, ambi_lang_node *value,
                                 bool is_postfix);
/* Appends an assignment of the value to a new temporary, and returns that. */
ambi_lang_symbol *ambi_lang_spill(ambi_lang_context *c, ambi_lang_list *list, ambi_lang_node *value);
ambi_lang_node *ambi_lang_read_variable(ambi_lang_context *c, ambi_lang_symbol *symbol);

/* operators.c: these take lvalues too. */
ambi_lang_node *ambi_lang_convert(ambi_lang_context *c, ambi_lang_node *node, const ambi_lang_type *type);
ambi_lang_node *ambi_lang_condition(ambi_lang_context *c, ambi_lang_node *node);
ambi_lang_node *ambi_lang_unary(ambi_lang_context *c, int operation, ambi_lang_node *operand);
ambi_lang_node *ambi_lang_binary(ambi_lang_context *c, int operation, ambi_lang_node *left, ambi_lang_node *right);
ambi_lang_node *ambi_lang_choice(ambi_lang_context *c, ambi_lang_node *condition, ambi_lang_node *yes,
                                 ambi_lang_node *no);
ambi_lang_node *ambi_lang_size_of(ambi_lang_context *c, const ambi_lang_type *type);

/* fold.c: the bits cut to the integer type's width, and extended by its sign. */
uint64_t ambi_lang_wrap(const ambi_lang_type *type, uint64_t bits);
/* An operation other than a comparison, on integers of the type. Returns false if it is undefined. `*result` has yet to
 * be wrapped. */
bool ambi_lang_integer_result(int operation, const ambi_lang_type *type, uint64_t x, uint64_t y, uint64_t *result);
ambi_lang_node *ambi_lang_integer(ambi_lang_context *c, const ambi_lang_type *type, uint64_t bits);
ambi_lang_node *ambi_lang_floating(ambi_lang_context *c, const ambi_lang_type *type, long double real,
                                   double imaginary);
bool ambi_lang_is_true(const ambi_lang_node *constant);
/* The constant that the node comes to, or else the node. */
ambi_lang_node *ambi_lang_fold(ambi_lang_context *c, ambi_lang_node *node);

/* constants.c */
/* The number that the bytes hold. */
ambi_lang_node *ambi_lang_decode(ambi_lang_context *c, const ambi_lang_type *type, const unsigned char *bytes);
/* Whether the pointer is `*offset` bytes past `*base`, a static object, or past null. */
bool ambi_lang_constant_address(const ambi_lang_node *pointer, ambi_lang_symbol **base, int64_t *offset);
/* The table that holds all of the lvalue, or null. */
const ambi_lang_table *ambi_lang_table_at(const ambi_lang_node *lvalue, int64_t *offset);
/* The lvalue's value if it is a number in a table, else null. */
ambi_lang_node *ambi_lang_table_value(ambi_lang_context *c, const ambi_lang_node *lvalue, const ambi_lang_type *type);
/* The string that the pointer points to if that is in a table, else null. */
const char *ambi_lang_constant_string(const ambi_lang_node *pointer);

#endif
