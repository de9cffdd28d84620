"""What a generated block says, whichever way a formatter has laid it out."""

import re

_OPENS_A_UNIT = re.compile(r"\s*(?:[-*+] |\d+[.)] |#+ |\||<!--|```)")
_ENDS_A_UNIT = re.compile(r"\s*(?:#+ |\||<!--|```)")


def units(block: str) -> list[str]:
    """Its headings, rows, items and paragraphs, each on one line. A fence keeps its lines."""
    found: list[str] = []
    is_open = is_fenced = False
    for line in block.split("\n"):
        if is_open and line.strip() and not _OPENS_A_UNIT.match(line):
            found[-1] += f" {line.strip()}"
        elif line.strip():
            found.append(line)
        is_fenced ^= line.startswith("```")
        is_open = bool(line.strip()) and not is_fenced and not _ENDS_A_UNIT.match(line)
    return found


def plain(unit: str) -> str:
    """Less its padding, its escapes, and its choice of bullet, number and emphasis mark."""
    if re.fullmatch(r"[\s|:-]+", unit):
        return "|-|"
    parts = re.split(r"(`[^`]*`)", re.sub(r"^\s*(?:[*+]|\d+[.)]) ", "- ", unit))
    parts[::2] = [
        re.sub(r"\\(?=\W|_)", "", text).replace("_", "*").replace("|", " | ") for text in parts[::2]
    ]
    return " ".join("".join(parts).split())


def said(block: str) -> list[str]:
    return [plain(unit) for unit in units(block)]
