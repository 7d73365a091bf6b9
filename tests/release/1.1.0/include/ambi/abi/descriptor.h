/* What AMBI_KERNEL and AMBI_SHARED leave in a program's binary. Backends read it; users need not.
 *
 * These layouts are ABI. Only those with a `size` grow, at their end, and zero in a new member must mean what programs
 * did without it. src/core/descriptor.c reads a descriptor of any size into a whole one, which is what backends see. A
 * kernel that an earlier library would run wrongly takes a higher AMBI_KERNEL_VERSION, which that library refuses. */
#ifndef AMBI_ABI_DESCRIPTOR_H
#define AMBI_ABI_DESCRIPTOR_H

#include <stddef.h>
#include <stdint.h>

enum {
    AMBI_KERNEL_VERSION = 1,
    AMBI_ORDER_VERSION = 1, /* Of the order in which accumulators combine: see ambi/plugin/launch.h. */
    AMBI_LANES = 256,
    AMBI_MAX_RANK = 3,
    AMBI_MAX_PARAMETERS = 64,
    AMBI_MAX_PARAMETER_BYTES = 4000,
    AMBI_MAX_SUM_N_BYTES = 256
};

/* C after macro expansion. It may hold line markers and pragmas. */
typedef struct ambi_text {
    const char *text;
    const char *file;
    int32_t line;
    /* The most that `#pragma pack` or -fpack-struct let a member be aligned to, just before and just after the text.
     * 16 means no limit. */
    int16_t pack_before, pack_after;
} ambi_text;

/* One AMBI_SHARED block. */
typedef struct ambi_shared {
    ambi_text source;
    int32_t order; /* Rises through the file. */
    struct ambi_shared *next;
} ambi_shared;

/* One translation unit. */
typedef struct ambi_unit {
    ambi_shared *shared;           /* Linked by constructors, in any order. May be null. */
    struct ambi_unit_state *state; /* The core's. */
} ambi_unit;

/* A block whose external definitions the kernels of other files may use. 1.0.0 made only the plain kind. */
typedef struct ambi_linked_shared {
    ambi_shared shared;
    uint32_t size;      /* Of this struct, as the program was built. */
    uint32_t host;      /* AMBI_HOST_ flags. */
    const void *module; /* An address that is the same for all files of one executable or shared library. */
    /* Calls its first argument, dlsym, with the others. dlsym searches where its caller's own calls would go. Null in
     * a file that has not been loaded. */
    void *(*look_up)(void *(*)(void *, const char *), void *, const char *);
} ambi_linked_shared;

typedef struct ambi_index {
    const char *declaration;
    int64_t min, max; /* What the type holds, within 64 signed bits. */
} ambi_index;

typedef enum ambi_parameter_kind {
    AMBI_PARAMETER_VALUE,
    AMBI_PARAMETER_SUM, /* AMBI_SUM and AMBI_SUM_N */
    AMBI_PARAMETER_MIN,
    AMBI_PARAMETER_MAX,
    AMBI_PARAMETER_COMBINE
} ambi_parameter_kind;

typedef struct ambi_parameter {
    const char *declaration; /* "const double *x". An accumulator's declares one element: "double total". */
    uint32_t kind;           /* An ambi_parameter_kind. */
    uint32_t offset;         /* In the argument block, where an accumulator is the pointer that the launch passed. */
    uint32_t size;           /* Of the value, or of an accumulator's partial result: all `count` elements. */
    uint32_t alignment;

    /* The rest is for accumulators, and zero for values. */
    uint32_t count;                          /* AMBI_SUM_N's count, else 1. */
    uint32_t is_array;                       /* 1 for AMBI_SUM_N. */
    const char *identity, *combine;          /* AMBI_COMBINE's functions, by name. Null for the other kinds. */
    void (*clear)(void *partials, size_t n); /* partials[i] = identity */
    void (*merge)(void *to, const void *from, size_t n); /* to[i] = combine(to[i], from[i]) */
} ambi_parameter;

/* Consecutive items of a range, in row-major order. The last axis is always [2]; unused ones are 0 to 1. */
typedef struct ambi_span {
    int64_t begin[AMBI_MAX_RANK], end[AMBI_MAX_RANK]; /* The whole range. */
    int64_t first[AMBI_MAX_RANK];                     /* The first item's indices. */
    int64_t count;
    /* For each accumulator in turn, AMBI_LANES partial results. The n-th item folds into (lane + n) % AMBI_LANES. */
    void *const *partials;
    int64_t lane;
} ambi_span;

