"""The detail of a policy."""

from ctx_tui.state.details.blocks import Checks, Detail, Text
from ctx_tui.state.policy.store import Policy
from ctx_tui.state.repo.gate_mode import GateMode
from ctx_tui.state.snapshot.model import Snapshot


def policy_detail(snapshot: Snapshot, policy: Policy) -> Detail:
    if not policy.typed:
        check: tuple[bool | None, str] = (
            None,
            "advice: agents are told it at onboarding and after a compaction",
        )
    elif snapshot.config.hosts and snapshot.config.gate_mode is not GateMode.OFF:
        check = True, "enforced by the hook, for certified agents too"
    else:
        check = False, "not enforced until hooks are on: run `ctx-tui agent enable HOST`"
    return Detail(policy.kind, (Text("\n".join(policy.directives), "accent"), Checks((check,))))
