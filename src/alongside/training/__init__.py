"""Fitting motion models to recorded tracks, and the benchmarks that train."""
