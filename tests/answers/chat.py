"""What a stand-in model says, and what it was asked."""

CHAT = "/v1/chat/completions"


def says(content, finish_reason="stop", **message):
    return {"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]}


def payloads(server):
    return [request.json for request in server.requests if request.path == CHAT]


def prompts(server):
    return [payload["messages"][1]["content"] for payload in payloads(server)]
