"""Sets as bits, in Python and in kernels."""
