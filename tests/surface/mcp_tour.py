"""Call every MCP tool in one repository, and note the keys of its replies."""

from surface.shapes import add_shape

from support.repo import ATTESTATION

GUIDE = "# Guide\n\nHow to shop.\n\n## Tax\n\n`tax.rate` is in `app/tax.py`.\n"


class Replies:
    def __init__(self, call):
        self.call, self.surface = call, {}

    async def __call__(self, tool, **arguments):
        """Each view has a shape of its own. A reply that is only text is recorded as null."""
        reply = await self.call(tool, **arguments)
        add_shape(self.surface.setdefault(f"{tool} {arguments.get('view', '')}".strip(), {}), reply)
        return reply


async def gates(call, repo):
    await call("onboard")
    asked = (await call("request_certification", attestation=ATTESTATION, name="helper_1"))["id"]
    repo.ctx("gate", "certify", asked, "--yes")
    await call("wait", id=asked)
    await call("ask", question="Round up?", seconds=0)


async def boards(call, repo):
    ticket = (await call("new_ticket", title="Fix rounding"))["work_item"]
    repo.write("context_compass/artifacts/run.log", "A log.\n")
    await call("link_artifact", ticket=ticket, path="artifacts/run.log")
    await call("note", ticket=ticket, type="PLAN", claim="Round once.")
    await call("set_status", ticket=ticket, status="review", reason="Done.")
    await call("tickets")
    await call("send_mail", to="owner", text="It is done.")
    repo.ctx("mail", "send", "Look at the tax.", "--to", "helper_1")
    await call("read_mail")
    repo.append("app/tax.py", "# Round once.\n")
    comment = repo.json("review", "comment", ticket, "app/tax.py:1", "Why?", "--yes")["id"]
    repo.ctx("review", "send", ticket, "--yes")
    await call("review")
    await call("review", id=comment, text="It is the law.")
    repo.git("checkout", "app/tax.py")


async def docs(call, repo):
    repo.write("docs/guide.md", GUIDE)
    repo.ctx("index", "build", "docs/guide.md")
    await call("slice", doc="docs/guide.md")
    await call("slice", doc="docs/guide.md", section="Tax")
    await call("update_focus", current_focus="The tax.")
    await call("append_decision", decision="Keep `app/tax.py` flat.", rationale="It is simple.")
    await call("sync_docs")
    await call("mark_doc", doc="docs/guide.md")
    repo.commit()
    repo.replace("app/tax.py", "def rate", "def tax_rate")
    for view in ("status", "read", "diff", "watches"):
        await call("docs", view=view)


async def knowledge(call, repo):
    proposed = await call("propose", title="Flat tax", text="The tax is flat.", evidence=["app/tax.py:4-5"])
    claim = repo.json("proposal", "approve", proposed["id"], "--yes")["claims"][0]
    repo.ctx("graph", "extract")
    repo.ctx("pack", "save", "Change the tax")
    await call("pack", task="Change the tax")
    await call("search", query="tax")
    await call("explain", target="app/tax.py")
    await call("project", view="evidence", about=claim)
    await call("project", view="claims", about="2999-01-01")
    for view in ("overview", "map", "timeline", "claims", "graph", "packs", "ledger", "health"):
        await call("project", view=view)


async def reply_surface(call, repo):
    replies = Replies(call)
    for stage in (gates, boards, docs, knowledge):
        await stage(replies, repo)
    return replies.surface
