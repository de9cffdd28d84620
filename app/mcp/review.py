"""The MCP tool with which an agent reads its review and answers the comments."""

from mcp.server.mcpserver import MCPServer

from ctx_tui.app.mcp.session import Json, Session
from ctx_tui.state.actions import review as actions
from ctx_tui.state.details.plain import plain_lines
from ctx_tui.state.details.review import extent, proof_blocks, warnings
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.snapshot.review import with_disturbed


def add_tools(server: MCPServer, session: Session) -> None:
    @server.tool()
    def review(id: str = "", text: str = "") -> Json:
        """With an id and text, answer that review comment. With neither, get the open comments, the check
        runs and the flags that the human sees on your change."""
        if id or text:
            return session.write(
                "review", lambda c: actions.reply(c, actions.find_comment(c, id), text), id=id, text=text
            )
        with session.call("review") as context:
            own = actions.find_review(context, context.caller.agent if context.caller else "")
            own, privacy = (
                actions.as_agents_see_it(with_disturbed(context.reader, own)),
                Privacy(context.tree()),
            )
            comments = (each for each in own.comments if not each.comment.resolved)
            return {
                "change": extent(own),
                "checks": list(plain_lines(proof_blocks(own, context.now))),
                "flags": list(plain_lines(warnings(own, 30, privacy))),
                "comments": [actions.comment_text(each, privacy) for each in comments],
            }
