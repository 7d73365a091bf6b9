/* What the C front end proves about a kernel, for backends. Where it cannot tell, it claims the less useful thing. */
#ifndef AMBI_PLUGIN_FACTS_H
#define AMBI_PLUGIN_FACTS_H

#include <stdint.h>

/* How a kernel uses the memory behind a pointer, through that pointer or any derived from it. */
enum {
    AMBI_USE_READ = 1 << 0,   /* May read it, not atomically. */
    AMBI_USE_WRITE = 1 << 1,  /* May write it, not atomically. */
    AMBI_USE_ATOMIC = 1 << 2, /* May apply an ambi_atomic_ operation to it. */
    /* The kernel has one index i, and every access lies within the element p[i] of the pointer as passed. */
    AMBI_USE_OWN_INDEX = 1 << 3,
    /* Every iteration that ends makes an access, whatever the data. A null pointer is then certain to fault. */
    AMBI_USE_ALWAYS = 1 << 4,
    /* An iteration writes it at most once, and does not read it both before and after that; or every access is to the
     * whole of p[i], an integer or a real. Merging neighbouring accesses then changes no result. */
    AMBI_USE_SIMPLE = 1 << 5,
    /* Every access is the body's own, to p[i] or to a member of it, and every write is to the whole of it. So an
     * ambi_variant may keep that element in registers. */
    AMBI_USE_PROMOTABLE = 1 << 6,
    AMBI_USE_AFFINE = 1 << 7, /* The facts' `accesses` list every access to it. */
    AMBI_USE_ANY = AMBI_USE_READ | AMBI_USE_WRITE | AMBI_USE_ATOMIC
};

/* A pointer among the arguments: a parameter, or a member at any depth of a struct passed by value. */
typedef struct ambi_pointer_fact {
    const char *name;      /* "y", "grid.u", "fields[2]" */
    uint32_t parameter;    /* Counted from 0, accumulators included. */
    uint32_t offset;       /* Of the pointer within that parameter. */
    uint32_t element_size; /* Of what it points to; 0 if that is void or incomplete. */
    uint32_t use;          /* AMBI_USE_ flags; none of AMBI_USE_ANY if the memory is never touched. */
} ambi_pointer_fact;

/* An integer among the arguments, with the value that the launch passes: a parameter, or a part of a struct. */
typedef struct ambi_factor {
    const struct ambi_factor *next; /* In a product. */
    uint32_t parameter, offset;     /* As for a pointer. */
    uint32_t size;                  /* 1, 2, 4 or 8 bytes. */
    uint32_t is_signed;
} ambi_factor;

/* A constant times a product of integer arguments. A list of terms is their sum, so null is 0. */
typedef struct ambi_term {
    const struct ambi_term *next;
    int64_t coefficient;
    const ambi_factor *factors; /* Null if it is just the constant. */
} ambi_term;

/* An iteration may touch `size` bytes from this address, where i, j... are its indices in the order of declaration:
 *
 *     (char *)pointer + offset + strides[0] * i + strides[1] * j + ...
 *
 * Work that out modulo 2^64. It assumes only what C does: that no signed operation or left shift overflows. An address
 * that depends on arithmetic that may wrap short of 64 bits, as that of `unsigned` may, or on a conversion that may
 * change a value, as from long to int, is not affine. A short loop of constant length gives an access for each trip. */
typedef struct ambi_access_fact {
    const struct ambi_access_fact *next;
    uint32_t pointer; /* Its place in the facts' `pointers`. */
    /* AMBI_USE_READ, AMBI_USE_WRITE or AMBI_USE_ATOMIC, with AMBI_USE_ALWAYS if every iteration that ends makes it. */
    uint32_t use;
    uint64_t size;
    const ambi_term *offset;
    const ambi_term *const *strides; /* In bytes, one for each index. */
} ambi_access_fact;

typedef enum ambi_scatter_operation {
    AMBI_SCATTER_ADD,
    AMBI_SCATTER_MIN,
    AMBI_SCATTER_MAX,
    AMBI_SCATTER_OR,
    AMBI_SCATTER_AND,
    AMBI_SCATTER_XOR
} ambi_scatter_operation;

