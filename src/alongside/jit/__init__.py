"""How functions are compiled with Numba, cached on disk, and run on several cores."""

from alongside.jit.compiler import Record, inline, is_cached, kernel, lean_kernel, routine
from alongside.jit.threads import CORES, in_parts, one_blas_thread, side_by_side

__all__ = [
    "CORES",
    "Record",
    "in_parts",
    "inline",
    "is_cached",
    "kernel",
    "lean_kernel",
    "one_blas_thread",
    "routine",
    "side_by_side",
]
