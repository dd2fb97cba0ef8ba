/* exp, tanh, the logistic function and ELU of float32, with the bits of a float64 library's result rounded once.
 *
 * The estimate here and any such library are both far closer to the truth than MARGIN. So where all that lies within
 * MARGIN of the estimate rounds to one float32, the library's result does too. The other elements, about one in
 * 40,000, become NaN, for the caller to compute.
 */
#include "numbers.h"

#define MARGIN 0x1p-40

/* In the order of `_FUNCTIONS` in dense_twins.py. */
enum { EXP, TANH, LOGISTIC, ELU };

/* exp(t) is `scale * (1 + excess)`, to a relative error in `excess` below 2^-46. */
typedef struct {
    double scale, excess;
} Power;

INLINE Power power_of_e(double t) {
    /* ln 2 in two parts, the first short enough for its product with `twos` to be exact. */
    const double ln2_high = 0x1.62e42fefp-1, ln2_low = 0x1.473de6af278edp-34, rounder = 0x1.8p52;
    t = t > 200 ? 200 : t < -200 ? -200 : t; /* far outside the range of float32 */
    double shifted = t * 0x1.71547652b82fep0 + rounder, twos = shifted - rounder;
    double r = t - twos * ln2_high - twos * ln2_low, r2 = r * r, r4 = r2 * r2;
    /* Taylor's series of (exp(r) - 1 - r) / r^2, in groups that do not wait for each other. */
    double low = 1. / 2 + r * (1. / 6) + r2 * (1. / 24 + r * (1. / 120));
    double middle = 1. / 720 + r * (1. / 5040) + r2 * (1. / 40320 + r * (1. / 362880));
    double high = 1. / 3628800 + r * (1. / 39916800) + r2 * (1. / 479001600);
    return (Power){double_of_bits((bits_of_double(shifted) + 1023) << 52), r + r2 * (low + r4 * (middle + r4 * high))};
}

INLINE double estimate(double x, int function) {
    Power power = power_of_e(function == TANH ? 2 * fabs(x) : function == LOGISTIC ? -x : x);
    double less_one = power.scale * power.excess + (power.scale - 1);
    if (function == ELU) return x < 0 ? less_one : x;
    if (function == TANH) return copysign(less_one / (less_one + 2), x);
    return function == LOGISTIC ? 1 / (less_one + 2) : power.scale * power.excess + power.scale;
}

INLINE int64_t evaluate(const float *restrict x, int64_t size, int function, float *restrict result) {
    int64_t unsure = 0;
    for (int64_t i = 0; i < size; i++) {
        double y = estimate(x[i], function);
        float inner = (float)(y * (1 - MARGIN)), outer = (float)(y * (1 + MARGIN));
        result[i] = inner == outer ? inner : NAN;
        unsure += inner != outer;
    }
    return unsure;
}

VECTORISED static int64_t evaluate_any(const float *x, int64_t size, int64_t function, float *result) {
    if (function == EXP) return evaluate(x, size, EXP, result);
    if (function == ELU) return evaluate(x, size, ELU, result);
    return function == TANH ? evaluate(x, size, TANH, result) : evaluate(x, size, LOGISTIC, result);
}

/* Returns how many elements it left as NaN. */
int64_t exponential(Tensor x, int64_t function, Tensor result) {
    NEED(x.dtype == FLOAT32 && result.dtype == FLOAT32 && result.size == x.size);
    NEED(function >= EXP && function <= ELU);
    return evaluate_any(x.data, x.size, function, result.data);
}
