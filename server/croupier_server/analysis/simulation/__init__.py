"""Simulation of one seat. `plan` and `report` are plain Python; `run` brings in Numba."""
