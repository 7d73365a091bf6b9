/* The parser's state, and what its modules offer each other.
 *
 * The host's compiler has accepted the text, so invalid C need only be refused safely, and not diagnosed well. */
#ifndef AMBI_LANG_PARSER_H
#define AMBI_LANG_PARSER_H

#include "lang/tree/build.h"
#include "lexer.h"

typedef struct ambi_lang_parser {
    ambi_lang_context *c;
    const ambi_lang_token *token; /* The next one. The context's position is the one before. */
    int depth;                    /* Of the nesting that the lexer cannot count, as it has no brackets. */
    int64_t table_bytes, local_bytes;
    bool has_partial_results; /* Among the local bytes. */

    ambi_lang_map bindings, origins, members, labels, library;
    ambi_lang_symbol *declared; /* In block scopes, latest first. */
    uint32_t scope;             /* The current scope's depth; 0 is file scope. */
    ambi_lang_origin *origin;   /* Of the text that is being parsed. Set by ambi_lang_enter_origin. */

    bool in_static;         /* In a static initialiser, where compound literals are static objects too. */
    ambi_lang_list lengths; /* Assignments of run-time array lengths, which no statement has taken yet. */
    struct ambi_lang_switch *selection;
    ambi_lang_symbol **tables_end;

    const ambi_lang_linker *linker; /* May be null. */
    ambi_lang_map files;            /* By unit, those that have been linked. */
    ambi_lang_map declarers;        /* By symbol, the origin that gave it external linkage. */
    ambi_lang_map definitions;      /* By symbol, the one in another file that it stands for. */
    ambi_lang_map same_records;     /* By record, one in another file that is the same type. */
    ambi_lang_map *callers;         /* By function, a list of those that reach it. Null if nobody asks. */
    bool is_unlinked;               /* It uses a name that only `may_find` vouches for. */
    bool has_late_tables;           /* A table points to one that is listed after it. */
} ambi_lang_parser;

typedef struct ambi_lang_attributes {
    uint32_t alignment;
    bool is_packed;
} ambi_lang_attributes;

enum { STORAGE_TYPEDEF = 1, STORAGE_STATIC = 2, STORAGE_EXTERN = 4, STORAGE_THREAD = 8, STORAGE_CONSTEXPR = 16 };

/* A declaration's specifiers, and then one of its declarators. */
typedef struct ambi_lang_declarator {
    const ambi_lang_type *type;
    bool is_inferred; /* The initialiser decides all of the type but its qualifiers. */
    unsigned storage;
    ambi_lang_attributes attributes;
    const ambi_lang_token *name, *parameters_at;
} ambi_lang_declarator;

/* One scalar or struct that an initialiser sets, or a part that it clears. Later ones override earlier ones. */
typedef struct ambi_lang_setting {
    ambi_lang_member place;
    ambi_lang_node *value; /* Null to clear. */
    struct ambi_lang_setting *next;
} ambi_lang_setting;

/* parser.c */
_Noreturn void ambi_lang_unexpected(ambi_lang_parser *p, const char *wanted);
void ambi_lang_expect(ambi_lang_parser *p, int kind);
const ambi_lang_token *ambi_lang_expect_name(ambi_lang_parser *p);
/* Counts nesting that needs no brackets. Undone by p->depth--. */
void ambi_lang_descend(ambi_lang_parser *p);

static inline const ambi_lang_token *advance(ambi_lang_parser *p) {
    p->c->at = p->token;
    if (p->token->kind != TOKEN_END) p->token++;
    return p->c->at;
}

static inline bool is_at(const ambi_lang_parser *p, int kind) { return p->token->kind == kind; }

static inline bool take(ambi_lang_parser *p, int kind) {
    if (!is_at(p, kind)) return false;
    advance(p);
    return true;
}

/* Moves the pending assignments of array lengths to the list. */
static inline void take_lengths(ambi_lang_parser *p, ambi_lang_list *list) {
    if (!p->lengths.first) return;
    append(list, p->lengths.first);
    list->last = p->lengths.last;
    p->lengths = (ambi_lang_list){0};
}

