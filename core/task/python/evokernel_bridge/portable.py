"""Rewrites a task that was written for an accelerator, so that it runs anywhere at no cost per call."""

import ast
import re

_DEVICE = re.compile(r"(cpu|cuda|npu)(:\d+)?")
_MOVES = {"cuda", "npu", "cpu"}
_ACCELERATOR_MODULES = {"torch.cuda", "torch.npu", "torch_npu.npu"}
_HOUSEKEEPING = {"synchronize", "set_device", "empty_cache", "manual_seed", "manual_seed_all"}


def _is_torch_npu(module: str | None) -> bool:
    return (module or "").split(".")[0] == "torch_npu"


class _OnDevice(ast.NodeTransformer):
    """Puts every tensor on `device`, and drops `torch_npu` and the `__main__` block."""

    def __init__(self, device: str) -> None:
        self.device = device

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str) and _DEVICE.fullmatch(node.value):
            node.value = self.device
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.func, ast.Attribute):
            return node
        if ast.unparse(node.func.value) in _ACCELERATOR_MODULES:
            if node.func.attr == "is_available":
                return ast.copy_location(ast.Constant(True), node)
            if node.func.attr in _HOUSEKEEPING:
                return ast.copy_location(ast.Constant(None), node)
        return node.func.value if node.func.attr in _MOVES else node

    def visit_Import(self, node: ast.Import) -> ast.AST:
        node.names = [alias for alias in node.names if not _is_torch_npu(alias.name)]
        return node if node.names else ast.copy_location(ast.Pass(), node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        return ast.copy_location(ast.Pass(), node) if _is_torch_npu(node.module) else node

    def visit_If(self, node: ast.If) -> ast.AST:
        if ast.unparse(node.test) == "__name__ == '__main__'" and not node.orelse:
            return ast.copy_location(ast.Pass(), node)
        return self.generic_visit(node)


def portable_tree(text: str, file: str, device: str) -> ast.Module:
    tree: ast.Module = _OnDevice(device).visit(ast.parse(text, file))
    return tree
