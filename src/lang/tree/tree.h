/* The checked form of a kernel: types, symbols, and a tree in which every conversion and every load is a node. */
#ifndef AMBI_LANG_TREE_H
#define AMBI_LANG_TREE_H

#include "token.h"

#include <string.h>

enum {
    AMBI_LANG_MAX_HEIGHT = 4 * AMBI_LANG_MAX_DEPTH, /* Of a tree, so that walking one needs a bounded stack. */
    AMBI_LANG_MAX_LOCAL_BYTES = 256 << 10,          /* Half of what a GPU gives a thread. */
    AMBI_LANG_MAX_TABLE_BYTES = 16 << 20,
    AMBI_LANG_POINTER_BYTES = 8
};

#define AMBI_LANG_MAX_TYPE_BYTES (INT64_C(1) << 48)

/* Arithmetic kinds rise by rank, and each unsigned kind follows its signed one. An enum is an integer kind. */
typedef enum ambi_lang_type_kind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_SCHAR,
    TYPE_UCHAR,
    TYPE_SHORT,
    TYPE_USHORT,
    TYPE_INT,
    TYPE_UINT,
    TYPE_LONG,
    TYPE_ULONG,
    TYPE_LLONG,
    TYPE_ULLONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LDOUBLE,
    TYPE_CFLOAT,
    TYPE_CDOUBLE,
    TYPE_CLDOUBLE,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_RECORD,
    TYPE_FOREIGN /* Has a size, and may be named where it is not used: __int128, _Float128. */
} ambi_lang_type_kind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2 };
enum { HOLDS_POINTER = 1, HOLDS_FUNCTION = 2, HOLDS_POINTER_IN_UNION = 4 };

typedef struct ambi_lang_type ambi_lang_type;
typedef struct ambi_lang_symbol ambi_lang_symbol;
typedef struct ambi_lang_node ambi_lang_node;
typedef struct ambi_lang_inner ambi_lang_inner; /* See inner.h. */

typedef struct ambi_lang_member {
    const ambi_lang_name *name; /* Null for an anonymous struct or union. */
    const ambi_lang_type *type;
    int64_t offset;
    uint8_t shift, width; /* A bit-field's first bit in the byte at `offset`, and its bits; else 0. */
    uint16_t alignment;
    uint32_t number; /* From 1, if C++ can declare it. If 0, it is reached by its offset. */
    struct ambi_lang_member *next;
} ambi_lang_member;

typedef struct ambi_lang_record {
    const ambi_lang_name *tag;
    const ambi_lang_name *alias;  /* The first typedef name for it, or null. */
    const ambi_lang_token *token; /* Where it is defined, or else first named. */
    ambi_lang_member *members;
    int64_t size;
    uint32_t alignment;
    uint32_t number; /* From 1, in order of completion. */
    uint16_t depth;
    uint8_t holds;
    bool is_union, is_complete;
    const ambi_lang_type *unsupported; /* The type of some member, at any depth, that a GPU lacks. */
    struct ambi_lang_record *previous; /* In order of completion. */
} ambi_lang_record;

struct ambi_lang_type {
    ambi_lang_type_kind kind;
    uint8_t qualifiers;
    uint8_t precision; /* Of a bit-field's value; else 0. */
    uint16_t depth;
    bool is_signed;
    bool is_variable;             /* An array whose size is known only at run time. */
    uint32_t alignment;           /* If an attribute set it; else 0. */
    int64_t size;                 /* Not of a record, which may be completed later. */
    const char *name;             /* Of a basic or foreign type. */
    const ambi_lang_type *target; /* What is pointed to, held or returned. */
    ambi_lang_record *record;     /* Of a struct or union. An enum has one too, to tell it from others. */
    int64_t length;               /* An array's elements, or -1 if not constant; or a function's parameters. */
    ambi_lang_symbol *count;      /* The variable that holds a run-time length. */
    const ambi_lang_type **parameters;
};

