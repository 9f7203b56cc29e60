"""A real JupyterLab on loopback, with a notebook open in a browser and a second connection to its kernel."""

import ast
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np

from tests.web.browsing import PATIENCE, SPY, TWO_FRAMES

OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
WIRETAP = """
window.sent = [];
const {send} = WebSocket.prototype;
WebSocket.prototype.send = function (message) {
  if (typeof message !== "string") sent.push(new TextDecoder().decode(message));
  send.call(this, message);
};
"""
# Adds `skew` milliseconds to the two clocks that time the widget's events.
SKEWED_CLOCK = """
window.skew = 0;
const now = performance.now.bind(performance);
performance.now = () => now() + skew;
const stamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp").get;
Object.defineProperty(Event.prototype, "timeStamp", {get() { return stamp.call(this) + skew; }});
"""
# Firefox is driven in whole pixels, so the editor must start on one.
ALIGN = """(editor) => {
  const {x, y} = editor.getBoundingClientRect();
  editor.style.margin = `${Math.ceil(y) - y}px 0 0 ${Math.ceil(x) - x}px`;
}"""


def eventually(condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return result


@contextmanager
def jupyterlab(folder):
    """Yields the server's runtime information, such as its `url` and `token`."""
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {**os.environ, **dict.fromkeys(places, str(folder / ".jupyter")), "PATH": ""}  # no Node.js
    settings = folder / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    command = [sys.executable, "-m", "jupyterlab", *OPTIONS]
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        try:
            facts = folder / f".jupyter/jpserver-{server.pid}.json"
            eventually(
                lambda: (
                    server.poll() is not None or (facts.exists() and facts.read_text("utf-8").endswith("}"))
                )
            )
            yield json.loads(facts.read_text("utf-8"))
        finally:
            server.terminate()


class Notebook:
    def __init__(self, page, server, folder):
        import nbformat
        from jupyter_client import BlockingKernelClient

        self.page, self.path = page, folder / "test.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(
            nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=kernel), self.path
        )
        page.set_default_timeout(PATIENCE)
        page.add_init_script(SPY)
        page.add_init_script(WIRETAP)
        page.add_init_script(SKEWED_CLOCK)
        page.goto(f"{server['url']}lab/tree/test.ipynb?token={server['token']}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        (connection,) = folder.glob(".jupyter/kernel-*.json")
        self.client = BlockingKernelClient(connection_file=str(connection))
        self.client.load_connection_file()
        self.client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        self.editor = page.locator(".morphpose-widget").first

    def command(self, name):
        self.page.evaluate("(name) => jupyterapp.commands.execute(name).then(() => {})", name)

    def run(self, code):
        cell = "jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel"
        self.page.evaluate(f"(code) => {cell}.setSource(code)", code)
        self.command("notebook:run-cell")

    def show(self, code):
        """Runs `code` in the notebook's cell, and waits for the widget that it shows."""
        self.run(code)
        self.editor.locator("canvas[aria-busy=false]").wait_for()
        self.editor.scroll_into_view_if_needed()
        self.editor.evaluate(ALIGN)

    def skip(self, seconds):
        """Moves the page's clock forward, once the input so far has been delivered."""
        self.page.evaluate(f"{TWO_FRAMES}.then(() => (skew += {1000 * seconds}))")

    def python(self, expression="None", *, after=""):
        """The value, which must be a literal, of `expression` in the kernel."""
        reply = self.client.execute(
            after, user_expressions={"it": expression}, reply=True, timeout=PATIENCE / 1000
        )
        assert reply["content"]["status"] == "ok", reply["content"]
        result = reply["content"]["user_expressions"]["it"]
        assert result["status"] == "ok", result
        return ast.literal_eval(result["data"]["text/plain"])

    def pixel(self, point):
        """The pixel of a point of the editor's pad."""
        box = self.editor.bounding_box()
        unit = min(box["width"], box["height"]) / 2
        return box["x"] + box["width"] / 2 + unit * point[0], box["y"] + box["height"] / 2 - unit * point[1]

    def pose_table(self):
        return np.array(self.page.evaluate("[...spied.pose]"))
