/* Combining rows in groups: segment reductions, sparse reductions and products, scatters and bin counts. */
#include "kernels.h"

/* How many entries ahead a row is fetched, and how much of it. */
enum { LOOK_AHEAD = 12, LINE_BYTES = 64, FETCHED_BYTES = 512 };
/* Fewer totals than this need no fetching. */
enum { CACHED_TOTALS = 1 << 15 };

typedef struct {
    Tensor data, targets, sources, weights, divisors, order, result;
    How how;
    bool fresh;
} Job;

INLINE void fetch_row(const void *rows, int64_t row, int64_t count, int64_t bytes) {
    if (!below(row, count)) return;
    const char *start = (const char *)rows + row * bytes;
    for (int64_t offset = 0; offset < bytes && offset < FETCHED_BYTES; offset += LINE_BYTES)
        __builtin_prefetch(start + offset);
}

/* The entry that is visited at a step, or -1. */
INLINE int64_t entry_at(const Job *job, int64_t step) {
    if (step >= job->targets.size) return -1;
    int64_t entry = job->order.dtype == ABSENT ? step : ((const int64_t *)job->order.data)[step];
    return below(entry, job->targets.size) ? entry : -1;
}

INLINE int64_t source_of(const Job *job, int64_t entry) {
    return job->sources.dtype == ABSENT ? entry : index_at(job->sources, entry);
}

#define TEMPLATE "rows.inc"
#include "each_dtype.h"

static bool ascends(Tensor targets) {
    for (int64_t i = 1; i < targets.size; i++)
        if (index_at(targets, i) < index_at(targets, i - 1)) return false;
    return true;
}

/* Combines `weights[i] * data[sources[i]]` into row `targets[i]` of `result`, in wide precision and in the order of
 * `i`, divides each row by its divisor, and rounds once. A targeted row starts from nothing if `fresh`, and else from
 * what it holds; the others stay as they are.
 *
 * `sources`, `weights` (wide, for ADD) and `divisors` (for floats) are optional. So is `order`, a stable order of the
 * targets, which saves holding the whole result in wide precision.
 */
int64_t combine_rows(Tensor data, Tensor targets, Tensor sources, Tensor weights, Tensor divisors, Tensor order,
                     int64_t how, int64_t fresh, Tensor result) {
    int64_t entries = targets.size;
    bool is_float = data.dtype >= FLOAT16 && data.dtype <= FLOAT64;
    NEED(is_real(data) && how >= ADD && how <= MINIMUM && is_index(targets) && targets.rank == 1);
    NEED(result.dtype == data.dtype && result.width == data.width && result.size > 0);
    NEED(sources.dtype == ABSENT ? data.rows == entries : is_index(sources) && sources.size == entries);
    NEED(weights.dtype == ABSENT || (how == ADD && is_vector(weights, is_float ? FLOAT64 : data.dtype, entries)));
    NEED(divisors.dtype == ABSENT || (is_float && is_vector(divisors, FLOAT64, result.rows)));
    NEED(order.dtype == ABSENT || is_vector(order, INT64, entries));
    Job job = {data, targets, sources, weights, divisors, order, result, (How)how, fresh != 0};
    return FOR_DTYPE(combine, data.dtype)(job, order.dtype != ABSENT || ascends(targets));
}

INLINE int64_t replace_rows_of(Tensor data, Tensor targets, Tensor result, int64_t bytes) {
    for (int64_t i = 0; i < targets.size; i++) {
        int64_t target = index_at(targets, i);
        NEED(below(target, result.rows));
        if (i + LOOK_AHEAD < targets.size)
            fetch_row(result.data, index_at(targets, i + LOOK_AHEAD), result.rows, bytes);
        memcpy((char *)result.data + target * bytes, (const char *)data.data + i * bytes, (size_t)bytes);
    }
    return 0;
}

/* `result[targets] = data`, where the last of several rows for one target wins. */
int64_t replace_rows(Tensor data, Tensor targets, Tensor result) {
    NEED(is_index(targets) && targets.size == data.rows && result.size > 0);
    NEED(result.dtype == data.dtype && result.itemsize == data.itemsize && result.width == data.width);
    int64_t bytes = result.width * result.itemsize;
    return bytes == 4 ? replace_rows_of(data, targets, result, 4) : replace_rows_of(data, targets, result, bytes);
}