/* What a library function does, beyond what its signature says. */
typedef enum ambi_lang_role {
    ROLE_PURE,
    ROLE_MIN,
    ROLE_MAX,
    ROLE_FMA,
    ROLE_ATOMIC,
    ROLE_COPY,
    ROLE_PRINT,
    ROLE_ASSERT,
    ROLE_STOP
} ambi_lang_role;

/* The printed C++ has the functions of ambi/math.h in these namespaces. */
#define AMBI_LANG_MATH_FLOAT "ambi_math_float"
#define AMBI_LANG_MATH_DOUBLE "ambi_math_double"

typedef struct ambi_lang_builtin {
    const char *spelling;  /* In the dialect. */
    const char *stem;      /* Without a suffix for the type. */
    const char *signature; /* See builtins.c. */
    ambi_lang_role role;
    uint8_t cost;
    bool is_generic; /* A call picks the type from its arguments. */
} ambi_lang_builtin;

/* A top-level declaration that the parser has loaded, and whether it was refused. */
typedef struct ambi_lang_origin {
    const ambi_lang_declaration *declaration;
    const ambi_lang_file *home;
    ambi_lang_link *declares, *uses; /* File-scope names. */
    const char *file, *failure;      /* With `line`, the refusal, if there was one. */
    int line;
    bool is_reached;
} ambi_lang_origin;

typedef struct ambi_lang_function {
    ambi_lang_origin *origin;
    const ambi_lang_token *parameters_at;
    const char *printed_name;       /* If a backend calls it by name; it is then always inlined. Else null. */
    const char *template_parameter; /* The name of a type that its caller chooses, or null. */
    ambi_lang_node *body;           /* A block. */
    ambi_lang_symbol *parameters;
    ambi_lang_symbol *locals, **locals_end; /* Temporaries too. */
    ambi_lang_symbol *unscoped;             /* The locals that no block has claimed yet, latest first. */
    uint32_t local_count;                   /* With the parameters. */
    uint32_t label_count;

    /* From ambi_lang_summarize: */
    uint32_t size;                  /* In nodes. */
    ambi_lang_link *callees;        /* The symbols of the shared functions that it may call, through pointers too. */
    ambi_lang_link *indirect_calls; /* Nodes. */
    ambi_lang_link *inner_loops;    /* Nodes. */

    bool has_inner_loops; /* From ambi_lang_check_inner_loops: it, or a function that it may lead to, has one. */

    /* From ambi_lang_estimate_cost: */
    uint32_t cost;
    bool is_pure;     /* It changes nothing but its own variables. */
    bool may_recurse; /* It, or a function that it may lead to, may call itself. */
    bool is_entered, is_estimated;
} ambi_lang_function;

/* An address in a table. A table is a constant static object, such as an array or a string. */
typedef struct ambi_lang_relocation {
    int64_t offset, addend;
    ambi_lang_symbol *target;
    struct ambi_lang_relocation *next;
} ambi_lang_relocation;

typedef struct ambi_lang_table {
    unsigned char *bytes;
    ambi_lang_relocation *relocations; /* By rising offset. */
} ambi_lang_table;

typedef enum ambi_lang_symbol_kind {
    SYMBOL_LOCAL,
    SYMBOL_STATIC,
    SYMBOL_FUNCTION,
    SYMBOL_TYPE,
    SYMBOL_CONSTANT,
    SYMBOL_TAG,
    SYMBOL_LABEL
} ambi_lang_symbol_kind;

