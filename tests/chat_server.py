"""A loopback stand-in for an OpenAI-compatible chat API."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any, NamedTuple


class Response(NamedTuple):
    """A string body goes as it is, anything else as JSON."""

    body: Any
    status: int = 200
    headers: dict | None = None


HANG_UP = object()


def completion(content, finish_reason="stop", usage=None, **message):
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    about = {"id": "chatcmpl-0", "object": "chat.completion", "created": 0, "model": "m"}
    return Response({**about, "choices": [choice], "usage": usage})


def error(status, message="something went wrong", *, retry_after=0, **fields):
    headers = {"Retry-After": str(retry_after)}
    return Response({"error": {"message": message, **fields}}, status, headers)


def prompt_of(body):
    return body["messages"][-1]["content"]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.authorizations.append(self.headers["Authorization"])
        self.server.headers.append(self.headers)
        self.server.paths.append(self.path)
        response = self.server.respond(body)
        if response is HANG_UP:
            self.close_connection = True
            return
        if isinstance(response, str):
            # Stay clear of counts that look like a window, which cost an extra request.
            read = (len(prompt_of(body)) // 3 + 1) // 8 * 8 + 4
            usage = {"prompt_tokens": read, "completion_tokens": 1, "total_tokens": read + 1}
            response = completion(response, usage=usage)
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        payload = text.encode()
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", **(response.headers or {})}
        for name, value in {**headers, "Content-Length": str(len(payload))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """`respond(body)` gives the reply's text, a `Response` or `HANG_UP`."""

    request_queue_size = 256

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), Handler)
        self.respond = respond
        self.requests, self.authorizations, self.headers, self.paths = [], [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
