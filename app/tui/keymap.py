"""Every key, by id. Bindings, the footer, help and each message that names a key ask this map."""

import re

from ctx_tui.state.repo import user
from ctx_tui.state.repo.errors import Refusal

DEFAULT_KEYS = {
    "view.inbox": "1",
    "view.attention": "2",
    "view.artifacts": "3",
    "view.mailbox": "4",
    "view.gates": "5",
    "view.docs": "6",
    "view.proposals": "7",
    "view.tickets": "8",
    "view.problems": "9",
    "view.policies": "0",
    "view.claims": "C",
    "view.search": "F",
    "view.overview": "O",
    "view.map": "M",
    "view.timeline": "T",
    "view.pack": "b",
    "view.health": "H",
    "view.ledger": "L",
    "view.roles": "",
    "view.sources": "",
    "view.believed": "",
    "view.next": "l right tab",
    "view.previous": "h left shift+tab",
    "view.filter": "/",
    "cursor.down": "j down",
    "cursor.up": "k up",
    "cursor.top": "g home",
    "cursor.bottom": "G end",
    "cursor.page-down": "pagedown",
    "cursor.page-up": "pageup",
    "detail.down": "J",
    "detail.up": "K",
    "item.open": "enter",
    "item.outline": "z",
    "item.select": "space",
    "item.edit": "e",
    "item.copy": "y",
    "app.back": "escape",
    "app.reload": "R",
    "app.theme": "",
    "app.help": "?",
    "app.palette": "ctrl+p",
    "app.quit": "q ctrl+c ctrl+q",
    "review.show": "D",
    "hunk.next": "]",
    "hunk.previous": "[",
    "file.next": "} J tab",
    "file.previous": "{ K shift+tab",
    "comment.next": "m",
    "comment.previous": "M",
    "match.next": "n",
    "match.previous": "N",
    "review.search": "/",
    "review.unfold": "enter",
    "review.whole-file": "z",
    "review.range": "v V",
    "review.split": "w",
    "review.since": "s",
    "review.files": "f",
    "review.summary": "i",
    "review.other": "b",
    "review.mark": "space",
    "review.comment": "c",
    "review.comment-file": "C",
    "review.reply": "r",
    "review.resolve": "x",
    "review.propose": "p",
    "review.send": "S",
    "review.check": "t",
    "land": "a",
    "field.editor": "ctrl+g",
    "field.newline": "ctrl+j shift+enter alt+enter",
    "gate.certify": "c",
    "gate.reject": "x",
    "gate.revoke": "x",
    "gate.allow": "a",
    "gate.deny": "x",
    "gate.answer": "r",
    "gate.allow-always": "A",
    "gate.hand-back": "t",
    "agent.reply": "r",
    "agent.dismiss": "x",
    "agent.start": "N",
    "agent.jump": "W",
    "ticket.accept": "a",
    "ticket.return": "x",
    "ticket.answer": "r",
    "ticket.reopen": "o",
    "ticket.assign": "A",
    "ticket.priority": "p",
    "ticket.park": "P",
    "ticket.new": "n",
    "proposal.approve": "a",
    "proposal.reject": "x",
    "proposal.edit": "E",
    "proposal.defer": "P",
    "claim.reaffirm": "a",
    "claim.edit": "E",
    "claim.withdraw": "x",
    "graph.vouch": "v",
    "graph.describe": "E",
    "graph.forget": "x",
    "graph.ticket": "t",
    "graph.extract": "",
    "graph.document": "",
    "pack.send": "m",
    "pack.save": "B",
    "pack.override": "",
    "docs.sync": "s",
    "docs.sync-all": "S",
    "docs.mark": "v",
    "docs.rewrite": "w",
    "docs.rewrite-all": "U",
    "docs.ticket": "t",
    "docs.dismiss": "x",
    "mail.reply": "r",
    "mail.dismiss": "x",
    "mail.send": "m",
    "artifact.disposition": "d",
    "policy.remove": "x",
    "policy.apply": ":",
    "worktree.remove": "X",
    "board.repair": "f",
    "board.commit": "U",
    "board.migrate": "",
    "init": "i",
    "agent.enable": "I",
    "undo": "u",
    "upgrade": "",
    "export": "",
    "backup.create": "",
}
NEED_A_TERMINAL = ("item.edit", "field.editor")

