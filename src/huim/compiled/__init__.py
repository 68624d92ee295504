"""How huim uses Numba.

`@kernel` marks a function that Python calls, and `@compiled` one that only kernels call. In both:

- The GIL is released and nothing is allocated. Python makes the arrays and passes them in, alone or in
  named tuples.
- An array is a bare pointer and a length (see `spans`). It has `a[i]`, `a[i:j]`, `len(a)` and `for x in a`,
  and nothing else: no negative indices, and slices are not clipped.
- `NUMBA_BOUNDSCHECK=1` checks every access, and keeps a cache of its own.
- Calls go only to code in the same folder, the folders above it, or this one. The cache watches those.
"""

from huim.compiled.decorators import clock, compiled, inlined, kernel

__all__ = ["clock", "compiled", "inlined", "kernel"]
