"""One conversation with the scripted model, as the test sees it."""

import itertools
import queue
from collections import Counter
from dataclasses import dataclass

from real_hosts.driver.waiting import until

FULL_CONTEXT = 990_000  # tokens: past every host's threshold for compacting

_numbers = itertools.count(1)


@dataclass
class Reply:
    step: object
    id: str
    tokens: int
    result: str | None = None

    def wait(self):
        """The tool's result, once the host has sent it to the model."""
        until(lambda: self.result is not None, f"the result of {self.step}")
        return self.result


class Lane:
    """The model keeps a host waiting until the test plays a step, so nothing happens behind its back."""

    def __init__(self, cue):
        self.cue = cue
        self.context = []  # all that the host has sent besides tool results: prompts, and what hooks add
        self.request = ""  # the latest, whole: with its tools and instructions
        self.tools = set()  # all that the host has offered
        self.summaries = 0
        self.log = []
        self._script, self._replies, self._seen = queue.SimpleQueue(), {}, Counter()

    def play(self, step, tokens=1):
        """Queue the model's next reply. It claims that the context holds this many `tokens`."""
        reply = Reply(step, f"step_{next(_numbers)}_", tokens)
        self._replies[reply.id] = reply
        self._script.put(reply)
        return reply

    def do(self, step, tokens=1):
        """Call a tool, and return its result."""
        return self.play(step, tokens).wait()

    def hears(self, text):
        """Wait for a piece of context that holds the text, and return it."""
        return until(
            lambda: next((piece for piece in self.context if text in piece), None),
            f"the model to hear {text!r}",
        )

    def listen(self, texts):
        """Take in what is new in a request. Each one repeats the whole conversation."""
        before, self._seen = self._seen, Counter(texts)
        new = list(self._seen - before)
        self.log += [f"{'result' if call_id else 'context'}: {text}" for call_id, text in new]
        self.context += [text for call_id, text in new if not call_id]
        for call_id, text in new:
            for reply in list(self._replies.values()):
                if call_id and reply.id in call_id and reply.result is None:  # a host may decorate the id
                    reply.result = text

    def next_reply(self, is_wanted):
        """None if the host gives up first."""
        while is_wanted():
            try:
                reply = self._script.get(timeout=0.1)
            except queue.Empty:
                continue
            self.log.append(f"reply: {reply.step}")
            return reply
        return None
