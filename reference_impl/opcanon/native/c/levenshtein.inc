/* The part of levenshtein.c that depends on the dtype. */

/* Myers's bit-vector algorithm. Neighbours in the table of costs differ by -1, 0 or 1, so two words hold a column of a
 * band of 64 rows. `steps` holds the differences along the row below the last band. */
HOT static int64_t TYPED(distance)(Tensor left, int64_t top, int64_t height, Tensor right, int64_t start,
                                   int64_t width, int8_t *steps) {
    const T *down = (const T *)left.data + top, *across = (const T *)right.data + start;
    memset(steps, 1, (size_t)width);
    for (int64_t band = 0; band < height; band += 64) {
        int64_t rows = height - band < 64 ? height - band : 64;
        uint64_t rises = UINT64_MAX, falls = 0;
        for (int64_t column = 0; column < width; column++) {
            WIDE symbol = WIDEN(across[column]);
            uint64_t equal = 0, rose = steps[column] > 0, fell = steps[column] < 0;
            for (int64_t row = 0; row < rows; row++) equal |= (uint64_t)(WIDEN(down[band + row]) == symbol) << row;
            uint64_t vertical = equal | falls, matches = equal | fell;
            uint64_t horizontal = (((matches & rises) + rises) ^ rises) | matches;
            uint64_t gains = falls | ~(horizontal | rises), losses = rises & horizontal;
            steps[column] = (int8_t)((int)(gains >> (rows - 1) & 1) - (int)(losses >> (rows - 1) & 1));
            gains = gains << 1 | rose;
            rises = losses << 1 | fell | ~(vertical | gains);
            falls = gains & vertical;
        }
    }
    int64_t distance = height;
    for (int64_t column = 0; column < width; column++) distance += steps[column];
    return distance;
}
