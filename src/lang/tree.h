/* The checked form of a kernel: types, symbols, and a tree in which every conversion and every load is a node. */
#ifndef AMBI_LANG_TREE_H
#define AMBI_LANG_TREE_H

#include "token.h"

#include <string.h>

enum {
    LANG_MAX_HEIGHT = 4 * LANG_MAX_DEPTH, /* Of a tree, so that walking one needs a bounded stack. */
    LANG_MAX_LOCAL_BYTES = 256 << 10,     /* Half of what a GPU gives a thread. */
    LANG_MAX_TABLE_BYTES = 16 << 20,
    LANG_POINTER_BYTES = 8
};

#define LANG_MAX_TYPE_BYTES (INT64_C(1) << 48)

/* Arithmetic kinds rise by rank, and each unsigned kind follows its signed one. An enum is an integer kind. */
typedef enum lang_type_kind {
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
} lang_type_kind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2 };
enum { HOLDS_POINTER = 1, HOLDS_FUNCTION = 2, HOLDS_POINTER_IN_UNION = 4 };

typedef struct lang_type lang_type;
typedef struct lang_symbol lang_symbol;
typedef struct lang_node lang_node;

typedef struct lang_member {
    const lang_name *name; /* Null for an anonymous struct or union. */
    const lang_type *type;
    int64_t offset;
    uint8_t shift, width; /* A bit-field's first bit in the byte at `offset`, and its bits; else 0. */
    uint16_t alignment;
    uint32_t number; /* From 1, if C++ can declare it. If 0, it is reached by its offset. */
    struct lang_member *next;
} lang_member;

typedef struct lang_record {
    const lang_name *tag;
    lang_member *members;
    int64_t size;
    uint32_t alignment;
    uint16_t depth;
    uint8_t holds;
    bool is_union, is_complete;
    const lang_type *unsupported; /* The type of some member, at any depth, that a GPU lacks. */
    struct lang_record *previous; /* In order of completion. */
} lang_record;

struct lang_type {
    lang_type_kind kind;
    uint8_t qualifiers;
    uint8_t precision; /* Of a bit-field's value; else 0. */
    uint16_t depth;
    bool is_signed;
    bool is_variable;        /* An array whose size is known only at run time. */
    uint32_t alignment;      /* If an attribute set it; else 0. */
    int64_t size;            /* Not of a record, which may be completed later. */
    const char *name;        /* Of a basic or foreign type. */
    const lang_type *target; /* What is pointed to, held or returned. */
    lang_record *record;     /* Also an enum's identity. */
    int64_t length;          /* Elements, or -1 if not constant; a function's parameters. */
    lang_symbol *count;      /* The variable that holds a run-time length. */
    const lang_type **parameters;
};

/* What a library function does, beyond what its signature says. */
typedef enum lang_role {
    ROLE_PURE,
    ROLE_MIN,
    ROLE_MAX,
    ROLE_FMA,
    ROLE_ATOMIC,
    ROLE_COPY,
    ROLE_PRINT,
    ROLE_ASSERT,
    ROLE_STOP
} lang_role;

typedef struct lang_builtin {
    const char *spelling;  /* In the dialect. */
    const char *stem;      /* Without a suffix for the type. */
    const char *signature; /* See builtins.c. */
    lang_role role;
    uint8_t cost;
    bool is_generic; /* A call picks the type from its arguments. */
} lang_builtin;

typedef struct lang_function {
    struct lang_origin *origin;
    const lang_token *parameters_at;
    lang_node *body;
    lang_symbol *parameters;
    lang_symbol *locals, **locals_end; /* Temporaries too. */
    uint32_t local_count;              /* With the parameters. */
    uint32_t size;                     /* Nodes. */
    lang_link *callees;                /* Symbols. */
    lang_link *indirect_calls;
    uint32_t cost;
    bool is_pure; /* It changes nothing but its own variables. */
    bool is_entered, is_estimated;
} lang_function;

/* An address in a table. */
typedef struct lang_relocation {
    int64_t offset, addend;
    lang_symbol *target;
    struct lang_relocation *next;
} lang_relocation;

typedef struct lang_table {
    unsigned char *bytes;
    lang_relocation *relocations; /* By rising offset. */
} lang_table;

typedef enum lang_symbol_kind {
    SYMBOL_LOCAL,
    SYMBOL_STATIC,
    SYMBOL_FUNCTION,
    SYMBOL_TYPE,
    SYMBOL_CONSTANT,
    SYMBOL_TAG,
    SYMBOL_LABEL
} lang_symbol_kind;

