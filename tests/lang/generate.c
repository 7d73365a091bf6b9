/* Writes seeded random cases: structs with bit-fields and packing, initialisers, and expressions that mix every
 * arithmetic type. They have no undefined behaviour, so any difference is the front end's. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { CASES = 16, MEMBERS = 8, VARIABLES = 8, STATEMENTS = 16, DEPTH = 3 };

/* Integers first, then the floating types. */
static const struct {
    const char *name;
    unsigned bits;
} types[] = {{"_Bool", 1},          {"char", 8},       {"signed char", 8},
             {"unsigned char", 8},  {"short", 16},     {"unsigned short", 16},
             {"int", 32},           {"unsigned", 32},  {"long", 64},
             {"unsigned long", 64}, {"long long", 64}, {"unsigned long long", 64},
             {"float", 0},          {"double", 0}};
enum { INTEGER_TYPES = 12, TYPES = 14 };

static uint64_t state;

static unsigned below(unsigned limit) {
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (unsigned)(state >> 33) % limit;
}

#define ONE_OF(...) \
    ((const char *const[]){__VA_ARGS__})[below(sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))]

static void constant(void) {
    unsigned digits = 1 + below(15);
    printf("0x");
    while (digits--) printf("%s", ONE_OF("0", "1", "7", "8", "f", "f"));
    printf("%s", ONE_OF("", "", "u", "l", "ull"));
}

static void object(bool is_written) {
    unsigned kind = below(is_written ? 3 : 4);
    if (kind == 0)
        printf("v%u", below(VARIABLES));
    else
        printf("%sm%u", kind == 1 ? "s[1]." : kind == 2 ? "p->" : "table[v0 & 1].", below(MEMBERS));
}

static void integer(int depth);

static void real(int depth) {
    printf("(");
    if (depth > 0 && below(2)) {
        real(depth - 1);
        printf(" %s ", ONE_OF("+", "-", "*", "/"));
    }
    printf("(%s)", types[INTEGER_TYPES + below(2)].name);
    integer(depth - 1);
    printf("%s)", ONE_OF("", " * 0.1", " / 3.f"));
}

/* Each form has %i for an integer, %r for a real number and %t for an integer type. Signed values are cut short before
 * they can overflow. */
static const char *const forms[] = {
    "%i & %i",
    "%i | %i",
    "%i ^ %i",
    "~%i",
    "!%i",
    "%i < %i",
    "%i >= %i",
    "%i == %i",
    "%i && %i",
    "%i || %i",
    "%i ? %i : %i",
    "(%t)%i",
    "%i >> (%i & 15)",
    "(%i & 0x7fff) << (%i & 15)",
    "(%i >> 2) + (%i >> 2)",
    "(%i >> 2) - (%i >> 2)",
    "-(%i >> 1)",
    "(%i % 30000) * (%i % 30000)",
    "%i / (%i & 0x7e | 1)",
    "%i % (%i & 0x7e | 1)",
    "%i * 3ul + %i",
    "%r < %i",
    "%r != %r",
    "sizeof(%i + 0) + (v0, %i) % 9",
};

static void integer(int depth) {
    printf("(");
    if (depth <= 0 || below(8) == 0) {
        if (below(3))
            object(false);
        else
            constant();
    } else {
        for (const char *at = forms[below(sizeof forms / sizeof *forms)]; *at; at++) {
            if (*at != '%' || at[1] == ' ')
                putchar(*at);
            else if (*++at == 't')
                printf("%s", types[below(INTEGER_TYPES)].name);
            else
                (*at == 'i' ? integer : real)(depth - 1);
        }
    }
    printf(")");
}

static void member(int number) {
    unsigned type = below(INTEGER_TYPES), kind = below(8);
    if (kind == 0) printf("%s : %u; ", types[type].name, below(types[type].bits + 1) * below(2));
    printf("%s m%d", types[type].name, number);
    if (kind >= 4) printf(" : %u", types[type].bits < 8 ? 1 : 4 + below(types[type].bits - 3));
    printf("%s; ", kind == 1 ? ONE_OF(" __attribute__((packed))", " __attribute__((aligned(4)))") : "");
}

static void initializer(bool is_constant) {
    printf("{");
    for (unsigned next = 0, count = 1 + below(MEMBERS); count--; next++) {
        if (next == MEMBERS || below(3) == 0) printf(".m%u = ", next = below(MEMBERS));
        if (is_constant)
            constant();
        else
            printf("v%u", below(VARIABLES));
        printf(", ");
    }
    printf("}");
}

static void statement(int number) {
    if (below(4) == 0) {
        printf("if (");
        integer(2);
        printf(") ");
    }
    printf("y[%d] = ", number);
    if (below(6) == 0) {
        real(DEPTH);
    } else {
        object(true);
        const char *operation =
            ONE_OF("=", "=", "^=", "|=", "&=", "+= 1ul *", "-= 1ul *", "*= 1ul |", ">>= 3 &", "/= 1 | 6 &");
        printf(" %s ", operation);
        integer(DEPTH);
    }
    printf(";\n");
}

static void write_case(int number) {
    unsigned pack = below(3) ? 0 : 1U << below(4);
    printf("SHARED(_Pragma(\"pack(push, %u)\") struct %s s%d { ", pack, below(4) ? "" : "__attribute__((packed))",
           number);
    for (int k = 0; k < MEMBERS; k++) member(k);
    printf("}; _Pragma(\"pack(pop)\"))\nCASE(case%d, {\nstatic const struct s%d table[2] = {", number, number);
    initializer(true);
    printf(", ");
    initializer(true);
    printf("};\n");
    for (int k = 0; k < VARIABLES; k++) {
        printf("%s v%d = (long)x * 1ul * ", types[below(INTEGER_TYPES)].name, k);
        constant();
        printf(";\n");
    }
    printf("struct s%d s[2] = {table[0], ", number);
    initializer(false);
    printf("}, *p = s;\n");
    for (int k = 0; k < STATEMENTS; k++) statement(k);
    for (int k = 0; k < MEMBERS; k++) printf("y[%d] = s[0].m%d ^ s[1].m%d;\n", STATEMENTS + k, k, k);
    printf("y[30] = sizeof s + 1000 * _Alignof(struct s%d);\n", number);
    printf("for (int k = 0; k < sizeof table; k++) y[31] += (k + 1) * ((const unsigned char *)table)[k];\n})\n");
}

int main(int argc, char **argv) {
    state = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    puts("#include \"case.h\"");
    for (int k = 0; k < CASES; k++) write_case(k);
    return 0;
}
