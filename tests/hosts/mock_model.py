"""A model on loopback that speaks each host's API, follows a script, and keeps every request."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    tool: str
    arguments: dict | str
    namespace: str | None = None


def anthropic_events(reply, id_):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": id_, "name": reply.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": id_,
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(reply, id_):
    if isinstance(reply, Call) and isinstance(reply.arguments, str):
        item = {"type": "custom_tool_call", "call_id": id_, "name": reply.tool, "input": reply.arguments}
    elif isinstance(reply, Call):
        item = {"type": "function_call", "call_id": id_, "name": reply.tool, "namespace": reply.namespace}
        item["arguments"] = json.dumps(reply.arguments)
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id_}},
    ]


def chat_events(reply, id_):
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": id_, "type": "function", "function": function}]}
        finish = "tool_calls"
    else:
        delta, finish = {"content": reply}, "stop"
    return [{"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}]}]


def gemini_events(reply, id_):
    if isinstance(reply, Call):
        part = {"functionCall": {"id": id_, "name": reply.tool, "args": reply.arguments}}
    else:
        part = {"text": reply}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {
    "/v1/messages": anthropic_events,
    "/v1/responses": responses_events,
    "/v1/chat/completions": chat_events,
    "/v1beta/models/mock:streamGenerateContent": gemini_events,
}


def text_of(value):
    """Every string in a request, unescaped."""
    if isinstance(value, dict | list):
        return "\n".join(map(text_of, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


class MockModel(ThreadingHTTPServer):
    """A step of `script` is a reply, or a function from the request's text to one. After them comes "ok"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = [], []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def answer(self, request):
        self.requests.append(text_of(request))
        step = self.script.pop(0) if self.script else "ok"
        return step(self.requests[-1]) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        api = APIS.get(self.path.partition("?")[0])
        if not api:
            self.send_error(404)
            return
        events = api(self.server.answer(json.loads(body)), f"id{len(self.server.requests)}")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if api is chat_events:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass
