"""The official client, over stdio, against the real server."""

import asyncio
import json

from ctx_tui.app.mcp.session import MAX_WAIT_SECONDS
from ctx_tui.state.access import ALWAYS_TOOLS
from support.agent import Agent, denial
from support.mcp_client import connected
from support.repo import ATTESTATION
from support.screen import running


async def test_onboard_request_wait_note_and_propose_against_the_running_app(project):
    project.ticket()
    async with running(project.root) as app, connected(project) as (_, call):
        assert "fix_rounding" in (await call("onboard", name="helper_1"))["result"]
        key = (await call("request_certification", attestation=ATTESTATION))["id"]
        assert (await call("wait", id=key, seconds=0.1))["state"] == "pending" and MAX_WAIT_SECONDS < 45
        waiting = asyncio.create_task(call("wait", id=key))
        await app.sees("c certify")
        await app.confirm("c")
        assert "CERTIFY: APPROVED" in (await waiting)["message"]
        await call("note", ticket="fix_rounding", type="FACT", claim="It is 20.", evidence=["app/tax.py:4-5"])
        await call("propose", title="Tax is flat", text="It is 20.", evidence=["tax.rate"])
        await app.sees("approve Tax is flat")
        asking = asyncio.create_task(call("ask", question="Round up?"))
        await app.sees("helper_1: Round up?")
        await app.confirm("g", "r", *"Yes")
        assert (await asking)["message"] == "Yes"
    assert project.status()["tickets"][0]["notes"][0]["author"] == "helper_1"


async def test_the_rest_of_the_tools_and_the_access_ceiling(project):
    project.write("README.md", "`tax.rate` is 20.\n")
    project.write("context_compass/artifacts/a.log", "")
    async with connected(project) as (client, call):
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert names >= ALWAYS_TOOLS and not any(
            word in name for name in names for word in ("certify", "approve", "policy")
        )
        await call("new_ticket", title="Round")
        await call("set_status", ticket="round", status="in_progress", reason="Starting.")
        await call("link_artifact", ticket="round", path="artifacts/a.log")
        assert "artifacts/a.log" in (await call("tickets", ticket="round"))["result"]
        await call("send_mail", to="bob", text="Hello")
        assert (await call("read_mail", name="bob"))["messages"][0]["claim"] == "Hello"
        await call("update_focus", current_focus="Rounding.\n## Landmines\nnot a heading")
        await call("update_focus", current_focus="Rounding again.", landmines="Floats.")
        await call("append_decision", decision="Use cents.\n```", rationale="Exact.")
        await call("mark_doc", doc="README.md")
        await call("sync_docs")
        docs = {doc["doc"]: doc for doc in (await call("docs", view="read"))["docs"]}
        assert docs["read-next"]["contents"].endswith(
            "## Current focus\n\nRounding again.\n\n## Landmines\n\nFloats.\n"
        )
        assert (
            "Decision: Use cents. ```\n" in docs["decisions"]["contents"]
            and "by agent" in docs["README.md"]["reason"]
        )
        assert "needs evidence" in await call("note", error=True, ticket="round", type="FACT", claim="x")
        project.ctx("agent", "access", "read", "--yes")
        assert "read access only" in await call("send_mail", error=True, to="bob", text="Again")


async def test_the_hook_ties_a_call_to_its_session_and_worktree(project):
    project.ctx("agent", "enable", "gemini", "--yes")
    project.commit()
    agent = Agent(project.worktree("side"), "gemini")
    async with connected(project) as (_, call):

        async def announced(tool, **arguments):
            refusal = denial(agent.send("tool", tool_name=f"mcp_ctx_{tool}", tool_input=arguments))
            return refusal or await call(tool, **arguments)

        assert "not certified" in await announced("new_ticket", title="Early")
        project.ctx(
            "gate",
            "certify",
            (await announced("request_certification", attestation=ATTESTATION))["id"],
            "--yes",
        )
        await announced("new_ticket", title="Far")
    (row,) = project.status()["attention"]
    assert (row["work_item"], row["agent_name"]) == ("far", "helper_1")
    assert "Worktree: side" in project.read(f"context_compass/{row['ticket']}")


async def test_a_host_gets_text_as_text_in_pages_and_no_empty_choice(project):
    guide = "# Guide\n\n" + "".join(f'Line {n} says "more".\n\n' for n in range(3000))
    project.write("docs/guide.md", guide)
    async with connected(project, "claude-code") as (client, call):

        async def texts(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error and result.structured_content is None
            return [part.text for part in result.content]

        schemas = [
            each
            for tool in (await client.list_tools()).tools
            for each in tool.input_schema["properties"].values()
        ]
        choices = [choice for schema in schemas for choice in schema.get("enum", ())]
        assert "read" in choices and "" not in choices and await texts("docs", view="")
        assert "\nAGENT_NAME" in (await texts("onboard"))[0]

        pages = [await texts("docs", view="read", doc="docs/guide.md", page=page) for page in (1, 2, 3, 4)]
        assert "".join(text.partition("\n")[2] for _, text in pages) == guide
        assert max(len("".join(page)) for page in pages) < 22_000
        assert ["more" in json.loads(about) for about, _ in pages] == [True, True, True, False]
        assert "from 1 to 1" in await call("tickets", error=True, page=2)
