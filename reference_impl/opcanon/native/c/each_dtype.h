/* Includes the file that TEMPLATE names once for each real dtype, with these defined:
 *
 *   T, DTYPE             the stored type and its DType; TYPED(name) is a function's name for it
 *   WIDE                 what `wide` in precision.py gives: double for floats, and T for integers
 *   WIDEN(x), NARROW(x)  T to WIDE, and back with one rounding
 *   WRAPPING             the type to add and multiply in, so that integers wrap
 *   IS_NAN(x)            of a WIDE
 *   AMBIGUOUS(x)         whether a T is NaN or -0
 *   LEAST, GREATEST      of WIDE
 *   HOT                  marks a function that is worth a second copy for AVX2
 */
#include "numbers.h"

#define WIDE T
#define WRAPPING uint64_t
#define WIDEN(x) (x)
#define NARROW(x) (x)
#define IS_NAN(x) 0
#define AMBIGUOUS(x) 0
#define GREATEST JOINED(DTYPE, MAX)
#define LEAST ((T)~GREATEST)
#define HOT

#define T int8_t
#define DTYPE INT8
#include TEMPLATE
#undef T
#undef DTYPE

#define T int16_t
#define DTYPE INT16
#include TEMPLATE
#undef T
#undef DTYPE

#define T int32_t
#define DTYPE INT32
#include TEMPLATE
#undef T
#undef DTYPE

#define T int64_t
#define DTYPE INT64
#include TEMPLATE
#undef T
#undef DTYPE

#define T uint8_t
#define DTYPE UINT8
#include TEMPLATE
#undef T
#undef DTYPE

#define T uint16_t
#define DTYPE UINT16
#include TEMPLATE
#undef T
#undef DTYPE

#define T uint32_t
#define DTYPE UINT32
#include TEMPLATE
#undef T
#undef DTYPE

#define T uint64_t
#define DTYPE UINT64
#include TEMPLATE
#undef T
#undef DTYPE

#undef WIDE
#undef WRAPPING
#undef WIDEN
#undef NARROW
#undef IS_NAN
#undef AMBIGUOUS
#undef GREATEST
#undef LEAST
#define WIDE double
#define WRAPPING double
#define IS_NAN(x) ((x) != (x))
#define GREATEST INFINITY
#define LEAST (-INFINITY)

#define T uint16_t
#define DTYPE FLOAT16
#define WIDEN(x) widen_float16(x)
#define NARROW(x) narrow_to_16_bits(x, 10, 15)
#define AMBIGUOUS(x) AMBIGUOUS_BITS(x, 0x8000u, 0x7c00u)
#include TEMPLATE
#undef T
#undef DTYPE
#undef WIDEN
#undef NARROW
#undef AMBIGUOUS

#define T uint16_t
#define DTYPE BFLOAT16
#define WIDEN(x) widen_bfloat16(x)
#define NARROW(x) narrow_to_16_bits(x, 7, 127)
#define AMBIGUOUS(x) AMBIGUOUS_BITS(x, 0x8000u, 0x7f80u)
#include TEMPLATE
#undef T
#undef DTYPE
#undef WIDEN
#undef NARROW
#undef AMBIGUOUS

#undef HOT
#define HOT VECTORISED

#define T float
#define DTYPE FLOAT32
#define WIDEN(x) ((double)(x))
#define NARROW(x) ((float)(x))
#define AMBIGUOUS(x) AMBIGUOUS_BITS(bits_of_float(x), 0x80000000u, 0x7f800000u)
#include TEMPLATE
#undef T
#undef DTYPE
#undef WIDEN
#undef NARROW
#undef AMBIGUOUS

#define T double
#define DTYPE FLOAT64
#define WIDEN(x) (x)
#define NARROW(x) (x)
#define AMBIGUOUS(x) AMBIGUOUS_BITS(bits_of_double(x), UINT64_C(1) << 63, UINT64_C(0x7ff) << 52)
#include TEMPLATE
#undef T
#undef DTYPE
#undef WIDEN
#undef NARROW
#undef AMBIGUOUS
