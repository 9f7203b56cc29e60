"""A real browser, and a visitor to an exported page."""

import shutil
from contextlib import ExitStack, contextmanager
from io import BytesIO

import numpy as np
from PIL import Image

from benchmarks.desktop import virtual_desktop

PATIENCE = 120_000  # milliseconds
DESKTOP = {"viewport": {"width": 640, "height": 420}}
PHONE = {
    "viewport": {"width": 360, "height": 640},
    "is_mobile": True,
    "has_touch": True,
    "device_scale_factor": 3,
}

# Wraps WebGL's functions, to record the pose and the view matrix that a page uploads, and count other
# uploads.
SPY = """
window.spied = {uploads: 0};
const gl = WebGL2RenderingContext.prototype;
for (const [name, note] of Object.entries({
  texImage2D(...a) { if (a[8] instanceof Float32Array) spied.pose = a[8]; else spied.uploads++; },
  bufferData() { spied.uploads++; },
  uniformMatrix4fv(...a) { spied.view = a[2]; },
})) {
  const original = gl[name];
  gl[name] = function (...a) { note(...a); return original.apply(this, a); };
}
"""
SLIDE = "(slider, value) => Object.assign(slider, {value}).dispatchEvent(new Event('input', {bubbles: 1}))"
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


PROGRAMS = {"chromium": "chromium", "firefox": "firefox-esr"}


@contextmanager
def launched(name="chromium"):
    from playwright.sync_api import sync_playwright

    with ExitStack() as stack:
        options = {"args": ["--enable-unsafe-swiftshader"]}
        if name == "firefox":  # Firefox has WebGL only with a display
            options = {
                "channel": "moz-firefox",
                "firefox_user_prefs": {"webgl.force-enabled": True},
                "env": stack.enter_context(virtual_desktop()).environment,
            }
        kind = getattr(stack.enter_context(sync_playwright()), name)
        yield kind.launch(executable_path=shutil.which(PROGRAMS[name]), **options)


def screenshot(locator, **options):
    return np.asarray(Image.open(BytesIO(locator.screenshot(**options))).convert("RGB"))


def decibels(ours, theirs):
    return 10 * np.log10(255**2 / max(np.mean((ours[..., :3] - theirs[..., :3].astype(float)) ** 2), 1e-9))


def touch(page, *moments):
    """Send a touch gesture. Each of `moments` lists the pixel of every finger that is down."""
    session, down = page.context.new_cdp_session(page), 0
    for fingers in [*moments, []]:
        kind = "touchEnd" if not fingers else "touchStart" if len(fingers) > down else "touchMove"
        points = [{"id": index, "x": x, "y": y} for index, (x, y) in enumerate(fingers)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.evaluate(TWO_FRAMES)
        down = len(fingers)


def drag(page, *pixels, button="left"):
    page.mouse.move(*pixels[0])
    page.mouse.down(button=button)
    for pixel in pixels[1:]:
        page.mouse.move(*pixel)
    page.mouse.up(button=button)


class Visit:
    def __init__(self, page, path, script=""):
        self.page, self.address = page, path.as_uri()
        self.requests, self.errors = [], []
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda request: request.url == self.address or self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("console", self._hear)
        page.add_init_script(SPY + script)
        page.goto(self.address)
        page.wait_for_selector("canvas[aria-busy=false], [role=alert]:not(:empty)")
        self.stage = page.locator("main")

    def _hear(self, message):
        if message.type == "error" or "INVALID_" in message.text:  # WebGL's errors are logged as warnings
            self.errors.append(message.text)

    def spied(self, name):
        return np.array(self.page.evaluate(f"{TWO_FRAMES}.then(() => [...spied.{name}])"))

    def picture(self):
        """A screenshot of the model, with the pad hidden."""
        self.page.evaluate(TWO_FRAMES)
        return screenshot(self.stage, style=".pad { display: none }")

    def pixel(self, place):
        """The pixel of a point in the square from (-1, -1) to (1, 1)."""
        box = self.stage.bounding_box()
        return (1 + place[0]) * box["width"] / 2, (1 - place[1]) * box["height"] / 2

    def marker(self, name):
        box = self.page.locator(".key", has_text=name).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def slide(self, label, value):
        self.page.get_by_label(label, exact=True).evaluate(SLIDE, value)

    def choose(self, menu, choice):
        self.page.get_by_label(menu, exact=True).select_option(label=choice)
