"""Numba's compiler without the work that kernels do not need. Other users of Numba keep the usual one."""

import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_VECTOR_SELECT = re.compile(r"(%[\w.]+) = select [a-z ]*<\d+ x i1>")
_VECTOR_STORE = re.compile(r"store (<\d+ x \w+> (%[\w.]+),)")
_ATTRIBUTES = re.compile(r"^attributes #\d+ = \{", re.MULTILINE)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The LLVM module of a kernel, with those of its subfunctions linked in."""

    def _optimize_functions(self, module: Any) -> None:
        """Only tidy up: the whole module is optimised in the end, which repeats Numba's passes here."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()
        self._final_module: Any = _with_quicker_instructions(self._final_module)


def _with_quicker_instructions(module: Any) -> Any:
    """Undo two of LLVM's choices for vector code.

    It makes `x[k] = lesser(x[k], y)` a masked store, which is ten times as slow on AMD, unless the store is
    volatile. And it divides by refining an estimate, which today's processors take longer over than dividing.
    """
    text = str(module)
    if not (selected := set(_VECTOR_SELECT.findall(text))):
        return module
    text = _VECTOR_STORE.sub(lambda store: f"store {'volatile ' * (store[2] in selected)}{store[1]}", text)
    changed = llvm.parse_assembly(_ATTRIBUTES.sub(r'\g<0> "reciprocal-estimates"="none"', text))
    changed.name = module.name
    return changed


class _SubfunctionLibrary(_KernelLibrary):
    """Numba would optimise and assemble each subfunction, and do so again in each of its callers.

    That took most of the time of a compilation, and only the kernel's own machine code is ever run.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Numba registers a function's Python objects with its machine code, and here there is none."""
        return SimpleNamespace(set_env=lambda *_: None)


class KernelCompiler(Compiler):  # type: ignore[misc]
    library = _KernelLibrary

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        """Drop the passes for `with`, `literal_unroll` and Numba's own inlining, which no kernel uses.

        Code that cannot allocate has no array expressions or comprehensions, so their passes are dropped too.
        """
        (pipeline,) = super().define_pipelines()
        needless = {
            untyped_passes.WithLifting,
            untyped_passes.InlineInlinables,
            untyped_passes.FindLiterallyCalls,
            untyped_passes.LiteralUnroll,
            untyped_passes.LiteralPropagationSubPipelinePass,
        }
        if not self.state.flags.nrt:
            needless |= {untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites}
        pipeline.passes = [one for one in pipeline.passes if one[0] not in needless]
        return [pipeline]


class SubfunctionCompiler(KernelCompiler):
    library = _SubfunctionLibrary
