"""Transforms a 64^3 array forward and back with mpi4py-fft, as often as the argument says."""

import importlib
import sys
import time

# By name, since these have no types and the linter runs without them.
numpy = importlib.import_module("numpy")
mpi4py_fft = importlib.import_module("mpi4py_fft")
world = importlib.import_module("mpi4py.MPI").COMM_WORLD

plan = mpi4py_fft.PFFT(world, (64, 64, 64), dtype=float, planner_effort="FFTW_ESTIMATE")
array = mpi4py_fft.newDistArray(plan, False)
random = numpy.random.default_rng(world.rank)
array[:] = random.random(array.shape)
world.Barrier()
start = time.monotonic()
for _ in range(int(sys.argv[1])):
    array[:] = plan.backward(plan.forward(array))
world.Barrier()
seconds = time.monotonic() - start

# With a weight for each place, the sum changes if any block lands in the wrong one.
spectrum = numpy.abs(numpy.asarray(plan.forward(array)))
sums = world.gather(float((spectrum * random.random(spectrum.shape)).sum()))
if world.rank == 0:
    print(f"Seconds: {seconds:.3f}\nChecksum: {sum(sums):.15g}")
