"""The real Pi, driven over RPC, with a scripted model behind it."""

import json

from tests.hosts.peers import Peer
from tests.support.servers import Reply

ARGUMENTS = ["--offline", "--no-session", "--provider", "mock", "--model", "main"]
ANSWER = "It keeps a ledger."


class ScriptedModel:
    """Makes the tool calls in `calls` once, and says "Finished". A request with no tools is a lent one."""

    def __init__(self, server):
        self.url = f"{server.url}/v1"
        self.calls, self.turns, self.questions = [], [], []
        self.on_question = lambda request: self._events({"content": ANSWER}, "stop")
        server.routes["/v1/chat/completions"] = self._reply

    def _reply(self, request):
        if not request.json.get("tools"):
            self.questions.append(request.json)
            return self.on_question(request)
        self.turns.append(request.json)
        calls, self.calls = self.calls, []
        if not calls:
            return self._events({"content": "Finished"}, "stop")
        functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in calls]
        made = [
            {"index": index, "id": f"call_{len(self.turns)}_{index}", "type": "function", "function": function}
            for index, function in enumerate(functions)
        ]
        return self._events({"tool_calls": made}, "tool_calls")

    def _events(self, delta, reason):
        usage = {"prompt_tokens": 100, "completion_tokens": 7}
        chunks = [
            {"choices": [{"delta": delta}]},
            {"choices": [{"delta": {}, "finish_reason": reason}], "usage": usage},
        ]
        events = [*map(json.dumps, chunks), "[DONE]"]
        return Reply("".join(f"data: {event}\n\n" for event in events), type="text/event-stream")

    def offered(self):
        """The parameters of each tool in the last turn."""
        return {
            tool["function"]["name"]: tool["function"]["parameters"]["properties"] for tool in self.turns[-1]["tools"]
        }


class Pi(Peer):
    def __init__(self, argv, model):
        super().__init__([*argv, *ARGUMENTS, "--mode", "rpc"])
        self.model = model

    def begin(self, *calls):
        self.model.calls = list(calls)
        self.send(type="prompt", message="Go")

    def finish(self):
        """The results of the calls, in their order, each with its `text`."""
        start = len(self.seen)
        self.receive(type="agent_settled")
        ends = [event for event in self.seen[start:] if event["type"] == "tool_execution_end"]
        ends.sort(key=lambda event: int(event["toolCallId"].rpartition("_")[2]))
        return [
            end["result"] | {"isError": end["isError"], "text": end["result"]["content"][0]["text"]} for end in ends
        ]

    def run(self, *calls):
        self.begin(*calls)
        return self.finish()

    def configure(self, *answers):
        """Run /websearch, giving each dialog the option that starts with the next answer, or else typing it."""
        self.send(type="prompt", message="/websearch", id="menu")
        for answer in [*answers, "Done"]:
            while (dialog := self.receive(type="extension_ui_request"))["method"] == "notify":
                continue
            value = next(option for option in dialog.get("options", [answer]) if option.startswith(answer))
            self.send(type="extension_ui_response", id=dialog["id"], value=value)
        self.receive(type="response", id="menu")

    def notices(self):
        return [event["message"] for event in self.seen if event.get("method") == "notify"]