/* scope.c */
void ambi_lang_declare(ambi_lang_parser *p, ambi_lang_symbol *symbol);
void ambi_lang_leave_scope(ambi_lang_parser *p);
/* What the text itself has declared by that name, or null. */
ambi_lang_symbol *ambi_lang_declared(ambi_lang_parser *p, const ambi_lang_name *name, bool is_tag);
/* That, or else what the C library has by that name, or null. */
ambi_lang_symbol *ambi_lang_lookup(ambi_lang_parser *p, const ambi_lang_name *name);
_Noreturn void ambi_lang_refuse_undefined(ambi_lang_parser *p, const ambi_lang_token *token);
/* Whether the name is one of the C library's that no kernel may use. */
bool ambi_lang_is_unavailable(const ambi_lang_name *name);
/* Makes the origin's file the current one, with its dialect. */
void ambi_lang_enter_origin(ambi_lang_parser *p, ambi_lang_origin *origin);
/* Enters a new origin, for text that is in none of the file's declarations. */
ambi_lang_origin *ambi_lang_enter_file(ambi_lang_parser *p, const ambi_lang_file *file);
/* Runs `work` at file scope. Returns false if it was refused, and the parser can then go on with something else. */
bool ambi_lang_attempt_parse(ambi_lang_parser *p, void (*work)(void *), void *argument);
/* Parses the top-level declarations that the tokens may need, but for functions' bodies. */
void ambi_lang_load_declarations(ambi_lang_parser *p, const ambi_lang_token *first, const ambi_lang_token *end);
void ambi_lang_list_reached(ambi_lang_parser *p, ambi_lang_origin *root);

/* specifiers.c, tagged_types.c, declarator.c, declaration.c */
bool ambi_lang_starts_type(ambi_lang_parser *p, const ambi_lang_token *token);
void ambi_lang_parse_attributes(ambi_lang_parser *p, ambi_lang_attributes *attributes);
unsigned ambi_lang_parse_qualifiers(ambi_lang_parser *p, ambi_lang_attributes *attributes);
ambi_lang_declarator ambi_lang_parse_specifiers(ambi_lang_parser *p);
const ambi_lang_type *ambi_lang_parse_tagged_type(ambi_lang_parser *p);
/* The member of that name, or the anonymous one that holds it. */
const ambi_lang_member *ambi_lang_find_member(ambi_lang_parser *p, const ambi_lang_type *type,
                                              const ambi_lang_name *name);
void ambi_lang_parse_declarator(ambi_lang_parser *p, ambi_lang_declarator *declarator);
const ambi_lang_type *ambi_lang_parse_type_name(ambi_lang_parser *p);
ambi_lang_symbol *ambi_lang_parse_parameter(ambi_lang_parser *p);
/* Declares them in the current scope, lists them in `symbols`, and gives the function's type. */
const ambi_lang_type *ambi_lang_parse_parameters(ambi_lang_parser *p, const ambi_lang_type *result,
                                                 ambi_lang_symbol **symbols);
/* Appends what the declaration does at run time. */
void ambi_lang_parse_declaration(ambi_lang_parser *p, ambi_lang_list *statements);
ambi_lang_node *ambi_lang_parse_compound_literal(ambi_lang_parser *p, const ambi_lang_type *type);
void ambi_lang_begin_function(ambi_lang_parser *p, ambi_lang_symbol *symbol);
void ambi_lang_define_function(ambi_lang_parser *p, ambi_lang_symbol *symbol);

/* initializer.c: completes an array type of unknown length. */
ambi_lang_setting *ambi_lang_parse_initializer(ambi_lang_parser *p, const ambi_lang_type **type);
ambi_lang_node *ambi_lang_initialize_local(ambi_lang_parser *p, ambi_lang_symbol *local,
                                           const ambi_lang_setting *settings);

/* static_data.c */
void ambi_lang_define_table(ambi_lang_parser *p, ambi_lang_symbol *symbol, const ambi_lang_setting *settings);

