/* Arithmetic on float16. */
#include "numbers.h"

/* `narrow_to_16_bits` for a float, without branches. */
INLINE uint16_t narrow_float(float x) {
    uint32_t bits = bits_of_float(x), exponent = bits >> 23 & 0xff;
    exponent = exponent < 127 - 14 ? 127 - 14 : exponent > 127 + 16 ? 127 + 16 : exponent;
    uint32_t power = (exponent + 13) << 23, places = bits_of_float(fabsf(x) + float_of_bits(power)) - power;
    uint32_t magnitude = ((exponent - (127 - 14)) << 10) + places;
    return (uint16_t)((bits >> 16 & 0x8000) | (magnitude < 0x7c00 ? magnitude : 0x7c00));
}

/* A float has more than twice the digits of a float16, so rounding twice gives what rounding once would. */
INLINE int combine_halves(const uint16_t *x, const uint16_t *y, int64_t y_step, int64_t size, int64_t how,
                          uint16_t *restrict result) {
    int has_nan = 0;
    for (int64_t i = 0; i < size; i++) {
        float a = (float)widen_float16(x[i]), b = (float)widen_float16(y[i * y_step]);
        float exact = how == ADD ? a + b : how == SUBTRACT ? a - b : a * b;
        has_nan |= exact != exact;
        result[i] = narrow_float(exact);
    }
    return has_nan;
}

INLINE int combine_repeating(Tensor x, Tensor y, int64_t how, uint16_t *result) {
    if (y.size == 1) return combine_halves(x.data, y.data, 0, x.size, how, result);
    int has_nan = 0;
    for (int64_t start = 0; start < x.size; start += y.size)
        has_nan |= combine_halves((const uint16_t *)x.data + start, y.data, 1, y.size, how, result + start);
    return has_nan;
}

VECTORISED static int combine_any(Tensor x, Tensor y, int64_t how, uint16_t *result) {
    if (how == ADD) return combine_repeating(x, y, ADD, result);
    return how == SUBTRACT ? combine_repeating(x, y, SUBTRACT, result) : combine_repeating(x, y, MULTIPLY, result);
}

/* Combines `x` with `y`, which repeats along it. Declines a NaN, whose payload is up to NumPy's build. */
int64_t half_arithmetic(Tensor x, Tensor y, int64_t how, Tensor result) {
    NEED(x.dtype == FLOAT16 && y.dtype == FLOAT16 && result.dtype == FLOAT16 && how >= ADD && how <= MULTIPLY);
    NEED(y.size > 0 && x.size % y.size == 0 && result.size == x.size);
    return combine_any(x, y, how, result.data) ? DECLINED : 0;
}
