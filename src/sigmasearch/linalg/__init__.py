"""Matrices: factorisations, iterative solves and their compiled kernels."""
