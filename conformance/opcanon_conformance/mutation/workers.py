"""Worker processes that run the NumPy definitions under a memory limit."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

from opcanon_conformance.mutation.trial import limit_memory


def worker_pool(jobs: int | None) -> ProcessPoolExecutor:
    # A C twin would answer in place of a mutant, and BLAS reserves memory for each thread. Both are settled on import.
    os.environ.update(OPCANON_PURE="1", OPENBLAS_NUM_THREADS="1")
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), limit_memory)
