"""Promises about the code's shape that the import contracts cannot state."""

import ast
import graphlib
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def parse_packages(root, packages):
    """The syntax tree of each module, by its dotted name; a package's ends in `__init__`."""
    paths = [path for package in packages for path in sorted((root / package).rglob("*.py"))]
    return {
        ".".join(path.relative_to(root).with_suffix("").parts): ast.parse(path.read_bytes())
        for path in paths
    }


def repeated_class_names(modules):
    """The modules that define each public class name that is defined more than once."""
    homes = defaultdict(list)
    for module, tree in modules.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(module)
    return {name: found for name, found in homes.items() if len(found) > 1}


def imports_of(module, modules):
    """Those of `modules` that it imports anywhere, in functions and under TYPE_CHECKING too."""
    for node in ast.walk(modules[module]):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            source = module.split(".")[: -node.level] if node.level else []
            if node.module:
                source.append(node.module)
            names = [".".join([*source, alias.name]) for alias in node.names]
        else:
            continue
        for name in names:
            parent = name.rpartition(".")[0]
            candidates = (name, f"{name}.__init__", parent, f"{parent}.__init__")
            yield from [candidate for candidate in candidates if candidate in modules][:1]


def import_cycle(modules):
    """The modules around one cycle, or an empty list."""
    graph = {module: set(imports_of(module, modules)) for module in modules}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


@pytest.fixture(scope="module")
def project():
    return parse_packages(ROOT, ["simulator", "gui"])


def test_no_two_classes_share_a_name(project):
    assert repeated_class_names(project) == {}


def test_no_module_is_in_an_import_cycle(project):
    assert import_cycle(project) == []


@pytest.mark.parametrize(
    "way_back",
    [
        "import shop.first",
        "from . import first",
        "from .first import Till",
        "if TYPE_CHECKING:\n    from shop.first import Till",
        "def later():\n    from shop import first",
    ],
)
def test_a_cycle_and_a_repeated_name_would_be_found(tmp_path, way_back):
    classes = "\nclass Till: ...\nclass _Private: ..."
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "first.py").write_text("from shop import second" + classes)
    (tmp_path / "shop" / "second.py").write_text(way_back + classes)
    modules = parse_packages(tmp_path, ["shop"])
    assert set(import_cycle(modules)) == {"shop.first", "shop.second"}
    assert repeated_class_names(modules) == {"Till": ["shop.first", "shop.second"]}