/* A pointer through which the kernel does nothing but one atomic operation, on one type, and drops the results. If
 * nothing else in a launch overlaps the array, a backend may pass a private copy in its place and combine that into
 * the array atomically before the launch ends. */
typedef struct ambi_scatter_fact {
    const struct ambi_scatter_fact *next;
    uint32_t pointer;    /* Its place in the facts' `pointers`. */
    uint32_t operation;  /* An ambi_scatter_operation. */
    uint32_t type, size; /* An ambi_number_type, and its bytes. */
} ambi_scatter_fact;

enum {
    AMBI_FACT_ATOMICS = 1 << 0,
    /* It may read, or write, through a pointer that `pointers` does not account for: one loaded from device memory or
     * from a union, or made from an integer. */
    AMBI_FACT_INDIRECT_READS = 1 << 1,
    AMBI_FACT_INDIRECT_WRITES = 1 << 2,
    AMBI_FACT_PRINTS = 1 << 3,
    AMBI_FACT_ASSERTS = 1 << 4,
    AMBI_FACT_UNBOUNDED = 1 << 5, /* A loop, a backward goto or a recursion whose length is not a known constant. */
    AMBI_FACT_RECURSIVE = 1 << 6, /* Also for calls through function pointers that may recurse. */
    /* It may write a local object at a place that is not constant, in any function. */
    AMBI_FACT_INDEXED_LOCALS = 1 << 7,
    /* No iteration touches memory behind the arguments after its first write there. */
    AMBI_FACT_WRITES_LAST = 1 << 8,
    /* It may fold a minimum or maximum with a comparison of its own, and not only with ambi_min, fmin and the like. */
    AMBI_FACT_COMPARES_ACCUMULATOR = 1 << 9,
    AMBI_FACT_INNER_LOOPS = 1 << 10, /* It reaches an AMBI_FOR. The other facts take that for the serial loop. */
    /* It adds to an AMBI_SUM_N at an index that would not be constant with every loop of constant length unrolled. */
    AMBI_FACT_BINS = 1 << 11,
    /* Every value is a real number or a pointer, and no local's address is taken. It may read a parameter's parts. */
    AMBI_FACT_SCALARS_ONLY = 1 << 12,
    /* It may compare or subtract two pointers that come from different arguments, or take one for an integer. A
     * compiler may then put one in the other's place, so they must not be `restrict`, even in a disjoint launch. */
    AMBI_FACT_MIXES_POINTERS = 1 << 13,
    AMBI_FACT_COMPARES_POINTERS = 1 << 14 /* It may compare or subtract any two pointers that are not null. */
};

enum { AMBI_NO_NUMBER_TYPE = 255 };

typedef struct ambi_facts {
    uint32_t flags; /* AMBI_FACT_ flags. */
    /* Rough operations an iteration: 1 for an operator or access, 10 for a division or root, 40 for other libm calls.
     * Loops of constant length count in full, and unbounded ones once. It saturates. */
    uint32_t cost;
    uint32_t pointer_count;
    const ambi_pointer_fact *pointers; /* In order of parameter and offset. Accumulators are not among them. */
    /* Bit p is set if the body stores into parameter p, a number or a struct passed by value, and uses none of the
     * values that it stores. That is usually a sum that was meant for an accumulator. In doubt the bit is clear. */
    uint64_t lost_updates;
    /* Those through the pointers that are AMBI_USE_AFFINE, and no others. The list tells neither their order nor how
     * often each is made. Later releases may add members at the end of its records. */
    const ambi_access_fact *accesses;
    const ambi_scatter_fact *scatters; /* In the order of `pointers`. */
    /* The most stack that the arrays and structs of all its functions take, if none recurses. */
    uint64_t stack_bytes;
    /* How much of that the source declares with AMBI_LARGE_LOCAL, which it does only if `stack_bytes` is over 64 KiB.
     */
    uint64_t large_local_bytes;
    /* The first 64 integers in the parameters that the body names, in order of parameter and offset. Bit-fields and
     * members of unions are left out. */
    uint32_t integer_count;
    const ambi_factor *integers;
    /* For each parameter, the ambi_number_type of an accumulator's elements, or else AMBI_NO_NUMBER_TYPE. */
    const uint8_t *accumulator_types;
} ambi_facts;

#endif
