/* Checks that accumulators are only folded into. Each holds a partial result that depends on how the range was cut, so
 * its value may flow nowhere but back into itself, and only through its own operation.
 *
 * A minimum or maximum starts each iteration at its type's greatest or least value. What the iteration leaves there is
 * merged with ambi_min or ambi_max. The host runs the body as it is written, so a form that would go wrong in that
 * scheme cannot be mended, and is refused.
 *
 * The body of an inner loop is checked as a kernel's is, once for each of its clauses. Meanwhile that clause's variable
 * has an `accumulator` too. */
#ifndef AMBI_LANG_ACCUMULATORS_H
#define AMBI_LANG_ACCUMULATORS_H

#include "lang/passes/passes.h"
#include "lang/tree/inner.h"

enum { MAX_KNOWN_NUMBERS = 6 };

/* Expressions that are known not to be NaN, latest first. A load is listed as its lvalue. */
typedef struct known_numbers {
    const ambi_lang_node *values[MAX_KNOWN_NUMBERS];
} known_numbers;

/* What an iteration may have done by some point in the body. A set of accumulators has a bit for each parameter, or one
 * for the clause. */
typedef struct history {
    bool is_reached;
    uint64_t folded, may_be_nan;
    known_numbers numbers;
} history;

/* The floating minima and maxima that some code folds into with a comparison of its own. A comparison with NaN is
 * false, so it either keeps the partial result, even if that is NaN, or takes the new value, even if that is. */
typedef struct comparisons {
    uint64_t keeping, taking;
} comparisons;

typedef struct checker {
    ambi_lang_context *c;
    const ambi_lang_clause *clause; /* Null while the kernel's own accumulators are checked. */
    bool minds_nan;                 /* Some accumulator is a floating minimum or maximum. */
    history now;
    history broken, continued, switched, jumped; /* At the jumps of each kind that may lead to code yet to come. */
    history jumped_back;                         /* At backward gotos. It is taken to reach all later code. */
    bool has_label;
    comparisons in_loop, since_label; /* Those so far in the innermost loop, and since the first label. */
} checker;

/* Why something that has the shape of a fold is none. */
typedef enum flaw {
    FLAW_NONE,
    FLAW_TYPE,         /* The partial result is converted to a type that does not carry it. */
    FLAW_ROUNDED_TIE,  /* An integer minimum takes a floating value that equals its rounded self. */
    FLAW_DIRECTION,    /* A minimum takes the greater, or a maximum the lesser. */
    FLAW_UNLIKE_CASTS, /* The value is converted in one way to be compared, and in another to be stored. */
    FLAW_EFFECTS       /* It is written twice, and has side effects. */
} flaw;

/* An attempt to read an expression as the accumulator's old value with others folded in. */
typedef struct fold {
    checker *checker;
    const ambi_lang_symbol *accumulator;
    const ambi_lang_node *place; /* What is assigned to. */
    ambi_parameter_kind kind;
    int calls;             /* The depth in shared functions. */
    bool is_only_compared; /* The old value is never stored back. */
    flaw flaw;             /* The first that was found. */
    const ambi_lang_type *flawed_type;
    const ambi_lang_symbol *unread_function; /* One that is given the old value, and is no fold. */
} fold;

/* uses.c: refuses any use within the node that is no fold. */
void ambi_lang_check_uses(checker *k, const ambi_lang_node *node);

/* folds.c: each returns false if the node lacks the shape of a fold, and notes any flaw if it has it. */
bool ambi_lang_is_fold(fold *f, const ambi_lang_node *node);
/* Whether `test ? yes : no` is the lesser, or the greater, of the two. */
bool ambi_lang_is_selection(fold *f, const ambi_lang_node *test, const ambi_lang_node *yes, const ambi_lang_node *no);
/* Whether the node may be folded in. Other accumulators have no place in it either. */
bool ambi_lang_is_operand(fold *f, const ambi_lang_node *node);
bool ambi_lang_mentions_partial(const fold *f, const ambi_lang_node *node);
/* Notes a flaw unless partial results survive a trip through the type. */
void ambi_lang_pass_through(fold *f, const ambi_lang_type *type);

/* likeness.c */
bool ambi_lang_same_tree(ambi_lang_context *c, const ambi_lang_node *a, const ambi_lang_node *b);
/* Whether converting any value of `from` to `to` keeps it. */
bool ambi_lang_holds_all(const ambi_lang_type *to, const ambi_lang_type *from);
/* Whether two constants, or two conversions of one value, come to the same once they are converted to `type`. */
bool ambi_lang_converted_alike(ambi_lang_context *c, const ambi_lang_node *compared, const ambi_lang_node *stored,
                               const ambi_lang_type *type);

/* numbers.c: what is known not to be NaN. */
bool ambi_lang_may_be_nan(checker *k, const ambi_lang_node *value);
void ambi_lang_know_number(checker *k, const ambi_lang_node *value);
/* Learns from a condition's being true, or false. */
void ambi_lang_assume(checker *k, const ambi_lang_node *condition, bool holds);
/* Takes account of the node's own side effect, if it has one. */
void ambi_lang_note_effect(checker *k, const ambi_lang_node *node);

/* history.c */
history ambi_lang_join_histories(history a, history b);
/* Notes a fold whose comparisons are `made`, and refuses it if a NaN could cost the iteration another value. */
void ambi_lang_note_fold(const fold *f, comparisons made);
/* Refuses the same if comparisons that have been noted run again now. */
void ambi_lang_note_repeat(checker *k, const ambi_lang_node *at, comparisons repeated);

/* refusals.c */
_Noreturn void ambi_lang_refuse_use(const checker *k, const ambi_lang_node *at, const ambi_lang_symbol *accumulator);
/* For a statement that lacks the shape of a fold, or else has a flaw. These two return if the kernel is excused. */
void ambi_lang_refuse_fold(const fold *f, const ambi_lang_node *at, bool has_shape);
void ambi_lang_refuse_nan(const checker *k, const ambi_lang_node *at, const ambi_lang_symbol *accumulator);

static inline uint32_t parameter_number(const ambi_lang_context *c, const ambi_lang_symbol *accumulator) {
    return (uint32_t)(accumulator->accumulator - c->kernel->descriptor->parameters);
}

static inline uint64_t accumulator_bit(const checker *k, const ambi_lang_symbol *accumulator) {
    return k->clause ? 1 : UINT64_C(1) << parameter_number(k->c, accumulator);
}

static inline const ambi_lang_node *only_statement(const ambi_lang_node *node) {
    while (node && node->kind == NODE_BLOCK && node->items && !node->items->next) node = node->items;
    return node;
}

/* A condition without what leaves its truth alone. The parser makes `1 && test` into `test != 0`. */
static inline const ambi_lang_node *bare_test(const ambi_lang_node *test) {
    for (test = without_conversions(test); test->kind == NODE_BINARY && test->operation == TOKEN_NOT_EQUAL;) {
        if (!is_integer(test->left->type) || test->right->kind != NODE_CONSTANT || test->right->bits) break;
        test = without_conversions(test->left);
    }
    return test;
}

static inline comparisons both(comparisons a, comparisons b) {
    return (comparisons){a.keeping | b.keeping, a.taking | b.taking};
}

static inline bool is_extreme(uint32_t kind) { return kind == AMBI_PARAMETER_MIN || kind == AMBI_PARAMETER_MAX; }

#endif
