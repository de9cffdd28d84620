"""Read, write and compare surfaces. A surface is {owner: {member: set of facts}}.

An owner is a command, a tool or a Python name. Its members are arguments, keys or attributes.
"""

RECORD_COMMAND = ".venv/bin/pytest tests/surface --record-surface"
REQUIRED, OPTIONAL, ANY_TEXT = "required", "optional", "any text"


def need(is_required):
    return REQUIRED if is_required else OPTIONAL


def parse(text):
    surface = {}
    for line in filter(None, text.splitlines()):
        if line.startswith(" "):
            member, _, facts = line.strip().partition(": ")
            surface[next(reversed(surface))][member] = set(facts.split("; "))
        else:
            surface[line] = {}
    return surface


def render(surface):
    def block(owner):
        members = sorted(surface[owner].items())
        return f"{owner}\n" + "".join(f"  {name}: {'; '.join(sorted(facts))}\n" for name, facts in members)

    return "\n".join(map(block, sorted(surface)))


def _holds(fact, facts):
    """An argument may become optional, and a list of choices may give way to any text."""
    wider = OPTIONAL if fact == REQUIRED else ANY_TEXT if fact.startswith("choice ") else fact
    return fact in facts or wider in facts


def breaks(recorded, current, is_output=False):
    """What would break a user of `recorded`. In output, so does a further type for a known key."""
    found = []
    for owner, members in recorded.items():
        if owner not in current:
            found.append(f"{owner} is gone")
            continue
        for member, facts in members.items():
            now = current[owner].get(member)
            if now is None:
                found.append(f"{owner}: {member} is gone")
            elif not all(_holds(fact, now) for fact in facts) or (is_output and now != facts):
                found.append(f"{owner}: {member} was {sorted(facts)}, and is {sorted(now)}")
        found += (
            f"{owner}: {member} is new and required"
            for member, facts in current[owner].items()
            if member not in members and REQUIRED in facts
        )
    return found


def additions(recorded, current):
    found = [owner for owner in current if owner not in recorded]
    for owner in (owner for owner in current if owner in recorded):
        for member, facts in current[owner].items():
            if new := facts - recorded[owner].get(member, set()):
                found.append(f"{owner}: {member}: {'; '.join(sorted(new))}")
    return found


def merged(recorded, current):
    surface = {}
    for owner, members in (*recorded.items(), *current.items()):
        known = surface.setdefault(owner, {})
        for member, facts in members.items():
            known[member] = known.get(member, set()) | facts
    return surface


def check(path, current, recording=False, is_output=False):
    """Recording comes after the comparison, so it cannot excuse a break."""
    recorded = parse(path.read_text())
    broken, new = breaks(recorded, current, is_output), additions(recorded, current)
    assert not broken, "\n".join((f"This breaks what {path.name} promises:", *broken))
    if recording:
        path.write_text(render(merged(recorded, current)))
    else:
        assert not new, "\n".join((f"Not in {path.name} yet. Run `{RECORD_COMMAND}`:", *new))
