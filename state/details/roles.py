"""The detail of a role."""

from ctx_tui.state.boards.roles import Role, RoleRegistry, tokens_in
from ctx_tui.state.details.blocks import Block, Checks, Detail, Heading, Text, fields


def role_detail(registry: RoleRegistry, role: Role) -> Detail:
    chain = registry.chain(role.name)
    blocks: list[Block] = [Text(" → ".join(link.name for link in chain), "accent")]
    costs = [(link.name, f"{link.cost:,} tokens") for link in chain]
    blocks.append(fields(*costs, ("in all", f"{sum(link.cost for link in chain):,} tokens (characters / 4)")))
    blocks.append(
        Checks(tuple((False, p.message) for p in registry.problems if f"ole {role.name}" in p.message))
    )
    readings = (
        (r.state, f"{r.path} ({'absent' if r.text is None else tokens_in(r.text)})") for r in role.readings
    )
    return Detail(role.name, (*blocks, fields(*readings), Heading(role.path), Text(role.text.strip())))
