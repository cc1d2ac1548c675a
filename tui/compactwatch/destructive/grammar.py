"""The bash grammar, from its compiled module alone.

The package around it imports importlib.resources, which costs a hook more than a Python start-up.
"""

from importlib.machinery import PathFinder

from tree_sitter import Language


def _load() -> Language:
    package = PathFinder.find_spec("tree_sitter_bash")
    spec = package and PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    if not (spec and spec.loader and (binding := spec.loader.create_module(spec))):
        raise ImportError("tree-sitter-bash is not installed")
    spec.loader.exec_module(binding)
    return Language(binding.language())


BASH = _load()