struct lang_symbol {
    lang_symbol_kind kind;
    uint32_t number;       /* Among a function's locals or labels, or among the reached tables or functions. */
    const lang_name *name; /* May be null. */
    const lang_type *type;
    const lang_token *token;
    uint32_t alignment;
    uint32_t writes; /* Assignments parsed so far. */
    uint32_t scope;  /* Depth; 0 is the file's. */
    bool is_addressed, is_reached, is_defined, is_mutable;
    bool is_partial; /* While a fold is matched: it holds the accumulator's value. */
    lang_symbol *shadowed, *next_in_scope, *next;
    const lang_builtin *builtin;
    union {
        uint64_t value;                    /* Of an enumerator. */
        lang_table *table;                 /* Of a static object; null until it is initialised. */
        lang_function *function;           /* Null for a built-in or a mere prototype. */
        const ambi_parameter *accumulator; /* Of a local; null for most. */
        const lang_node *region;           /* Of a label: the statement expression or body that it lies in. */
    };
};

/* Operands are a, b and c. Any of them may be null, or the head of a list. */
typedef enum lang_node_kind {
    /* Lvalues */
    NODE_VARIABLE,
    NODE_DEREFERENCE,
    NODE_MEMBER,
    /* Values */
    NODE_CONSTANT,
    NODE_TEXT,     /* A format or message, as a C++ string. */
    NODE_FUNCTION, /* A pointer to it. */
    NODE_LOAD,
    NODE_ADDRESS, /* Of a, or of its first element. */
    NODE_CONVERT,
    NODE_UNARY,
    NODE_BINARY,
    NODE_LOGICAL,
    NODE_OFFSET, /* Pointer a plus or minus b of what flat_type() gives for its target. */
    NODE_CHOICE,
    NODE_ASSIGN,
    NODE_UPDATE, /* a op= b, where C++ does as C does. */
    NODE_ZERO,
    NODE_SEQUENCE,   /* The list a. It is an lvalue if its last is. */
    NODE_CALL,       /* Of `symbol`, or else through a, with the list b. */
    NODE_STATEMENTS, /* The list a, then the value b. */
    /* Statements, as any expression may also be */
    NODE_BLOCK,
    NODE_IF,   /* The list of arms a; else b. */
    NODE_ARM,  /* If a, then b. */
    NODE_LOOP, /* While a: b, then c. */
    NODE_SWITCH,
    NODE_CASE, /* Of a; default without one. */
    NODE_LABEL,
    NODE_GOTO,
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN
} lang_node_kind;

enum {
    FLAG_EFFECTS = 1 << 0,     /* It or an operand assigns or calls. */
    FLAG_DISCARDED = 1 << 1,   /* Its value is not used. */
    FLAG_POSTFIX = 1 << 2,     /* An update that yields the old value; a loop that tests last. */
    FLAG_UNSEQUENCED = 1 << 3, /* A sequence whose order C leaves open. */
    FLAG_MISALIGNED = 1 << 4,  /* An lvalue that packing may have moved. */
    FLAG_JUMPS = 1 << 5,       /* It or an operand is a jump. */
    FLAG_LABELS = 1 << 6,      /* It or an operand is a label or case. */
    FLAG_BACKWARD = 1 << 7     /* A goto. */
};

struct lang_node {
    uint8_t kind, operation; /* A lang_node_kind; a token kind. */
    uint8_t flags;
    uint16_t height;
    const lang_token *token;
    const lang_type *type;
    union {
        struct {
            lang_node *a, *b, *c;
        };
        lang_node *operands[3];
    };
    lang_node *next;
    union {
        uint64_t bits;  /* An integer or pointer constant, extended by its sign. */
        double part[2]; /* A real or complex constant. */
        unsigned char wide[sizeof(long double)];
        const char *text;
        lang_symbol *symbol;
        const lang_member *member;
        uint32_t scope; /* The depth at which a statement expression stands. */
        struct {
            const lang_symbol *counter; /* If it is never addressed, the loop runs at most `trips` times. */
            uint32_t trips;
            int32_t unroll; /* As in a token, or -1. */
        };
    };
};

