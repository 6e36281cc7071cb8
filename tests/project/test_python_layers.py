"""The package's imports point one way: down the layers of docs/architecture.md."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "python" / "ringmill"

# From the bottom up. A part may use itself and the layers below it, but not the parts beside it.
# A part is a module or a folder of the package.
LAYERS = [
    ["_cached", "_errors", "_native", "_numpy_import"],
    ["_checks", "_paths", "_registry"],
    ["_batch", "_io", "_settings"],
    ["_masked", "formats"],
    ["_keys", "_ring"],
    ["_schemes"],
    ["age", "textbook"],
    ["_key_files"],
    ["_public", "_public_numpy"],
    ["__init__"],
    ["selftest", "ray"],
    ["bench"],
    ["cli"],
    ["__main__"],
]


def part_of(module):
    return module.partition(".")[0]


def height(part):
    found = [k for k, layer in enumerate(LAYERS) if part in layer]
    assert found, f"{part} is in no layer"
    return found[0]


def may_use(module, other):
    return height(part_of(module)) > height(part_of(other)) or part_of(module) == part_of(other)


def module_of(dotted):
    """The innermost module that a name within the package leads to."""
    parts = dotted.split(".")[1:]
    while parts and not any(
        PACKAGE.joinpath(*parts[:-1], parts[-1] + ending).exists() for ending in ("", ".py", ".pyi")
    ):
        parts.pop()
    return ".".join(parts) or "__init__"


def imports(path):
    """The package's modules that a file imports, within functions too."""
    names = []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return {module_of(name) for name in names if name.partition(".")[0] == "ringmill"}


MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def circle_in(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_imports_point_down():
    wrong = [
        f"{module} imports {other}"
        for module, path in MODULES.items()
        for other in imports(path)
        if not may_use(module, other)
    ]
    assert wrong == []


def test_no_imports_run_in_a_circle():
    assert circle_in({module: imports(path) for module, path in MODULES.items()}) is None


def test_a_circle_through_a_function_is_found(tmp_path):
    (tmp_path / "keys.py").write_text("def load():\n    from ringmill._schemes import scheme\n")
    graph = {"_keys": imports(tmp_path / "keys.py"), "_schemes.scheme": {"_keys"}}
    assert set(circle_in(graph)) == set(graph)


def reaches_into_the_checkout(source):
    """Whether it imports a folder of the repository, or looks for files above its own."""
    folders = "|".join(["bench", "examples", "rtl", "tests"])
    imported = rf"""(?m)(^\s*(from|import) |import_module\(f?["'])({folders})\b"""
    return bool(re.search(rf"{imported}|sys\.path\b|__file__\)\S*\.parent(s|\.parent)", source))


def test_no_module_reaches_into_the_checkout():
    assert [m for m, path in MODULES.items() if reaches_into_the_checkout(path.read_text())] == []


@pytest.mark.parametrize(
    "line",
    [
        "    from rtl.flow import design",
        'import_module(f"rtl.flow.{name}")',
        "sys.path.append(root)",
        "Path(__file__).resolve().parents[3]",
    ],
)
def test_each_way_into_the_checkout_is_found(line):
    assert reaches_into_the_checkout(line)


def test_the_rules_refuse_what_points_up_or_sideways():
    for module, name in [
        ("formats.keys.pem", "ringmill.age.armor.LABEL"),
        ("_ring.ring", "ringmill.InputError"),
        ("bench.kem", "ringmill.cli"),
    ]:
        assert not may_use(module, module_of(name))
