import json

from support.knowledge import KEY_LINE, PRIVATE_KEY, TOKEN, claim
from support.mcp_client import connected


async def test_agents_explore_and_slice_and_no_reply_holds_a_secret(project):
    project.write("docs/big.md", f"# Big\n## Keys\n{PRIVATE_KEY}\n## Tax\nUse {TOKEN} for tax.\n")
    project.write("docs/private.md", "# plumless\n")
    project.write(".ctxignore", "private.md\n")
    project.write(".env", "A=plumless\n")
    project.ctx("index", "build", "docs/big.md")
    project.ticket()
    cited = ("--evidence=.env:1", "--evidence=docs/big.md:4")
    project.ctx("ticket", "note", "fix_rounding", "--type=FACT", f"--claim=Tax takes {TOKEN}", *cited)
    key = claim(project)
    project.ctx("agent", "access", "read", "--yes")
    async with connected(project) as (client, call):
        assert (await call("slice", doc="docs/big.md", section="tax"))["start"] == 7
        assert (await call("explain", target="tax.rate"))["decisions"][0]["source"] == key
        assert (await call("project", view="evidence", about=key))["evidence"][0]["state"] == "unchanged"
        calls = [
            ("project", {"view": view})
            for view in ("", "map", "timeline", "claims", "graph", "packs", "ledger", "health")
        ]
        calls += [
            ("pack", {"task": "tax rate"}),
            ("search", {"query": "tax"}),
            ("tickets", {"ticket": "fix_rounding"}),
        ]
        calls += [("docs", {"view": "read", "doc": f"docs/{name}.md"}) for name in ("big", "private")]
        replies = [
            await client.call_tool(*each)
            for each in (*calls, ("slice", {"doc": "docs/big.md", "section": "keys"}))
        ]
        said = json.dumps([reply.model_dump(mode="json") for reply in replies])
        assert not any(reply.is_error for reply in replies) and "return 20" in said
        assert [leak for leak in (TOKEN, KEY_LINE, "plumless") if leak in said] == []
        project.append("docs/big.md", "More.\n")
        assert "stale" in await call("slice", error=True, doc="docs/big.md", section="tax")
