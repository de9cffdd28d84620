"""Recognise secrets in text, and paths that are likely to hold them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctx_tui.state.repo.assigned_secrets import assigned_secrets, is_placeholder


class Span(NamedTuple):
    start: int
    end: int
    kind: str


_TAIL = r"[\w-]"
# Each kind with the shapes of its tokens. Every shape starts with fixed text, which makes the search fast.
_TOKENS = {
    "model-key": (
        rf"sk-(?={_TAIL}{{0,60}}[\dA-Z]){_TAIL}{{20,}}",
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
    "private-key": (r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{0,30}(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF)[A-Za-z0-9+/]+=*",),
    "jwt": (rf"eyJ{_TAIL}{{8,1000}}+\.eyJ{_TAIL}{{2,}}\.{_TAIL}*",),
}
# Each is compiled only once a text has its start.
_SHAPES = [
    (kind, re.split(r"[^\w:-]", shape)[0], shape) for kind, shapes in _TOKENS.items() for shape in shapes
]

_KEY_START = re.compile(r"-----? ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-?----")
_KEY_END = re.compile(r"-----? ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-?----")
_KEY_GAP = r"(?:\\[rn]|[\s\"'`+,#*/>])*+"
_KEY_LINES = re.compile(rf"(?:{_KEY_GAP}(?:[A-Za-z0-9+/=]{{16,}}+|[\w-]++: [^\n]*+))*+(?:\s[\w+/=]+$)?")
_KEY_BODY = re.compile(rf"(?:{_KEY_GAP}[\w+/=.:-]++)*+{_KEY_GAP}$|.*?[A-Za-z0-9+/]{{40}}", re.DOTALL)
_PUTTY_KEY = re.compile(r"Private-Lines: \d+(?:\s+[A-Za-z0-9+/=]{4,}(?=\s|$))+")
_LONGEST_KEY = 20_000
_IN_CONTEXT = (
    ("url-password", re.compile(r"://[^\s/:@\"'`]{0,200}+:([^\s/\"'`]{3,200})@[\w\[]")),
    ("url-password", re.compile(r"curl [^\n]{0,200}?(?:-u|--user)[ =][\"']?[\w.@-]+:([^\s\"']{4,200})")),
    ("url-signature", re.compile(r"sig=(?<=[?&]sig=)([\w%+/=]{30,})")),
    ("authorization", re.compile(r"(?:earer|asic|: Token) ((?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{20,})")),
)

_SENSITIVE_PATH = re.compile(
    r"(?:^|/)(?:\.env(?:[._~-][^/]*|rc)?|id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|[._]netrc|\.dev\.vars"
    r"|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token|ssh|aws|gnupg|kube)|kubeconfig"
    r"|\.docker/config\.json|(?:service[-_]?account|client_secret)[^/]*\.json"
    r"|\.?(?:secrets?|credentials?)(?:\.[^/]*)?)(?:/|$)"
    r"|(?:^|[/._-])(?:secrets|credentials)(?:[._-][^/]*)?\.(?:ya?ml|json|toml|ini|txt|xml|properties)$"
    r"|\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars(?:\.json)?|tfstate(?:\.backup)?)$"
)
_CODE_ABOUT_SECRETS = re.compile(
    r"(?:secrets?|credentials?)(?:\.\w+)?\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kt|rb|[ch](?:pp)?|cc|cs|php|swift)$"
)


def is_sensitive(path: str) -> bool:
    """A module named `secrets.py` is code like any other: what it holds is redacted, and the rest shown."""
    return bool(_SENSITIVE_PATH.search(_CODE_ABOUT_SECRETS.sub("code", path.lower())))


def find_secrets(text: str) -> list[Span]:
    tokens = (
        Span(*match.span(), kind)
        for kind, start, shape in _SHAPES
        if start in text
        for match in re.finditer(shape, text)
        if _starts_a_word(text, match.start())
    )
    in_context = (
        Span(*match.span(1), kind)
        for kind, shape in _IN_CONTEXT
        for match in shape.finditer(text)
        if not is_placeholder(match[1])
    )
    assigned = (Span(start, end, "assigned-secret") for start, end in assigned_secrets(text))
    return [*_private_keys(text), *tokens, *in_context, *assigned]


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
        end = _KEY_END.search(text, start.end(), limit)
        if not (end and _KEY_BODY.match(text, start.end(), end.start())):  # cut short, or a parser's literals
            end = _KEY_LINES.match(text, start.end(), limit)
        yield Span(start.start(), (end or start).end(), "private-key")
    yield from (Span(*match.span(), "private-key") for match in _PUTTY_KEY.finditer(text))
