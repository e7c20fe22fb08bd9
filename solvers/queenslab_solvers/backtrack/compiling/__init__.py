"""What the kernels are built with: Numba's decorators, their cache, and vector instructions."""