struct ambi_lang_symbol {
    ambi_lang_symbol_kind kind;
    uint32_t number;            /* Among a function's locals or labels, or among the reached tables or functions. */
    const ambi_lang_name *name; /* May be null. */
    const ambi_lang_type *type;
    const ambi_lang_token *token;
    uint32_t alignment;
    uint32_t writes; /* Assignments parsed so far. */
    uint32_t scope;  /* Depth; 0 is the file's. */
    bool is_addressed, is_reached, is_defined, is_mutable;
    bool is_partial;                            /* While a fold is matched: it holds the accumulator's value. */
    ambi_lang_symbol *shadowed, *next_in_scope; /* The parser's, for looking names up. */
    ambi_lang_symbol *next;      /* Among a function's parameters or locals, or a kernel's tables or functions. */
    const ambi_lang_node *block; /* Of a local: the scope that declares it. Null for a parameter. */
    ambi_lang_symbol *next_in_block;
    const ambi_lang_builtin *builtin;
    union {
        uint64_t value;                    /* Of an enumerator. */
        ambi_lang_table *table;            /* Of a static object; null until it is initialised. */
        ambi_lang_function *definition;    /* Of a function; null for a built-in or a mere prototype. */
        const ambi_parameter *accumulator; /* Of a local; null unless it is one of the kernel's accumulators. */
        const ambi_lang_node *region;      /* Of a label: the statement expression or body that it lies in. */
    };
};

/* Beside each kind are the members that it has. Those in brackets may be null. */
typedef enum ambi_lang_node_kind {
    /* Lvalues */
    NODE_VARIABLE,    /* variable */
    NODE_DEREFERENCE, /* pointer */
    NODE_MEMBER,      /* whole, member */
    /* Values */
    NODE_CONSTANT, /* bits; or real, imaginary; or long_double */
    NODE_TEXT,     /* text: a format or message, as a C++ string */
    NODE_FUNCTION, /* function: a pointer to it */
    NODE_LOAD,     /* lvalue */
    NODE_ADDRESS,  /* lvalue: its address, or its first element's */
    NODE_CONVERT,  /* operand */
    NODE_UNARY,    /* operation, operand */
    NODE_BINARY,   /* left, operation, right */
    NODE_LOGICAL,  /* left, operation, right */
    NODE_OFFSET,   /* pointer, operation (+ or -), index: in units of what flat_type() gives for the pointer's target */
    NODE_CHOICE,   /* condition, then, otherwise */
    NODE_ASSIGN,   /* target, value */
    NODE_UPDATE,   /* target, operation, value: a compound assignment that means the same in C++ */
    NODE_ZERO,     /* target: clears its bytes */
    NODE_SEQUENCE, /* items: the comma operator. It is an lvalue if its last item is. */
    NODE_CALL,     /* [function], or else the pointer [callee]; [arguments] */
    NODE_STATEMENTS, /* [items], [value], [locals], depth: a statement expression */
    /* Statements. Any expression may be one too. */
    NODE_BLOCK,  /* [items], [locals] */
    NODE_IF,     /* arms, [otherwise]: a whole chain of else-ifs */
    NODE_ARM,    /* condition, then */
    NODE_LOOP,   /* [condition], body, [step], [counter], trips, unroll, [inner] */
    NODE_SWITCH, /* condition, body */
    NODE_CASE,   /* [value]: `default` has none */
    NODE_LABEL,  /* label */
    NODE_GOTO,   /* label */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN /* [value] */
} ambi_lang_node_kind;

enum {
    FLAG_EFFECTS = 1 << 0,       /* It or an operand assigns or calls. */
    FLAG_DISCARDED = 1 << 1,     /* Its value is not used. */
    FLAG_POSTFIX = 1 << 2,       /* An update that yields the old value. */
    FLAG_UNSEQUENCED = 1 << 3,   /* A sequence whose order C leaves open. */
    FLAG_MISALIGNED = 1 << 4,    /* An lvalue that packing may have moved. */
    FLAG_JUMPS = 1 << 5,         /* It or an operand is a jump. */
    FLAG_LABELS = 1 << 6,        /* It or an operand is a label or case. */
    FLAG_BACKWARD = 1 << 7,      /* A goto to an earlier label. */
    FLAG_TESTS_LAST = 1 << 8,    /* A do-while loop. */
    FLAG_NEVER_WRITTEN = 1 << 9, /* An lvalue that can only lie behind arguments which the kernel does not write. */
    FLAG_SCATTERS = 1 << 10,     /* An atomic call that goes only to arrays among the facts' scatters. */
    FLAG_MERGED = 1 << 11,       /* One that is printed as a call which neighbouring threads may merge. */
    FLAG_READ_ONLY = 1 << 12,    /* A load that is printed as one from memory which nothing writes during the launch. */
    FLAG_CLOSURE = 1 << 13,      /* A statement expression that is passed to the dialect, which runs it. */
    FLAG_POINTED_INTO = 1 << 14  /* The address of an array, where the text applies & or a cast to a part of it. */
};

