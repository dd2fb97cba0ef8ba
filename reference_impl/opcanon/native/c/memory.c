/* Scratch memory. */
#define _DEFAULT_SOURCE
#include <sys/mman.h>

#include "kernels.h"

/* Like calloc. A large table that is read at random misses the TLB on every access, unless its pages are huge. */
void *scratch(int64_t count, size_t size) {
    void *memory = calloc((size_t)count, size);
#ifdef MADV_HUGEPAGE
    const uintptr_t huge = 1 << 21, start = ((uintptr_t)memory + huge - 1) & -huge;
    const uintptr_t end = ((uintptr_t)memory + (size_t)count * size) & -huge;
    if (memory && start < end) madvise((void *)start, end - start, MADV_HUGEPAGE);
#endif
    return memory;
}