/* literal.c */
ambi_lang_node *ambi_lang_parse_number(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_parse_character(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_parse_string(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_string_of(ambi_lang_parser *p, const char *text);

/* expression.c, primary.c: these may give lvalues. */
ambi_lang_node *ambi_lang_parse_expression(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_parse_assignment(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_parse_conditional(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_parse_integer_constant(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_parse_primary(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_select_member(ambi_lang_parser *p, ambi_lang_node *whole, const ambi_lang_name *name);
/* The type of the operand of sizeof, typeof or _Alignas, in brackets. */
const ambi_lang_type *ambi_lang_parse_type_operand(ambi_lang_parser *p);

/* builtins.c, call.c, printf_format.c */
ambi_lang_symbol *ambi_lang_library(ambi_lang_parser *p, const char *name);
/* The variant of a function of math.h or complex.h that tgmath.h picks. */
ambi_lang_symbol *ambi_lang_generic_variant(ambi_lang_parser *p, const char *stem, const ambi_lang_node *arguments);
/* Whether AMBI_SAME_MATH would put another function in its place. */
bool ambi_lang_has_same_math(ambi_lang_parser *p, const ambi_lang_builtin *builtin);
/* Parses a call's arguments and its closing bracket. The opening one has been taken. */
ambi_lang_node *ambi_lang_parse_arguments(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_call(ambi_lang_parser *p, ambi_lang_node *callee, ambi_lang_node *arguments);
ambi_lang_node *ambi_lang_printf_arguments(ambi_lang_parser *p, const char *function, ambi_lang_node *arguments);
ambi_lang_node *ambi_lang_assert_arguments(ambi_lang_parser *p, ambi_lang_node *arguments);

/* statement.c */
ambi_lang_node *ambi_lang_parse_function_body(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_parse_statement_expression(ambi_lang_parser *p);
ambi_lang_node *ambi_lang_expression_statement(ambi_lang_parser *p, ambi_lang_node *expression);
/* The body of a loop or branch. */
ambi_lang_node *ambi_lang_parse_substatement(ambi_lang_parser *p);

/* inner_loop.c: gives the block that tree/inner.h describes. The index is declared in the current scope. */
bool ambi_lang_starts_inner_loop(const ambi_lang_token *token);
ambi_lang_node *ambi_lang_parse_inner_loop(ambi_lang_parser *p, int unroll);

/* accumulator.c: the shared function that one of AMBI_COMBINE's last two arguments names. */
ambi_lang_symbol *ambi_lang_folding_function(ambi_lang_parser *p, ambi_lang_node *argument);
/* Refuses a type, or functions, that do not suit the kind. */
void ambi_lang_check_accumulator_type(ambi_lang_parser *p, const ambi_lang_symbol *symbol, ambi_parameter_kind kind,
                                      const ambi_lang_accumulator *accumulator);

/* trip_count.c: notes the length of a loop whose step alone changes its counter. `start` precedes it, and may be null.
 */
void ambi_lang_count_trips(ambi_lang_node *loop, const ambi_lang_node *start);

/* reach.c: parses and checks every function that the kernel reaches. */
void ambi_lang_reach_all(ambi_lang_parser *p);
/* These check one, and add the functions that it uses to the kernel's list. The second returns its definition. */
void ambi_lang_reach_function(ambi_lang_parser *p, ambi_lang_symbol *symbol);
ambi_lang_symbol *ambi_lang_reach_table(ambi_lang_parser *p, ambi_lang_symbol *symbol, const ambi_lang_token *use);

/* link.c: the symbol, if it is defined or built in; else the one that another file defines by that name. Not for use
 * in the middle of a declaration. */
ambi_lang_symbol *ambi_lang_definition_of(ambi_lang_parser *p, ambi_lang_symbol *symbol, const ambi_lang_token *use);
/* Whether a declared function is another file's, although the library has one of that name. */
bool ambi_lang_hides_library(ambi_lang_parser *p, const ambi_lang_symbol *symbol, const ambi_lang_symbol *library);
/* Refuses an undeclared name if another file exports it. */
void ambi_lang_refuse_undeclared_export(ambi_lang_parser *p, const ambi_lang_token *token);
/* Refuses arithmetic in another file's function that its own file's mode and the kernel's would treat differently. */
void ambi_lang_check_mode(ambi_lang_parser *p, const ambi_lang_node *node);
/* Leaves the kernel's types and tables as if one file had declared them all. */
void ambi_lang_finish_linking(ambi_lang_parser *p);

/* match_types.c: how the types of two files differ. */
typedef struct ambi_lang_mismatch {
    const ambi_lang_record *declared, *defined; /* Null unless it is within a struct or union. */
    const char *member;                         /* The first that differs, or null. */
} ambi_lang_mismatch;
/* Whether they are compatible by C's rules. If so, their structs and unions count as the same from now on. */
bool ambi_lang_match_types(ambi_lang_parser *p, const ambi_lang_type *declared, const ambi_lang_type *defined,
                           ambi_lang_mismatch *mismatch);
/* As in "'struct gas' is declared differently at a.h:3 and at b.h:5 (see the member 'gamma')". */
const char *ambi_lang_word_mismatch(ambi_lang_parser *p, const ambi_lang_mismatch *mismatch);
/* Makes every type name one record for all that count as the same. */
void ambi_lang_merge_records(ambi_lang_parser *p);

/* kernel.c: builds the tree of the context's kernel from its descriptor. Returns false if it lacks functions or tables
 * that other files may have. */
bool ambi_lang_parse_kernel(ambi_lang_context *context, ambi_lang_file file, const ambi_lang_linker *linker);
/* Starts the context's kernel in a file, and returns the origin of the kernel's own text. */
ambi_lang_origin *ambi_lang_start_parser(ambi_lang_parser *p, ambi_lang_context *context, ambi_lang_file file,
                                         const ambi_lang_linker *linker);
/* The kernel's record of the file. A file that is new to it adds to the budget. */
const ambi_lang_file *ambi_lang_add_file(ambi_lang_parser *p, ambi_lang_file file);

static inline const char *declaration_text(const ambi_kernel *descriptor, uint32_t i) {
    return i < descriptor->rank ? descriptor->indices[i].declaration
                                : descriptor->parameters[i - descriptor->rank].declaration;
}

/* survey.c: fills in all but `all`. */
void ambi_lang_survey_file(ambi_lang_context *context, ambi_lang_file file, const ambi_lang_linker *linker,
                           ambi_lang_survey *survey);

#endif
