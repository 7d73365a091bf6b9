// The dialect's part for scatter: atomic operations whose results are dropped, and which may so be combined first.

// Only with AMBI_CHECKS_COPIES, and then checked_copies.cuh defines it.
AMBI_TEMPLATE(int operation, class T) void ambi_apply_checked(T *place, T value);

// In the order of ambi_scatter_operation. Combining with the identity changes no bit of any number; minima and maxima
// ignore NaN, so that is theirs.
template <int operation> struct ambi_scatter {
    enum { ADD, MIN, MAX, OR, AND, XOR };

    AMBI_TEMPLATE(class T) T identity() {
        if constexpr (ambi_traits<T>::is_real) {
            return operation == ADD ? -T(0) : T(ambi_bits<float>(0x7fc00000u));
        } else {
            constexpr T least = T(-1) < T(0) ? T(T(1) << (8 * sizeof(T) - 1)) : T(0);
            return operation == MIN ? T(~least) : operation == MAX ? least : operation == AND ? T(~T(0)) : T(0);
        }
    }

    AMBI_TEMPLATE(class T) T combine(T a, T b) {
        using U = typename ambi_raw<sizeof(T)>::type;
        if constexpr (operation == MIN || operation == MAX)
            return operation == MIN ? ambi_min(a, b) : ambi_max(a, b);
        else if constexpr (ambi_traits<T>::is_real)
            return a + b;
        else
            return operation == ADD ? T(U(a) + U(b)) : operation == OR ? a | b : operation == AND ? a & b : a ^ b;
    }

    AMBI_TEMPLATE(class T) void apply(T *p, T value) {
        if constexpr (operation == ADD) ambi_atomic_add(p, value);
        if constexpr (operation == MIN) ambi_atomic_min(p, value);
        if constexpr (operation == MAX) ambi_atomic_max(p, value);
        if constexpr (operation == OR) ambi_atomic_or(p, value);
        if constexpr (operation == AND) ambi_atomic_and(p, value);
        if constexpr (operation == XOR) ambi_atomic_xor(p, value);
    }

    // Takes in the values that are `step` lanes on, unless one of the next `step` lanes starts another run.
    AMBI_TEMPLATE(int step, class T, long count) void gather(T (&values)[count], unsigned breaks) {
#pragma unroll
        for (int k = 0; k < count; k++) {
            const T other = __shfl_down_sync(~0u, values[k], step);
            if (!(breaks & ((1u << step) - 1))) values[k] = combine(values[k], other);
        }
    }

    // The places nearly always have the same upper half, which is then passed once. If not, the lane is like no other.
    // No place is odd, so 1 stands for one that does not count.
    AMBI_TEMPLATE(class T, long count) bool has_next_lanes_places(T *(&places)[count], int (&counts)[count]) {
        unsigned in_any = 0, in_all = ~0u;
        bool is_same = true;
#pragma unroll
        for (int k = 0; k < count; k++) {
            const unsigned long long address = (unsigned long long)places[k];
            const unsigned lower = counts[k] ? unsigned(address) : 1;
            if (counts[k]) in_any |= unsigned(address >> 32), in_all &= unsigned(address >> 32);
            is_same &= __shfl_down_sync(~0u, lower, 1) == lower;
        }
        const unsigned upper = in_any & ~in_all ? ~ambi_lane() : in_any;
        return is_same & (__shfl_down_sync(~0u, upper, 1) == upper);
    }

    // One test for all spares a branch for each.
    AMBI_TEMPLATE(class T, long count) void apply_all(T *(&places)[count], T (&values)[count], int (&counts)[count]) {
        if constexpr (operation == ADD && ambi_traits<T>::is_real && count > 1) {
            bool is_plain = true;
#pragma unroll
            for (int k = 0; k < count; k++) is_plain &= !counts[k] | ambi_hardware_adds(places[k], values[k]);
            if (is_plain) {
#pragma unroll
                for (int k = 0; k < count; k++)
                    if (counts[k]) atomicAdd(places[k], values[k]);
                return;
            }
        }
#pragma unroll
        for (int k = 0; k < count; k++)
            if (counts[k]) apply(places[k], values[k]);
    }

    // Applies each value that counts at its place. If the whole warp is here, each run of neighbouring lanes that have
    // the same places does so once. Sorted particles and a few hot counters give such runs; other data pays the
    // shuffles and a vote to find that it has none.
    AMBI_TEMPLATE(class T, long count) void merged(T *(*places)[count], T (*values)[count], int (*counts)[count]) {
        if constexpr (AMBI_CHECKS_COPIES) {
#pragma unroll
            for (int k = 0; k < count; k++)
                if ((*counts)[k]) ambi_apply_checked<operation>((*places)[k], (*values)[k]);
            return;
        }
        bool is_shared = true;
#pragma unroll
        for (int k = 0; k < count; k++) is_shared &= !(*counts)[k] || __isShared((*places)[k]);
        if (!is_shared && __activemask() == ~0u) {
            // Bit l is set if lane l + 1 has lane l's places.
            if (const unsigned links = __ballot_sync(~0u, has_next_lanes_places(*places, *counts)) & ~0u >> 1) {
                const unsigned lane = ambi_lane(), breaks = ~(links >> lane);
                gather<1>(*values, breaks), gather<2>(*values, breaks), gather<4>(*values, breaks);
                if (__ballot_sync(~0u, !(breaks & 0xff))) gather<8>(*values, breaks), gather<16>(*values, breaks);
                if (links & 1u << lane >> 1) return;
            }
        }
        apply_all(*places, *values, *counts);
    }

    AMBI_TEMPLATE(class T) T merged(T *place, T value) {
        T *places[] = {place}, values[] = {value};
        int counts[] = {1};
        if (!AMBI_CHECKS_COPIES && __isShared(place))
            apply(place, value);
        else
            merged(&places, &values, &counts);
        return value;
    }
};

#define ambi_merged_atomic_add ambi_scatter<0>::merged
#define ambi_merged_atomic_min ambi_scatter<1>::merged
#define ambi_merged_atomic_max ambi_scatter<2>::merged
#define ambi_merged_atomic_or ambi_scatter<3>::merged
#define ambi_merged_atomic_and ambi_scatter<4>::merged
#define ambi_merged_atomic_xor ambi_scatter<5>::merged
