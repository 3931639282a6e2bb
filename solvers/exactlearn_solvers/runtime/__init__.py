"""Compiling kernels, and keeping a job within its limits."""