enum { AMBI_LANG_CHILD_SLOTS = 3 };

/* A node has three slots for children, which its kind names. `items`, `arms` and `arguments` head lists. */
struct ambi_lang_node {
    uint8_t kind;      /* A ambi_lang_node_kind. */
    uint8_t operation; /* A token kind. */
    uint16_t flags, height;
    /* Of an lvalue that is loaded or stored: 1 + the number of a pointer fact, if it lies behind that argument and
     * every access there is such an lvalue in the body. Of an atomic call in the body: likewise, if it has one target.
     * Else 0. */
    uint16_t through;
    const ambi_lang_token *token;
    const ambi_lang_type *type;
    union {
        ambi_lang_node *children[AMBI_LANG_CHILD_SLOTS];
        struct {
            union {
                ambi_lang_node *operand, *left, *lvalue, *pointer, *whole, *target, *condition, *callee, *items, *arms;
            };
            union {
                ambi_lang_node *right, *index, *value, *then, *body, *arguments;
            };
            union {
                ambi_lang_node *otherwise, *step;
            };
        };
    };
    ambi_lang_node *next; /* In a list. */
    union {
        unsigned char long_double[sizeof(long double)];
        uint64_t bits; /* An integer or pointer constant, extended by its sign. */
        struct {
            double real, imaginary;
        };
        const char *text;
        ambi_lang_symbol *variable, *function, *label;
        const ambi_lang_member *member;
        struct {
            ambi_lang_symbol *locals; /* Those that it declares, temporaries too, linked by `next_in_block`. */
            uint32_t depth;           /* Of the scope in which a statement expression stands. */
        };
        struct {
            const ambi_lang_symbol *counter; /* If it is never addressed, the loop runs at most `trips` times. */
            uint32_t trips;
            int32_t unroll;         /* As in a token, or -1. */
            ambi_lang_inner *inner; /* Of an AMBI_FOR. */
        };
    };
};

