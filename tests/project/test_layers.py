"""Dependencies point one way: down the layers of docs/architecture.md."""

import re
from fnmatch import fnmatch
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = ROOT / "src"

# From the bottom up. A part may use itself and the layers below it, but not the parts beside it.
NATIVE_LAYERS = [
    ["base"],
    ["simd", "gpu"],
    ["batch"],
    ["kernel"],
    ["curve25519", "symmetric"],
    ["ring"],
    ["engines"],
    ["schemes/*"],
    ["ringmill.h"],
    ["api"],
    ["probes"],
]


# The only families that are built from others.
BUILT_FROM = {
    "schemes/ml_kem": ["schemes/hpke"],
    "schemes/x_wing": ["schemes/hpke", "schemes/ml_kem"],
}


def native_part(path):
    top, *rest = path.split("/")
    is_family = top == "schemes"
    return f"schemes/{rest[0]}" if is_family else top


def height(layers, part):
    found = [k for k, layer in enumerate(layers) if any(fnmatch(part, each) for each in layer)]
    assert found, f"{part} is in no layer"
    return found[0]


def may_use(layers, part, other):
    is_a_part = other in (part, *BUILT_FROM.get(part, ()))
    return height(layers, part) > height(layers, other) or is_a_part


def native_files(folder):
    found = [p for p in folder.rglob("*") if p.suffix in (".h", ".hpp", ".cpp", ".cuh", ".cu")]
    assert found
    return found


def includes(path):
    """Those of the project's own files."""
    lines = re.findall(r'^\s*#\s*include\s*(["<])(.+?)[">]', path.read_text(), re.MULTILINE)
    return [name for mark, name in lines if mark == '"' or (SOURCES / name).exists()]


def test_includes_point_down_and_a_family_includes_only_its_own_parts():
    wrong = [
        f"{name} includes {other}"
        for path in native_files(SOURCES)
        for name in [path.relative_to(SOURCES).as_posix()]
        for other in includes(path)
        if ".." in other or not may_use(NATIVE_LAYERS, native_part(name), native_part(other))
    ]
    assert wrong == []


def test_the_public_header_stands_alone():
    assert includes(ROOT / "include" / "ringmill.h") == []


@pytest.mark.parametrize("folder", ["python/binding", "provider", "examples"])
def test_callers_see_only_the_public_header(folder):
    paths = [path for path in (ROOT / folder).iterdir() if path.suffix in (".c", ".cpp", ".hpp")]
    assert paths
    used = {name for path in paths for name in includes(path)}
    assert used - {path.name for path in paths} <= {"ringmill.h"}


def test_the_rules_refuse_what_points_up_or_sideways():
    for name, other in [
        ("batch/job.hpp", "ring/general/shape.hpp"),
        ("curve25519/field.hpp", "symmetric/sha.hpp"),
        ("engines/staged/stages.hpp", "schemes/glp/params.hpp"),
        ("schemes/ml_kem/params.hpp", "schemes/ml_dsa/params.hpp"),
        ("engines/algorithm.hpp", "ringmill.h"),
    ]:
        assert not may_use(NATIVE_LAYERS, native_part(name), native_part(other))
