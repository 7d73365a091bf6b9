// The dialect's minimum and maximum of reals, which a vendor defines, for the host.
#ifndef EMULATOR_EXTREMES_H
#define EMULATOR_EXTREMES_H

template <class T> static T ambi_min_real(T a, T b) {
    return a == b ? (__builtin_signbit(a) ? a : b) : b < a || __builtin_isnan(a) ? b : a;
}
template <class T> static T ambi_max_real(T a, T b) {
    return a == b ? (__builtin_signbit(a) ? b : a) : b > a || __builtin_isnan(a) ? b : a;
}

#endif
