"""Recognise secrets in text, and paths that are likely to hold them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int
    kind: str


_TAIL = r"[\w-]"
# Each kind with the shapes of its tokens. Every shape starts with fixed text, which makes the search fast.
_TOKENS = {
    "model-key": (
        rf"sk-(?={_TAIL}*[\dA-Z]){_TAIL}{{20,}}",
        r"sk-[a-z]{32,}",
        r"xai-\w{40,}",
        r"gsk_\w{40,}",
        r"pplx-\w{40,}",
        r"hf_[A-Za-z0-9]{30,}",
        r"r8_[A-Za-z0-9]{36,}",
    ),
    "github-token": (r"gh[pousr]_[A-Za-z0-9]{20,}[\w.-]*\w?", r"github_pat_\w{22,}"),
    "gitlab-token": (rf"gl(?:pat|rt|dt|ptt|cbt|oas|soat|ft|imt|agent)-{_TAIL}{{20,}}(?:\.{_TAIL}+)*",),
    "aws-key": (r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}\b", r"ABSK[A-Za-z0-9+/]{80,}=*"),
    "google-key": (
        rf"AIza{_TAIL}{{30,}}",
        rf"ya29\.{_TAIL}{{20,}}(?:\.{_TAIL}+)*",
        rf"GOCSPX-{_TAIL}{{20,}}",
    ),
    "slack-token": (
        rf"xox[abeoprs][-.](?:xox[bp]-)?{_TAIL}{{10,}}",
        rf"xapp-\d-{_TAIL}{{10,}}",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{20,}",
    ),
    "stripe-key": (r"sk_(?:live|test)_\w{16,}", r"rk_(?:live|test)_\w{16,}", r"whsec_[\w+/=]{24,}"),
    "registry-token": (
        r"npm_[A-Za-z0-9]{30,}",
        rf"pypi-Ag{_TAIL}{{30,}}",
        r"rubygems_[0-9a-f]{48}",
        rf"dckr_(?:pat|oat)_{_TAIL}{{20,}}",
    ),
    "service-token": (
        rf"SG\.{_TAIL}{{16,}}\.{_TAIL}{{16,}}",
        r"SK[0-9a-f]{32}\b",
        r"do[opr]_v1_[0-9a-f]{64}",
        r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",
        r"sbp_[0-9a-f]{40}",
        rf"sb_secret_{_TAIL}{{20,}}",
        r"lin_api_\w{32,}",
        r"ntn_\w{40,}",
        r"dapi[0-9a-f]{32}",
        rf"hv[sb]\.{_TAIL}{{24,}}",
        r"glsa_\w{32,}",
        r"sntry[su]_[\w+/=]{40,}",
        r"ATATT[\w=-]{40,}",
        rf"tskey-{_TAIL}{{20,}}",
        r"PMAK-[0-9a-f-]{50,}",
        r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
        rf"discord(?:app)?\.com/api/webhooks/\d+/{_TAIL}{{30,}}",
        rf":AA(?<=\d{{8}}:AA){_TAIL}{{33}}",
    ),
    "jwt": (rf"eyJ{_TAIL}{{8,}}\.eyJ{_TAIL}{{2,}}\.{_TAIL}*",),
}
_SHAPES = [(kind, re.compile(shape)) for kind, shapes in _TOKENS.items() for shape in shapes]

_KEY_START = re.compile(r"-----? ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-?----")
_KEY_END = re.compile(r"-----? ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-?----")
_KEY_LINES = re.compile(
    r"(?:(?:\\[rn]|[\s\"'+,#*/>])*(?:[A-Za-z0-9+/=]{16,}|[\w-]+: [^\n]*))*(?:\s[\w+/=]+$)?"
)
_PUTTY_KEY = re.compile(r"Private-Lines: \d+(?:\s+[A-Za-z0-9+/=]{4,}(?=\s|$))+")
_LONGEST_KEY = 20_000
_URL_PASSWORD = re.compile(r"://[^\s/:@\"'`]{0,200}:([^\s/\"'`]{3,200})@[\w\[]")
_AUTHORISATION = re.compile(r"B(?:earer|asic) ((?=[\w.~+/=-]*[\d=])[\w.~+/=-]{20,})")
_SECRET_NAMES = ("secret", "token", "passw", "passphrase", "pwd", "key", "credential")
_ASSIGNED = re.compile(
    r"\w{0,30}[\"'\]]{0,2}(?:\s{0,3}: ?&?(?:str|string|String)\b| string)?[ \t]{0,20}(?::=|=>"
    r"|[:=])[ \t]{0,20}"
    r"(?:[bu]?([\"'`])(?P<quoted>[^\n]{6,500}?)\1|(?P<bare>[^\s\"'`()\[\]{}<>,;]{8,500})(?=[\s,;\"'`]|$))"
)
_KINDS_OF_KEY = re.compile(
    r"(?:api|access|private|secret|account|auth|signing|encryption|master|app)[_ .-]?$"
)
_PLACEHOLDER = re.compile(r"[$%<{]|\*{3}|\.{3}|\[REDACTED|(?i:your[-_]|changeme|placeholder|x{6})")
_CODE_OR_WORDS = re.compile(r"[&*!@/.]*[A-Za-z_]+\d{0,3}(?:(?:[-_./?!:]|->)+[A-Za-z_]+\d{0,3})*[.:?!/]?")

_SENSITIVE_PATH = re.compile(
    r"(?:^|/)(?:\.env(?:[.-][^/]*|rc)?|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|[._]netrc"
    r"|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|ssh|aws|gnupg|kube)|kubeconfig"
    r"|\.?(?:secrets?|credentials?)(?:\.[^/]*)?|(?:service[-_]?account|client_secret)[^/]*\.json)(?:/|$)"
    r"|\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(?:\.backup)?)$"
)
_CODE_ABOUT_SECRETS = re.compile(
    r"(?:secrets?|credentials?)(?:\.\w+)?\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kt|rb|c|h)$"
)


def is_sensitive(path: str) -> bool:
    """A module named `secrets.py` is code like any other: what it holds is redacted, and the rest shown."""
    return bool(_SENSITIVE_PATH.search(_CODE_ABOUT_SECRETS.sub("code", path.lower())))


def find_secrets(text: str) -> list[Span]:
    tokens = (
        Span(*match.span(), kind)
        for kind, shape in _SHAPES
        for match in shape.finditer(text)
        if _starts_a_word(text, match.start())
    )
    passwords = (
        Span(*match.span(1), kind)
        for kind, shape in (("url-password", _URL_PASSWORD), ("authorization", _AUTHORISATION))
        for match in shape.finditer(text)
        if not _PLACEHOLDER.match(match[1])
    )
    return [*_private_keys(text), *tokens, *passwords, *_assigned(text)]


def without(text: str, spans: Iterable[Span]) -> str:
    """Each span gives way to a marker. Line ends stay, so that line numbers still hold."""
    parts, position = [], 0
    for start, end, kind in sorted(spans, key=lambda span: (span.start, -span.end)):
        if start >= position:
            parts += [text[position:start], f"[REDACTED:{kind}]"]
        if end > position:
            parts.append("\n" * text.count("\n", max(start, position), end))
            position = end
    return "".join((*parts, text[position:]))


def _starts_a_word(text: str, start: int) -> bool:
    """`task-...` holds no `sk-` key, but a key may follow an escaped line end."""
    before = text[max(start - 2, 0) : start]
    return not before[-1:].isalnum() or before[0] == "\\" or text[start] == ":"


def _private_keys(text: str) -> Iterator[Span]:
    for start in _KEY_START.finditer(text):
        limit = start.end() + _LONGEST_KEY
        end = _KEY_END.search(text, start.end(), limit) or _KEY_LINES.match(text, start.end(), limit)
        yield Span(start.start(), (end or start).end(), "private-key")
    yield from (Span(*match.span(), "private-key") for match in _PUTTY_KEY.finditer(text))


def _assigned(text: str) -> Iterator[Span]:
    """A literal given to a name such as `password` or `API_KEY`."""
    folded = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    for name in _SECRET_NAMES:
        for found in re.finditer(name, folded):
            if name == "key" and not _KINDS_OF_KEY.search(folded, max(found.start() - 11, 0), found.start()):
                continue
            match = _ASSIGNED.match(text, found.end())
            if match and _is_literal_secret(match, is_password=name.startswith("p")):
                yield Span(*match.span("quoted" if match["quoted"] else "bare"), "assigned-secret")


def _is_literal_secret(match: re.Match[str], *, is_password: bool) -> bool:
    value = match["quoted"] or match["bare"]
    if _PLACEHOLDER.match(value) or value.startswith(("http://", "https://")):
        return False
    names_the_secret = re.match(r"(?i)(?:or)?d?s?(?:_?key)?(?!\w)", match[0])
    if match["quoted"] and names_the_secret and (is_password or len(value) >= 16):
        return not re.fullmatch(r"[A-Z_]+|(?i:.*password.*)", value) or any(map(str.isdigit, value))
    is_setting = match["bare"] and names_the_secret and re.match(r"[A-Z_]*=\S|\w*: [a-z0-9-]{16,}$", match[0])
    if is_setting and len(value) >= 12 and not re.search(r"[._]", value):
        return True
    is_words = " " in value or value.replace("_", "").isdigit() or _CODE_OR_WORDS.fullmatch(value)
    return not is_words and (is_password or len(value) >= 12)