_NAMED = "enter|escape|space|tab|backspace|delete|insert|home|end|pageup|pagedown|up|down|left|right|f\\d\\d?"
_KEY = re.compile(rf"\S|(?:shift\+)?(?:{_NAMED})|(?:(?:ctrl|alt|super)\+)+(?:shift\+)?(?:[a-z0-9]|{_NAMED})")
_SENT_AS_ANOTHER = {"ctrl+h": "backspace", "ctrl+i": "tab", "ctrl+m": "enter"}


class KeyMap:
    def __init__(self) -> None:
        self.remapped: dict[str, tuple[str, ...]] = {}
        self.faults: list[str] = []
        """What is wrong in the user's `[keys]`. Such an entry keeps its default."""
        self.withheld: tuple[str, ...] = ()
        """Ids that cannot work where the app is shown, and so are not offered."""

    def load(self) -> None:
        """Take the `[keys]` table of the user's settings."""
        self.remapped, self.faults = {}, []
        try:
            table = user.settings().get("keys", {})
        except Refusal as error:
            self.faults.append(str(error))
            return
        if isinstance(table, dict):
            self._take(table, "")
        else:
            self.faults.append('keys must be a table: write [keys], then "gate.certify" = "ctrl+y".')

    def _take(self, table: dict[str, object], prefix: str) -> None:
        for name, value in table.items():
            if isinstance(value, dict):  # TOML reads an id without quotes as nested tables
                self._take(value, f"{prefix}{name}.")
            elif fault := _fault_in(prefix + name, value):
                self.faults.append(fault)
            else:
                self.remapped[prefix + name] = _listed(value)

    def of(self, id: str) -> tuple[str, ...]:
        return () if id in self.withheld else self.remapped.get(id, tuple(DEFAULT_KEYS[id].split()))

    def first(self, id: str) -> str:
        """As it is shown. Empty if the id has no key."""
        return next(iter(self.of(id)), "").replace("escape", "esc")

    def name(self, id: str) -> str:
        """For a sentence. What has no key is reached through the palette."""
        return self.first(id) or self.first("app.palette")

    def spell(self, template: str) -> str:
        """Our own text, with each `{id}` replaced by its key."""
        return re.sub(r"\{([a-z.-]+)\}", lambda match: self.name(match[1]), template)


def _listed(value: object) -> tuple[str, ...]:
    words = (word for entry in (value if isinstance(value, list) else [value]) for word in str(entry).split())
    lowered = (word if len(word) == 1 else word.lower() for word in words)
    return tuple("escape" if word == "esc" else word for word in lowered)


def _fault_in(id: str, value: object) -> str:
    if id not in DEFAULT_KEYS:
        from difflib import get_close_matches

        nearest = "".join(f' Did you mean "{near}"?' for near in get_close_matches(id, DEFAULT_KEYS, 1))
        return f'[keys] has an unknown id, "{id}".{nearest}'
    if not isinstance(value, (str, list)):
        return f'[keys] "{id}" must be a key in quotes, or a list of them.'
    for key in _listed(value):
        if key in _SENT_AS_ANOTHER:
            return f'[keys] "{id}": terminals send {key} as {_SENT_AS_ANOTHER[key]}. Choose another key.'
        if not _KEY.fullmatch(key):
            return f'[keys] "{id}": "{key}" is not a key. Write one such as "Y", "ctrl+y" or "f2".'
    return ""


keys = KeyMap()
