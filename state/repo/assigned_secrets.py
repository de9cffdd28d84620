"""Find literals that are secrets by the name that they are given, such as `password` or `API_KEY`."""

import re
from collections.abc import Iterator

_HINTS = ("secret", "token", "pass", "pwd", "key", "credential", '"auth"')
_NAME_START = re.compile(r"[\w.-]{0,40}$")
_ASSIGNMENT = re.compile(
    r"""(?P<name>[\w.-]{1,80}+)["'\]]{0,2}+\)?
    (?:[ ]?:[ ]?&?(?:str|string|String)\b|[ ]string\b)?
    (?:(?P<operator>[ \t]{0,30}+(?::=|=>|=(?!=)|:(?!:))[ \t]{0,30}+|>|\s+value:[ ])
      |(?P<default>,[ ]?|[ ](?:\|\||\?\?|or)[ ]|[ ]))
    (?:(?:\(?\n[ \t]{0,40}+)?[bu]?(?P<quote>["'`])(?P<quoted>[^\n]{4,8000}?)(?P=quote)
      |(?P<bare>[^\s"'`()\[\]{}<>,;]{6,8000}+)(?P<after>[ \t]*+(?:\#|$)|[\s,;"'`]|</))""",
    re.VERBOSE | re.MULTILINE,
)
_PASSWORD = re.compile(r"passw(?:or)?d$|passphrase$|_(?:pass|pwd)$")
_SECRET = re.compile(
    r"(?:secret|token|credentials?|key_base"
    r"|(?:api|access|private|secret|account|auth|signing|encryption|master|app|license)_?key)$"
)
_PLACEHOLDER = re.compile(
    r"\$(?:[A-Z_]+\d?|[a-z_]+|\d)$|\$?[{(]|%[s(]|%\w+%$|<|\*{3}|\.{3}|\[REDACTED"
    r"|(?i:your[-_ ]|changeme|placeholder|x{6})"
)
_WORDS = re.compile(
    r"[&*!@/.~]*+[A-Za-z_]++(?:(?:[-_./?!:|*+]|->)++(?:[A-Za-z_]++\d{0,3}+|\d{1,4}+))*+[.:?!/]?"
)
_PATTERN_OR_URL = re.compile(r"https?://|.{0,200}?(?:\][+*?{]|\\[wdsb]|\$\{)")


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.match(value))


def assigned_secrets(text: str) -> Iterator[tuple[int, int]]:
    folded = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    for hint in _HINTS:
        for found in re.finditer(hint, folded):
            at = found.start() + hint.startswith('"')
            rest = _ASSIGNMENT.match(text, at)
            before = rest and _NAME_START.search(text, max(at - 40, 0), at)
            if rest and before and _is_secret(before[0] + rest["name"], rest):
                yield rest.span("quoted" if rest["quoted"] else "bare")


def _is_random(value: str) -> bool:
    if len(value) < 20 or not re.fullmatch(r"[\w+/=.~-]+", value):
        return False
    changes = len(re.findall(r"[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d", value))
    return changes * 5 >= len(value)


def _is_secret(name: str, assignment: re.Match[str]) -> bool:
    value = assignment["quoted"] or assignment["bare"]
    if is_placeholder(value) or _PATTERN_OR_URL.match(value):
        return False
    spelled = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name).lower()
    is_password, is_named = _PASSWORD.search(spelled), _PASSWORD.search(spelled) or _SECRET.search(spelled)
    if _is_random(value) and (is_named or name.isupper() or name == "auth" or "key" not in spelled):
        return True
    if not is_named or (assignment["default"] and not (name.isupper() and assignment["quoted"])):
        return False
    has_digit, is_words = any(map(str.isdigit, value)), _WORDS.fullmatch(value)
    if assignment["quoted"]:
        is_label = re.fullmatch(r"[A-Z_]+|/.*|(?i:.*(?:password|token).*)", value) and not has_digit
        return not is_label and bool(
            is_password or (len(value) >= 16 and " " not in value) or (len(value) >= 12 and not is_words)
        )
    # Unquoted, it is a literal in a settings file and an expression in code.
    is_setting = assignment["after"].strip() in ("", "#", "</") and not re.search(r"[|*+.]|^[&!]", value)
    if not is_words:
        return (
            value.strip("0123456789_") != ""
            and len(value) >= (8 if is_password else 12)
            and (is_setting or (has_digit and "." not in value))
        )
    is_spaced = assignment["operator"].startswith(" ")
    return (
        is_setting
        and not is_spaced
        and bool(
            re.fullmatch(r"[a-z-]{12,}", value) or (name.isupper() and "_" not in value and len(value) >= 8)
        )
    )
