"""Quasi-random points."""

from opcanon.spec import (
    EXACT,
    DType,
    DTypes,
    Int32,
    Out,
    Static,
    Tensor,
    allocatable,
    float32,
    float64,
    narrow,
    op,
    require,
)


@op(dtype=DTypes(float32, float64), outputs="samples", accuracy=EXACT)
def SobolSample(
    *, dim: Static[Int32], num_results: Static[Int32], skip: Tensor[Int32], dtype: DType[Out] = float32
) -> Tensor[Out]:
    """Give points of the Sobol sequence, which fill the unit cube evenly.

    The sequence uses the direction numbers of Joe and Kuo, in Gray code order and without scrambling. Its first point,
    the origin, is always left out.

    Args:
        dim: The number of coordinates of each point, as a scalar.
        num_results: The number of points, as a scalar.
        skip: How many points to pass over first, as a scalar.
        dtype: The data type of the result.

    Returns:
        samples: The points, with shape `[num_results, dim]`.
    """
    from scipy.stats import qmc

    require("arguments-are-scalars", dim.ndim == num_results.ndim == skip.ndim == 0)
    require("dim-in-range", 1 <= dim <= 21200)
    require("some-result", num_results >= 1)
    require("skip-not-negative", skip >= 0)
    require("positions-fit-int32", int(num_results) + int(skip) < 2**31 - 1)
    count, coordinates = allocatable([num_results, dim])
    sequence = qmc.Sobol(coordinates, scramble=False, bits=31).fast_forward(int(skip) + 1)
    return narrow(sequence.random(count), dtype)
