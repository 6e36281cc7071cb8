"""Prints figures beside their targets, for the scripts beside this."""


def heading(title: str, *columns: str) -> None:
    print(title)
    row("", *columns)


def row(label: str, *cells: str | float) -> None:
    texts = (cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells)
    print(f"  {label:50}" + "".join(f"{text:>10}" for text in texts), flush=True)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"
