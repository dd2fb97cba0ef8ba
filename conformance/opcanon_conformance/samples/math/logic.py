from opcanon_conformance.samples import Draw, Op, Samples, binary_samples, data_tensors, samples_of, valid


@samples_of("LogicalAnd", "LogicalOr")
def connectives(op: Op, draw: Draw) -> Samples:
    yield valid("example", x=[False, False, True, True], y=[False, True, False, True])
    yield from binary_samples(draw, op.dtypes)
    for scalar in (False, True):
        yield valid(f"{str(scalar).lower()}-left", x=scalar, y=[False, True])
        yield valid(f"{str(scalar).lower()}-right", x=[False, True], y=scalar)


@samples_of("LogicalNot")
def negation(op: Op, draw: Draw) -> Samples:
    yield valid("example", x=[False, True])
    for data in data_tensors(draw, op.dtypes):
        yield data.sample(x=data.tensor)
