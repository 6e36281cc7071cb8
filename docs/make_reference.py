"""Writes docs/reference.md from the installed package's docstrings. `make reference` runs it."""

import dataclasses
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import ringmill
import ringmill.ray
from ringmill import _public, _public_numpy

PAGE = Path(__file__).with_name("reference.md")
PREFACE = """\
# Python reference

<!-- `make reference` writes this page from the docstrings. Edit those, not the page. -->

This page lists every public class and function. [Python](python.md) explains what they share:
the forms of a *batch*, key tables, devices and `out=`. Any call raises `InputError` for an
argument of a wrong type, size or shape, and `DeviceError` if its device fails."""

# The sections of `ringmill` itself. Its other names follow them, and then its errors.
SECTIONS = {
    "Schemes and rings": (
        "Hpke Kem Signer Cipher Hash Swifft Ring Prepared Sparse ntt_primes algorithms Algorithm"
    ),
    "Keys": "KeyPair KeyPairs PublicKey SecretKey PublicKeyTable SecretKeyTable load_key load_keys",
    "Devices and arrays": (
        "devices Device DeviceArray device_empty to_device pinned_empty release_memory to_arrow"
    ),
    "Building against the package": "get_include get_library_dir",
}


def sections() -> dict[str, dict[str, Any]]:
    """Every public class and function, by its section's title and its name."""
    rest = {
        name: getattr(ringmill, name) for name in sorted(_public.__all__ + _public_numpy.__all__)
    }
    modules = [rest.pop("age"), rest.pop("textbook"), ringmill.ray]
    found = {title: {n: rest.pop(n) for n in names.split()} for title, names in SECTIONS.items()}
    errors = {n: rest.pop(n) for n in list(rest) if issubclass(rest[n], Exception)}
    found |= {"Results and streams": rest, "Errors": errors}
    return found | {module.__name__: _names_in(module) for module in modules}


def _names_in(module: ModuleType) -> dict[str, Any]:
    prefix = module.__name__.removeprefix("ringmill.")
    return {f"{prefix}.{name}": getattr(module, name) for name in module.__all__}


def members(cls: type) -> dict[str, Any]:
    """The public methods and properties that ringmill gives a class, with the inherited ones."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("ringmill")]
    names = dict.fromkeys(name for base in ours for name in vars(base) if name[0] != "_")
    found = {name: getattr(cls, name) for name in names}
    return {n: m for n, m in found.items() if inspect.isroutine(m) or isinstance(m, property)}


def parameters(item: Any) -> list[inspect.Parameter] | None:
    """What a caller passes. None for a property, and for a class that only ringmill makes."""
    is_made_by_users = "Args:" in (item.__doc__ or "") or (
        dataclasses.is_dataclass(item) and item.__module__ == "ringmill.ray"
    )
    if not (inspect.isroutine(item) or (inspect.isclass(item) and is_made_by_users)):
        return None
    every = inspect.signature(item).parameters.values()
    return [each.replace(annotation=each.empty) for each in every if each.name != "self"]


def _markdown(docstring: str) -> str:
    """Turns the "name: text" entries under Args, Attributes and Raises into lists."""
    blocks = []
    for block in inspect.cleandoc(docstring).replace(" * ", r" \* ").split("\n\n"):
        title, _, body = block.partition(":\n")
        if title == "Returns":
            block = f"Returns: {' '.join(body.split())}"
        elif title in ("Args", "Attributes", "Raises"):
            block = f"{title.replace('Args', 'Arguments')}:\n"
            for entry in re.split(r"\n(?=\S)", textwrap.dedent(body)):
                names, _, text = entry.partition(": ")
                block += f"\n- `{names.replace(', ', '`, `')}`: {' '.join(text.split())}"
        blocks.append(block)
    return "\n\n".join(blocks)


def _entry(level: int, name: str, item: Any) -> Iterator[str]:
    yield f"{'#' * level} {name}"
    if (given := parameters(item)) is not None:
        signature = str(inspect.Signature(given)).replace("<class 'numpy.uint8'>", "np.uint8")
        call = name.rpartition(".")[2] + signature.replace("'", '"')
        yield f"```text\n{textwrap.fill(call, 100, subsequent_indent='    ')}\n```"
    yield _markdown(item.__doc__)
    if inspect.isclass(item) and issubclass(item, Exception):
        yield f"It derives from {' and '.join(f'`{base.__name__}`' for base in item.__bases__)}."


def _link(text: str, heading: str) -> str:
    anchor = heading.lower().replace(".", "").replace(" ", "-")
    return f"[{text}](#{anchor})"


def render() -> str:
    """The whole page. A member that several classes inherit is described under the first."""
    blocks, described = [PREFACE], dict[object, str]()
    blocks.append("\n".join(f"- {_link(title, title)}" for title in sections()))
    for title, items in sections().items():
        blocks.append(f"## {title}")
        for name, item in items.items():
            blocks += _entry(3, name, item)
            found = members(item) if inspect.isclass(item) else {}
            if shared := [
                _link(f"`{n}`", described[m]) for n, m in found.items() if m in described
            ]:
                blocks.append(f"It also has {', '.join(shared)}.")
            for member_name, member in found.items():
                if member not in described:
                    described[member] = f"{name}.{member_name}"
                    blocks += _entry(4, described[member], member)
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render())
