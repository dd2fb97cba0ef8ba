/* The part of merge.c that depends on the dtype. */

static int64_t TYPED(add_values)(Tensor sides, Tensor a, Tensor b, const void *thresh, Tensor indices, void *result) {
    const T *lists[] = {a.data, b.data};
    T *values = result;
    WIDE least = WIDEN(*(const T *)thresh);
    int64_t *rows = indices.data, i = 0, j = 0, kept = 0;
    for (int64_t entry = 0; entry < sides.size; entry++) {
        int side = ((const uint8_t *)sides.data)[entry];
        int64_t in_a = side & IN_A, in_b = side >> 1 & 1;
        NEED((in_a | in_b) && i + in_a <= a.size && j + in_b <= b.size);
        T value = lists[1 - in_a][j + ((i - j) & -in_a)];
        bool keep = true;
        if (side == IN_BOTH) {
            WIDE exact = (WIDE)((WRAPPING)WIDEN(value) + (WRAPPING)WIDEN(lists[1][j]));
            value = NARROW(exact);
            WIDE sum = WIDEN(value), magnitude = sum > 0 ? sum : (WIDE)-(WRAPPING)sum;
            /* The magnitude of the lowest integer wraps, but for int8 and int16, which are promoted first. */
            keep = !IS_NAN(exact) && (magnitude >= least || (sizeof(T) < 4 && sum != 0 && magnitude == LEAST));
        }
        if (kept != entry)
            for (int64_t axis = 0; axis < indices.width; axis++)
                rows[kept * indices.width + axis] = rows[entry * indices.width + axis];
        values[kept] = value;
        kept += keep;
        i += in_a;
        j += in_b;
    }
    return kept;
}

static int64_t TYPED(choose_values)(Tensor sides, Tensor a, Tensor b, bool greater, void *result) {
    static const T zero = 0;
    const T *a_values = a.data, *b_values = b.data;
    int64_t i = 0, j = 0;
    int ambiguous = 0;
    for (int64_t entry = 0; entry < sides.size; entry++) {
        int side = ((const uint8_t *)sides.data)[entry];
        int64_t in_a = side & IN_A, in_b = side >> 1 & 1;
        NEED(i + in_a <= a.size && j + in_b <= b.size);
        const T *left[] = {&zero, a_values + i}, *right[] = {&zero, b_values + j};
        T pair[] = {*left[in_a], *right[in_b]};
        ambiguous |= AMBIGUOUS(pair[0]) | AMBIGUOUS(pair[1]);
        ((T *)result)[entry] = pair[(WIDEN(pair[1]) > WIDEN(pair[0])) == greater];
        i += in_a;
        j += in_b;
    }
    return ambiguous ? DECLINED : sides.size;
}
