"""The kernels of the dimensions."""
