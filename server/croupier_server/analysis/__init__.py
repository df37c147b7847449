"""Exact values and simulation. Only worker processes import the Numba kernels."""