/* Visits each node of each operand's list. */
#define LANG_EACH_OPERAND(operand, node)                               \
    for (int operand##_slot = 0; operand##_slot < 3; operand##_slot++) \
        for (lang_node * (operand) = (node)->operands[operand##_slot]; (operand); (operand) = (operand)->next)

typedef struct lang_accumulator {
    const lang_type *type;
    lang_symbol *identity, *combine; /* AMBI_COMBINE's. */
} lang_accumulator;

struct lang_kernel {
    lang_pool pool;
    lang_lexicon lexicon;
    const ambi_kernel *descriptor;
    lang_function *body;
    lang_symbol *functions; /* Those reached, the body first. Built-ins are here only if they are addressed. */
    lang_symbol *tables;    /* Each after all that it points to. Not all are reached. */
    lang_record *records;   /* Latest first. */
    lang_link *signatures;  /* The function types called through pointers, one of each shape. */
    lang_accumulator accumulators[AMBI_MAX_PARAMETERS];
    uint32_t function_count, node_count;
    ambi_facts facts;
    lang_extent *extents;
    size_t extent_count;
};

/* types.c */
const lang_type *ambi_c_basic(lang_type_kind kind);
int64_t ambi_c_size(const lang_type *type);
uint32_t ambi_c_alignment(const lang_type *type);
/* As C++ has it, which is without typedefs' attributes. */
uint32_t ambi_c_natural_alignment(const lang_type *type);
unsigned ambi_c_holds(const lang_type *type);
/* The type within it that a GPU lacks, or null. */
const lang_type *ambi_c_unsupported(const lang_type *type);
/* Whether a function of one type can be called as one of the other. */
bool ambi_c_same_shape(const lang_type *a, const lang_type *b);

static inline bool is_integer(const lang_type *type) { return type->kind >= TYPE_BOOL && type->kind <= TYPE_ULLONG; }
static inline bool is_floating(const lang_type *type) { return type->kind >= TYPE_FLOAT && type->kind <= TYPE_LDOUBLE; }
static inline bool is_real(const lang_type *type) { return is_integer(type) || is_floating(type); }
static inline bool is_complex(const lang_type *type) {
    return type->kind >= TYPE_CFLOAT && type->kind <= TYPE_CLDOUBLE;
}
static inline bool is_arithmetic(const lang_type *type) { return is_real(type) || is_complex(type); }
static inline bool is_pointer(const lang_type *type) { return type->kind == TYPE_POINTER; }
static inline bool is_scalar(const lang_type *type) { return is_arithmetic(type) || is_pointer(type); }
static inline bool is_array(const lang_type *type) { return type->kind == TYPE_ARRAY; }
static inline bool is_record(const lang_type *type) { return type->kind == TYPE_RECORD; }
static inline bool is_void(const lang_type *type) { return type->kind == TYPE_VOID; }

static inline bool is_function_pointer(const lang_type *type) {
    return is_pointer(type) && type->target->kind == TYPE_FUNCTION;
}

static inline bool is_data_pointer(const lang_type *type) { return is_pointer(type) && !is_function_pointer(type); }

/* The type of each part of a complex number; any other type is its own. */
static inline const lang_type *real_type(const lang_type *type) {
    return is_complex(type) ? ambi_c_basic(type->kind - TYPE_CFLOAT + TYPE_FLOAT) : type;
}

static inline const lang_type *complex_type(const lang_type *real) {
    return ambi_c_basic(real->kind - TYPE_FLOAT + TYPE_CFLOAT);
}

static inline const lang_type *innermost_type(const lang_type *type) {
    while (is_array(type)) type = type->target;
    return type;
}

/* C++ has no arrays of run-time size, so a pointer to one points to its first element of a constant size. */
static inline const lang_type *flat_type(const lang_type *type) {
    while (is_array(type) && type->size <= 0) type = type->target;
    return type;
}

static inline int64_t round_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

static inline bool is_bit_field(const lang_node *node) { return node->kind == NODE_MEMBER && node->member->width; }

static inline bool is_comparison(int operation) {
    return operation == '<' || operation == '>' || (operation >= TOKEN_LESS_EQUAL && operation <= TOKEN_NOT_EQUAL);
}

static inline lang_node *last_of(lang_node *list) {
    while (list && list->next) list = list->next;
    return list;
}

static inline const lang_node *without_conversions(const lang_node *node) {
    while (node->kind == NODE_CONVERT) node = node->a;
    return node;
}

/* The variable that the node reads, or null. */
static inline lang_symbol *loaded_variable(const lang_node *node) {
    return node->kind == NODE_LOAD && node->a->kind == NODE_VARIABLE ? node->a->symbol : NULL;
}

static inline bool has_known_trips(const lang_node *loop) { return loop->counter && !loop->counter->is_addressed; }

static inline bool runs_at_most_once(const lang_node *loop) {
    return loop->a && loop->a->kind == NODE_CONSTANT && is_integer(loop->a->type) && loop->a->bits == 0 && !loop->c;
}

static inline bool changes_memory(const lang_builtin *builtin) {
    return builtin->role >= ROLE_ATOMIC || strpbrk(builtin->signature + 1, "RIp");
}

static inline uint32_t variable_alignment(const lang_symbol *variable) {
    uint32_t alignment = ambi_c_natural_alignment(variable->type), declared = ambi_c_alignment(variable->type);
    if (declared > alignment) alignment = declared;
    return variable->alignment > alignment ? variable->alignment : alignment;
}

static inline bool may_be_called_as(const lang_symbol *function, const lang_type *type) {
    return function->is_addressed && ambi_c_same_shape(function->type, type);
}

static inline const char *symbol_name(const lang_symbol *symbol) {
    return symbol->name ? symbol->name->text : "(unnamed)";
}

#endif
