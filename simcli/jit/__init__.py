"""Plain Python loops as machine code that releases the GIL.

numba compiles a loop once. Its object code is kept on disk and later runs only link it, since
importing numba and loading its own cache takes ten times as long.
"""

from simcli.jit.kernel import CompileError, Kernel, aligned, before_compiling, seldom
from simcli.jit.rehearsing import rehearsals

__all__ = ["CompileError", "Kernel", "aligned", "before_compiling", "rehearsals", "seldom"]
