"""Headless Chromium, driven through its DevTools protocol on a pair of pipes."""

import base64
import json
import os
import select
import subprocess
import tempfile
from pathlib import Path

import harness

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
         "--remote-debugging-pipe"]
CTRL, SHIFT = 2, 8
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27}


class Browser:
    """One tab. `errors` and `requests` hold what the page has reported and asked for."""

    def __init__(self, width=1280, height=900):
        command = [harness.need_command("chromium"), *FLAGS]
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # The protocol's pipes are descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *command,
             f"--user-data-dir={self.profile.name}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self.unread, self.last_id, self.session = b"", 0, {}
        self.errors, self.requests, self.loaded = [], [], False
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.send(f"{domain}.enable")
        self.resize(width, height)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()  # which ends the browser
        self.process.wait(harness.TIMEOUT_S)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], harness.TIMEOUT_S)[0], "no answer"
            more = self.process.stdout.read(1 << 20)
            assert more, "the browser has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        method, details = message.get("method"), message.get("params")
        if method == "Runtime.exceptionThrown" or (method == "Log.entryAdded"
                                                   and details["entry"]["level"] == "error"):
            self.errors.append(details)
        if method == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])
        self.loaded |= method == "Page.loadEventFired"
        return message

    def send(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            pass
        assert "result" in message, message
        return message["result"]

    def evaluate(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, (answer, self.errors)
        return answer["result"].get("value")

    def settle(self):
        """Waits until what has happened so far is painted."""
        self.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")

    def resize(self, width, height):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def emulate(self, scheme):
        self.send("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])

    def load(self, method, **params):
        self.errors, self.requests, self.loaded = [], [], False
        self.send(method, **params)
        while not self.loaded:
            self.receive()
        self.settle()

    def open(self, path, fragment=""):
        """As a new visit, also if the tab shows that page now."""
        self.load("Page.navigate", url="about:blank")
        url = Path(path).resolve().as_uri()
        self.load("Page.navigate", url=f"{url}#{fragment}" if fragment else url)

    def reload(self):
        self.load("Page.reload")

    def back(self):
        self.evaluate("new Promise(r => { onpopstate = () => r(); history.back(); })")
        self.settle()

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                             ".map(element => element.textContent)")

    def point(self, selector, text=None, x=0.5, y=0.5):
        """Scrolls to the first such element, and gives a point at fractions of its size."""
        return self.evaluate(f"""(() => {{
            const text = {json.dumps(text)};
            const element = [...document.querySelectorAll({json.dumps(selector)})]
                .find(each => text === null || each.textContent === text);
            element.scrollIntoView({{block: "nearest"}});
            const box = element.getBoundingClientRect();
            return {{x: box.left + box.width * {x}, y: box.top + box.height * {y}}};
        }})()""")

    def mouse(self, kind, point, **details):
        self.send("Input.dispatchMouseEvent", type=f"mouse{kind}", **point, **details)

    def hover(self, point):
        """The lines of the tooltip there."""
        self.mouse("Moved", point)
        self.settle()
        return self.texts(".tip div")

    def drag(self, start, end, modifiers=0):
        held = {"button": "left", "modifiers": modifiers}
        self.mouse("Moved", start)
        self.mouse("Pressed", start, clickCount=1, **held)
        self.mouse("Moved", end, buttons=1, **held)
        self.mouse("Released", end, clickCount=1, **held)
        self.settle()

    def click(self, *where, **fractions):
        point = self.point(*where, **fractions)
        self.drag(point, point)

    def double_click(self, point):
        for count in 1, 2:
            for kind in "Pressed", "Released":
                self.mouse(kind, point, button="left", clickCount=count)
            self.settle()

    def tap(self, point):
        self.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
        self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.settle()

    def type(self, text):
        self.send("Input.insertText", text=text)
        self.settle()

    def wheel(self, point, distance, modifiers=0):
        self.mouse("Wheel", point, deltaX=0, deltaY=distance, modifiers=modifiers)
        self.settle()

    def press(self, *keys, modifiers=0):
        for key in keys:
            for kind in "keyDown", "keyUp":
                self.send("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers,
                          windowsVirtualKeyCode=KEY_CODES.get(key, 0))
        self.settle()

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))