typedef void ambi_loop(const void *arguments, const ambi_span *span);

/* The host's builds of a loop. All give the same bits. */
typedef enum ambi_loop_kind {
    AMBI_LOOP_STEPWISE, /* One item after another. Right for any launch, and never null. */
    /* The rest are vectorised, or null. They need a last axis whose `end` the index type holds. */
    AMBI_LOOP_VECTOR,
    AMBI_LOOP_AVX2,   /* Needs AVX2, FMA, BMI1 and BMI2. */
    AMBI_LOOP_AVX512, /* Needs those, and AVX-512 F, VL, BW and DQ. */
    AMBI_LOOP_WARY,   /* Only with AMBI_HOST_ASSUMES_DISJOINT: an AVX2 build that was promised nothing. */
    AMBI_LOOP_KINDS
} ambi_loop_kind;

enum {
    AMBI_HOST_UNSIGNED_CHAR = 1 << 0,
    AMBI_HOST_SHORT_ENUMS = 1 << 1,
    AMBI_HOST_FP_CONTRACT = 1 << 2,      /* The file defined AMBI_FP_CONTRACT. */
    AMBI_HOST_ASSUMES_DISJOINT = 1 << 3, /* From 1.0.0's headers: the vectorised loops were built with `ivdep`. */
    AMBI_HOST_CLANG = 1 << 4,
    AMBI_HOST_BEFORE_C23 = 1 << 5, /* So `bool` is not a keyword. */
    /* If one constant of an enum is too large for an int, all have the enum's type, as in C23 and from gcc 13 on. */
    AMBI_HOST_UNIFORM_ENUMS = 1 << 6,
    AMBI_HOST_MAY_FUSE = 1 << 7,  /* The compiler may have fused a product and a sum in the vectorised loops. */
    AMBI_HOST_FAST_MATH = 1 << 8, /* The file defined AMBI_FAST_MATH. It comes with AMBI_HOST_FP_CONTRACT. */
    AMBI_HOST_SAME_MATH = 1 << 9, /* The file defined AMBI_SAME_MATH. */
    AMBI_HOST_CXX = 1 << 10       /* The file is C++, so no kernel may use its definitions. */
};

typedef struct ambi_kernel {
    uint32_t size; /* Of this struct, as the program was built. */
    uint16_t version, order_version;
    uint32_t host; /* AMBI_HOST_ flags. */
    uint32_t rank, parameter_count;
    uint32_t arguments_size, arguments_alignment;
    const char *name;
    ambi_text body; /* With its braces. */
    const ambi_index *indices;
    const ambi_parameter *parameters;
    ambi_unit *unit;
    ambi_loop *loops[AMBI_LOOP_KINDS];
    struct ambi_kernel_state *state; /* The core's. */

    /* 1.0.0 ends here. */

    uint16_t release[3]; /* Of the headers that built it: major, minor and patch. */
    /* With 1, tells the loops on the calling thread that no other thread touches what they update atomically, so that
     * plain operations will do. 0 ends that. May be null. */
    void (*set_private)(int is_private);
    /* Vectorised builds that take every pointer among the arguments as `restrict`, or null. They are right only if
     * nothing that is written through one pointer is touched through another. */
    ambi_loop *disjoint_loops[AMBI_LOOP_KINDS];
    /* Builds that were told that iterations are independent, and under gcc `restrict` too; or null. Compilers read more
     * into that than is true of every kernel, so leave choosing them to the core. */
    ambi_loop *independent_loops[AMBI_LOOP_KINDS];
} ambi_kernel;

/* What a launching file's AMBI_DECLARE_KERNEL says. */
typedef struct ambi_declaration {
    uint32_t size; /* Of this struct, as the program was built. */
    uint32_t host, rank, parameter_count;
    const char *file;
    int32_t line;
    int32_t is_checked;               /* The core's. */
    const ambi_index *indices;        /* With their texts only. */
    const ambi_parameter *parameters; /* With no offsets, `clear` or `merge`. */
    void *unit;                       /* An ambi_unit. */
} ambi_declaration;

#endif
