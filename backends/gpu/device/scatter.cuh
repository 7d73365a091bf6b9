// The dialect's part for scatter: atomic operations whose results are dropped, and which may so be combined first.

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
    AMBI_TEMPLATE(class T, long count) bool has_next_lanes_places(T *(&places)[count]) {
        unsigned least = ~0u, greatest = 0;
        bool is_same = true;
#pragma unroll
        for (int k = 0; k < count; k++) {
            const unsigned long long address = (unsigned long long)places[k];
            const unsigned upper = unsigned(address >> 32), lower = address ? unsigned(address) : 1;
            if (address) least = ambi_min(least, upper), greatest = ambi_max(greatest, upper);
            is_same &= __shfl_down_sync(~0u, lower, 1) == lower;
        }
        const unsigned upper = least >= greatest ? greatest : ~ambi_lane();
        return is_same & (__shfl_down_sync(~0u, upper, 1) == upper);
    }

    // Applies each value at its place, unless that is null. If the whole warp is here, each run of neighbouring lanes
    // that have the same places does so once. Sorted particles and a few hot counters give such runs; other data pays
    // the shuffles and a vote to find that it has none.
    AMBI_TEMPLATE(class T, long count) void merged(T *(*places)[count], T (*values)[count]) {
        bool is_shared = true;
#pragma unroll
        for (int k = 0; k < count; k++) is_shared &= !(*places)[k] || __isShared((*places)[k]);
        if (!is_shared && __activemask() == ~0u) {
            const bool is_same = has_next_lanes_places(*places);
            // Bit l is set if lane l + 1 has lane l's places.
            if (const unsigned links = __ballot_sync(~0u, is_same) & ~0u >> 1) {
                const unsigned lane = ambi_lane(), breaks = ~(links >> lane);
                gather<1>(*values, breaks), gather<2>(*values, breaks), gather<4>(*values, breaks);
                if (__ballot_sync(~0u, !(breaks & 0xff))) gather<8>(*values, breaks), gather<16>(*values, breaks);
                if (links & 1u << lane >> 1) return;
            }
        }
#pragma unroll
        for (int k = 0; k < count; k++)
            if ((*places)[k]) apply((*places)[k], (*values)[k]);
    }

    AMBI_TEMPLATE(class T) T merged(T *place, T value) {
        T *places[] = {place}, values[] = {value};
        if (__isShared(place))
            apply(place, value);
        else
            merged(&places, &values);
        return value;
    }
};

#define ambi_merged_atomic_add ambi_scatter<0>::merged
#define ambi_merged_atomic_min ambi_scatter<1>::merged
#define ambi_merged_atomic_max ambi_scatter<2>::merged
#define ambi_merged_atomic_or ambi_scatter<3>::merged
#define ambi_merged_atomic_and ambi_scatter<4>::merged
#define ambi_merged_atomic_xor ambi_scatter<5>::merged
