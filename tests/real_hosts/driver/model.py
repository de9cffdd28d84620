"""The scripted model: one server for every host, told apart by the first part of the URL's path.

Each module in `wire` has the same five functions:

    purpose(path, request)               "turn", "summary" (a compaction), "count" or "aside" (a title, say)
    texts(request)                       (id of the call that it answers or None, text) for all the host said
    tools(request)                       the names of the tools on offer
    summary(text)                        the step that gives a compaction's summary
    encode(path, step, call_id, tokens)  the response's content type and body
"""

import json
import select
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from real_hosts.driver.lane import Lane
from real_hosts.driver.steps import Say
from real_hosts.driver.wire import claude, codex, copilot, gemini

WIRES = {"claude": claude, "codex": codex, "gemini": gemini, "copilot": copilot}


class Model(ThreadingHTTPServer):
    def __init__(self, listener):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.lanes = [Lane("")]

    def lane(self, cue=""):
        """The lane of the conversation whose prompt holds the cue. The one with no cue gets all others."""
        if cue not in (lane.cue for lane in self.lanes):
            self.lanes.append(Lane(cue))
        return next(lane for lane in self.lanes if lane.cue == cue)

    def _lane_of(self, texts):
        """The earliest cue wins, since a later message may quote another lane's."""
        said = "\n".join(text for call_id, text in texts if not call_id)
        cued = [lane for lane in self.lanes if lane.cue and lane.cue in said]
        return min(cued, key=lambda lane: (said.index(lane.cue), -len(lane.cue)), default=self.lanes[0])

    def answer(self, path, request, is_wanted):
        wire = WIRES[path.split("/")[1]]
        purpose = wire.purpose(path, request)
        if purpose == "count":
            return "application/json", '{"input_tokens": 1, "totalTokens": 1}'
        if purpose == "aside":
            return wire.encode(path, Say("Scripted."), "aside", 1)
        texts = list(wire.texts(request))
        lane = self._lane_of(texts)
        if purpose == "summary":  # it repeats the cue, which may otherwise be lost
            lane.summaries += 1
            lane.log.append("asked for a summary")
            return wire.encode(path, wire.summary(f"Summary {lane.summaries}: {lane.cue}"), "summary", 1)
        lane.request = json.dumps(request)
        lane.tools |= wire.tools(request)
        lane.listen(texts)
        reply = lane.next_reply(is_wanted)
        return reply and wire.encode(path, reply.step, reply.id, reply.tokens)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if response := self.server.answer(self.path, request, self._is_connected):
            content_type, body = response
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", content_type)
                self.end_headers()
                self.wfile.write(body.encode())

    def _is_connected(self):
        """The request has been read, so anything more to read is the host hanging up."""
        return not select.select([self.connection], [], [], 0)[0]

    def log_message(self, *_):
        pass
