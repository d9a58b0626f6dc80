import hashlib
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import settings

pytest_plugins = ["tests.command"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


# These make one run of the workflow. Its other tests make many, and are slow.
QUICK_WORKFLOW_TESTS = {
    "test_the_demo_gives_every_figure_table_and_verdict",
    "test_the_demo_agrees_and_its_report_opens_by_saying_so",
    "test_a_second_run_does_nothing",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("workflow") and item.name not in QUICK_WORKFLOW_TESTS:
            item.add_marker(pytest.mark.slow)
    # The demo takes longest, so it starts first.
    items.sort(key=lambda item: item.name not in QUICK_WORKFLOW_TESTS)


class Handler(BaseHTTPRequestHandler):
    """Serves `files` with ranges. A path in `faults` is cut off halfway, stalls, or errs once."""

    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        server.requests.append((self.path, start))
        if self.path not in server.files:
            return self.send_error(404)
        content, fault = server.files[self.path], server.faults.get(self.path)
        if fault == "stall":
            return time.sleep(3)
        if isinstance(fault, int):
            return self.send_error(server.faults.pop(self.path))
        if start >= len(content):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        return self.wfile.write(content[start : len(content) // 2 if fault == "cut" else None])

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.faults, self.requests = {}, {}, []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def offer(self, path, content, fault=None):
        """Serve a file, and return its entry for `sources`."""
        self.files[path], self.faults[path] = content, fault
        return {"url": self.url + path, "sha256": hashlib.sha256(content).hexdigest()}


@pytest.fixture
def serve():
    servers = []

    def start(tls=None):
        servers.append(Server(tls))
        threading.Thread(target=servers[-1].serve_forever, args=(0.05,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def browse():
    """Open a file in Chromium, and fail if it asks for anything else or raises a dialog."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    surprises = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])

        def open_page(path):
            page = browser.new_page(offline=True)
            local = (path.as_uri(), "data:")
            page.on("request", lambda r: r.url.startswith(local) or surprises.append(r.url))
            page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
            page.on("console", lambda message: surprises.append(message.text))
            page.goto(path.as_uri())
            return page

        yield open_page
        browser.close()
    assert not surprises
