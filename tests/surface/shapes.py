"""The keys that commands print, as paths with their JSON types."""

import json

TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
KEYED_BY_DATA = (
    *(".languages", ".uses", ".used_by", ".policies"),
    *("$.files", "$.rewritten", "$.path_only", "$.secrets", "$.sources"),
)
"""Objects whose keys come from the repository. Each key is recorded as `*`."""


def add_shape(members, value, path="$"):
    members.setdefault(path, set()).add(TYPES.get(type(value), "null"))
    if isinstance(value, list):
        for item in value:
            add_shape(members, item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            add_shape(members, item, f"{path}.{'*' if path.endswith(KEYED_BY_DATA) else key}")


class Recorder:
    def __init__(self, repo):
        self.repo, self.surface = repo, {}

    def __call__(self, command, *arguments, **options):
        """Run it with `--json`. Flags that change the shape go in `command`, and are recorded apart."""
        return self.note(command, self.repo.json(*command.split(), *arguments, **options))

    def lines(self, command, **options):
        for line in self.repo.ctx(*command.split(), "--json", **options).out.splitlines():
            self.note(command, json.loads(line))

    def note(self, command, value):
        add_shape(self.surface.setdefault(command, {}), value)
        return value
