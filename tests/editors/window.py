"""One window of VS Code in a browser, as its user works it."""

import json
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

from tests.editors import programs
from tests.support.checkers import write

_LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

expect.set_options(timeout=60_000)


@contextmanager
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=programs.on_path("chromium"), args=[_LOOPBACK_ONLY, "--disable-gpu"]
        )


class Window:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder
        self.text = page.locator(".editor-group-container")
        self.squiggles = page.locator(".squiggly-error")
        self.hover = page.locator(".monaco-hover:visible")
        self.messages = page.locator(".notifications-toasts")

    def configure(self, settings):
        write(self.folder, {".vscode/settings.json": json.dumps(settings)})

    def open(self, server, name, *, trusted=True):
        self.page.request.post(f"{server.url}/login", form={"password": server.password})
        self.page.goto(f"{server.url}/?{urlencode({'folder': self.folder})}")
        answer = "Yes, I trust" if trusted else "No, I don't trust"
        self.page.get_by_role("button", name=answer).click()
        self.page.get_by_role("treeitem", name=name).dblclick()
        expect(self.text).to_contain_text("import jax")

    def run(self, label):
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{label}")
        self.page.locator(".quick-input-list .monaco-list-row", has_text=label).first.click()

    def go_to(self, line, column):
        self.page.keyboard.press("Control+g")
        self.page.locator(".quick-input-box input").fill(f":{line}:{column}")
        expect(self.page.locator(".quick-input-list")).to_contain_text(f"line {line}")
        self.page.keyboard.press("Enter")

    def hover_at(self, line, column):
        self.go_to(line, column)
        self.page.keyboard.press("Control+k")
        self.page.keyboard.press("Control+i")
        return self.hover
