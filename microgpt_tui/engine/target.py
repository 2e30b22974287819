"""The vectors of the CPU that code is compiled for."""

from numba.core import registry

TRIPLE, _, _features = registry.cpu_target.target_context.codegen().magic_tuple()
FEATURES = set(_features.split(","))
IS_X86 = TRIPLE.startswith("x86_64")

VECTOR_BYTES = 64 if "+avx512f" in FEATURES else 32 if "+avx" in FEATURES else 16
REGISTERS = 16 if IS_X86 and VECTOR_BYTES < 64 else 32
