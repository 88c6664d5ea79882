"""A mock of an OpenAI-compatible server, on loopback."""

import base64
import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


def format_html_table(rows):
    cells = ("".join(f"<td>{text}</td>" for text in row) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def make_completion(text, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return 200, json.dumps({"choices": [choice]})


def get_request_image(body):
    url = body["messages"][0]["content"][0]["image_url"]["url"]
    return Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/png;base64,"))))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = [{"id": name} for name in self.server.models or ()]
        self.respond(200 if self.server.models else 404, json.dumps({"data": models}))

    def do_POST(self):
        server = self.server
        server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.last_request = self.path, self.headers["Authorization"]
        self.respond(*((server.failures.pop(0), "") if server.failures else server.response))

    def respond(self, status, body):
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@contextmanager
def run_chat_server(text="", models=None):
    """Serve the statuses in `server.failures`, then `server.response`. Records `server.bodies`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.failures, server.response = [], [], make_completion(text)
        server.models, server.url = models, f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