/* Visits each of the node's children, in the order of their slots and lists. */
#define AMBI_LANG_EACH_CHILD(child, node)                                            \
    for (int child##_slot = 0; child##_slot < AMBI_LANG_CHILD_SLOTS; child##_slot++) \
        for (ambi_lang_node * (child) = (node)->children[child##_slot]; (child); (child) = (child)->next)

typedef struct ambi_lang_accumulator {
    const ambi_lang_type *type;
    ambi_lang_symbol *identity, *combine; /* AMBI_COMBINE's. */
} ambi_lang_accumulator;

struct ambi_lang_kernel {
    ambi_lang_pool pool;
    ambi_lang_lexicon lexicon;
    const ambi_kernel *descriptor;
    ambi_lang_function *body;
    ambi_lang_symbol *functions; /* Those reached, the body first. Built-ins are here only if they are addressed. */
    ambi_lang_symbol **functions_end;
    ambi_lang_symbol *variant;  /* Among them, in a copy: the second body, for an ambi_variant. Else null. */
    ambi_lang_symbol *tables;   /* The static objects, each after all that it points to. Not all are reached. */
    ambi_lang_record *records;  /* Latest first. */
    ambi_lang_link *signatures; /* The function types called through pointers, one of each shape. */
    ambi_lang_accumulator accumulators[AMBI_MAX_PARAMETERS];
    uint32_t function_count, node_count, inner_loop_count;
    int64_t budget; /* Of work, for checking it or for rewriting a copy. */
    ambi_facts facts;
    ambi_pointer_fact *pointers; /* Those of the facts, for the passes that fill them in. */
    ambi_lang_extent *extents;
    size_t extent_count;
    const ambi_lang_import *imports;
    const char *excused;
};

/* types.c */
const ambi_lang_type *ambi_lang_basic_type(ambi_lang_type_kind kind);
int64_t ambi_lang_size(const ambi_lang_type *type);
uint32_t ambi_lang_alignment(const ambi_lang_type *type);
/* As C++ has it, which is without typedefs' attributes. */
uint32_t ambi_lang_natural_alignment(const ambi_lang_type *type);
unsigned ambi_lang_holds(const ambi_lang_type *type);
/* The type within it that a GPU lacks, or null. */
const ambi_lang_type *ambi_lang_unsupported(const ambi_lang_type *type);
/* Whether a function of one type can be called as one of the other. */
bool ambi_lang_same_shape(const ambi_lang_type *a, const ambi_lang_type *b);

static inline bool is_integer(const ambi_lang_type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_ULLONG;
}
static inline bool is_floating(const ambi_lang_type *type) {
    return type->kind >= TYPE_FLOAT && type->kind <= TYPE_LDOUBLE;
}
static inline bool is_real(const ambi_lang_type *type) { return is_integer(type) || is_floating(type); }
static inline bool is_complex(const ambi_lang_type *type) {
    return type->kind >= TYPE_CFLOAT && type->kind <= TYPE_CLDOUBLE;
}
static inline bool is_arithmetic(const ambi_lang_type *type) { return is_real(type) || is_complex(type); }
static inline bool is_pointer(const ambi_lang_type *type) { return type->kind == TYPE_POINTER; }
static inline bool is_scalar(const ambi_lang_type *type) { return is_arithmetic(type) || is_pointer(type); }
static inline bool is_array(const ambi_lang_type *type) { return type->kind == TYPE_ARRAY; }
static inline bool is_record(const ambi_lang_type *type) { return type->kind == TYPE_RECORD; }
static inline bool is_void(const ambi_lang_type *type) { return type->kind == TYPE_VOID; }

static inline bool is_function_pointer(const ambi_lang_type *type) {
    return is_pointer(type) && type->target->kind == TYPE_FUNCTION;
}

static inline bool is_data_pointer(const ambi_lang_type *type) {
    return is_pointer(type) && !is_function_pointer(type);
}

/* The type of each part of a complex number; any other type is its own. */
static inline const ambi_lang_type *real_type(const ambi_lang_type *type) {
    return is_complex(type) ? ambi_lang_basic_type(type->kind - TYPE_CFLOAT + TYPE_FLOAT) : type;
}

static inline const ambi_lang_type *complex_type(const ambi_lang_type *real) {
    return ambi_lang_basic_type(real->kind - TYPE_FLOAT + TYPE_CFLOAT);
}

static inline const ambi_lang_type *innermost_type(const ambi_lang_type *type) {
    while (is_array(type)) type = type->target;
    return type;
}

/* C++ has no arrays of run-time size, so a pointer to one points to its first element of a constant size. */
static inline const ambi_lang_type *flat_type(const ambi_lang_type *type) {
    while (is_array(type) && type->size <= 0) type = type->target;
    return type;
}

static inline int64_t round_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

static inline bool is_bit_field(const ambi_lang_node *node) { return node->kind == NODE_MEMBER && node->member->width; }

static inline int64_t accessed_bytes(const ambi_lang_node *lvalue) {
    return is_bit_field(lvalue) ? (lvalue->member->shift + lvalue->member->width + 7) / 8
                                : ambi_lang_size(lvalue->type);
}

/* Whether the node may declare locals. No use of a local lies outside the node that declares it. */
static inline bool is_scope(const ambi_lang_node *node) {
    return node->kind == NODE_BLOCK || node->kind == NODE_STATEMENTS;
}

static inline bool is_comparison(int operation) {
    return operation == '<' || operation == '>' || (operation >= TOKEN_LESS_EQUAL && operation <= TOKEN_NOT_EQUAL);
}

static inline ambi_lang_node *last_of(ambi_lang_node *list) {
    while (list && list->next) list = list->next;
    return list;
}

static inline const ambi_lang_node *without_conversions(const ambi_lang_node *node) {
    while (node->kind == NODE_CONVERT) node = node->operand;
    return node;
}

/* A call of the library that does, as strlen's does, may read memory. */
static inline bool passes_pointer(const ambi_lang_node *call) {
    for (const ambi_lang_node *each = call->arguments; each; each = each->next)
        if (is_pointer(each->type)) return true;
    return false;
}

static inline const ambi_lang_node *without_offsets(const ambi_lang_node *pointer) {
    while (pointer->kind == NODE_OFFSET) pointer = pointer->pointer;
    return pointer;
}

/* The lvalue that holds this one, and is no member of another. */
static inline const ambi_lang_node *outermost_object(const ambi_lang_node *lvalue) {
    while (lvalue->kind == NODE_MEMBER) lvalue = lvalue->whole;
    return lvalue;
}

/* The variable that the lvalue is a part of, unless it is reached through a pointer. */
static inline const ambi_lang_symbol *holding_variable(const ambi_lang_node *lvalue) {
    for (lvalue = outermost_object(lvalue); lvalue->kind == NODE_DEREFERENCE; lvalue = outermost_object(lvalue)) {
        const ambi_lang_node *pointer = without_offsets(lvalue->pointer);
        if (pointer->kind != NODE_ADDRESS) return NULL;
        lvalue = pointer->lvalue;
    }
    return lvalue->kind == NODE_VARIABLE ? lvalue->variable : NULL;
}

/* The variable that an lvalue's address, or a pointer, starts from, or null. */
static inline const ambi_lang_symbol *base_variable(const ambi_lang_node *lvalue) {
    while (lvalue && lvalue->kind != NODE_VARIABLE) lvalue = lvalue->children[0];
    return lvalue ? lvalue->variable : NULL;
}

/* The lvalue that the node loads, assigns or updates, or null. */
static inline ambi_lang_node *accessed_lvalue(const ambi_lang_node *node) {
    return node->kind == NODE_LOAD                                  ? node->lvalue
           : node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE ? node->target
                                                                    : NULL;
}

/* The variable that the node reads, or null. */
static inline ambi_lang_symbol *loaded_variable(const ambi_lang_node *node) {
    return node->kind == NODE_LOAD && node->lvalue->kind == NODE_VARIABLE ? node->lvalue->variable : NULL;
}

static inline bool has_known_trips(const ambi_lang_node *loop) { return loop->counter && !loop->counter->is_addressed; }

static inline bool runs_at_most_once(const ambi_lang_node *loop) {
    return loop->condition && loop->condition->kind == NODE_CONSTANT && is_integer(loop->condition->type) &&
           loop->condition->bits == 0 && !loop->step;
}

static inline bool changes_memory(const ambi_lang_builtin *builtin) {
    return builtin->role >= ROLE_ATOMIC || strpbrk(builtin->signature + 1, "RIp");
}

static inline uint32_t variable_alignment(const ambi_lang_symbol *variable) {
    uint32_t alignment = ambi_lang_natural_alignment(variable->type), declared = ambi_lang_alignment(variable->type);
    if (declared > alignment) alignment = declared;
    return variable->alignment > alignment ? variable->alignment : alignment;
}

/* Whether a backend may keep a local off the stack, as ambi/plugin/source.h describes. Needs ambi_lang_estimate_cost.
 */
static inline bool is_large_local(const ambi_lang_function *function, const ambi_lang_symbol *local) {
    return (function->printed_name || !function->may_recurse) && local->is_reached &&
           (is_array(local->type) || is_record(local->type)) && ambi_lang_size(local->type) >= 1024 &&
           variable_alignment(local) <= 64;
}

static inline bool may_be_called_as(const ambi_lang_symbol *function, const ambi_lang_type *type) {
    return function->is_addressed && ambi_lang_same_shape(function->type, type);
}

static inline const char *symbol_name(const ambi_lang_symbol *symbol) {
    return symbol->name ? symbol->name->text : "(unnamed)";
}

#endif
