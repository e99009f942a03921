"""Someone at the explorer page, with a mouse and a keyboard."""

import csv
import io
import math
import re

from matplotlib.image import imread

SIZE, TIME, SIGNING = "signature_bytes", "verify_compressions_bound", "sign_calls"
MIXED = {"scheme": "slh-dsa,lms,ml-dsa"}
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 664}
SETTLED = "#plot[aria-busy=false]"
# A canvas keeps no record of its text, so this notes each piece and its pixel until it is cleared.
NOTE_TEXT = """const fillText = CanvasRenderingContext2D.prototype.fillText;
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
    const { e, f } = this.getTransform(), align = this.textAlign, ratio = devicePixelRatio;
    const { width } = this.measureText(text);
    this.canvas.texts.push({ text, align, width, x: e / ratio, y: f / ratio });
    fillText.call(this, text, x, y);
};
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind) {
    this.texts = [];
    if (!this.isConnected) window.lastPicture = this;
    return getContext.call(this, kind);
};"""
_LAYERS = """async () => {
    const { isDrawn, select, shownStandards, state } = await import("explorer.state.js");
    const points = rows => rows.filter(isDrawn).map(x => [state.x.values[x], state.y.values[x]]);
    const { rows, fronts } = select(), lines = fronts.map(x => [x.kind, points(x.rows)]);
    const layers = { selected: points(rows), standards: points(shownStandards()) };
    return { stateless: [], stateful: [], lattice: [], ...Object.fromEntries(lines), ...layers };
}"""
_RANGE = """async axis => {
    const { valueAt } = await import("explorer.scales.js");
    return [valueAt(axis, 0), valueAt(axis, 1)];
}"""

_CONTROLS = """() => Array.from(
    document.querySelectorAll("#controls :is(input, select):not(#new-limit)"),
    x => x.type === "checkbox" ? x.checked : x.value,
)"""
_TABLE = """rows => Object.fromEntries(rows.filter(row => row.querySelector("code")).map(row => [
    row.querySelector("code").textContent,
    Array.from(row.querySelectorAll("td"), cell => cell.innerText.replace("\\n", " ")),
]))"""


def pairs(rows, x=SIZE, y=TIME):
    """The points that these rows should have. ML-DSA has none at a count of its hashing."""
    is_hashing = any(name.startswith("verify_") and "_ms_" not in name for name in (x, y))
    whole = (row for row in rows if not (is_hashing and row["scheme"] == "ml-dsa"))
    return sorted((row[x], row[y]) for row in whole if None not in (row.get(x), row.get(y)))


def unbeaten(points):
    def beats(one, other):
        return one != other and one[0] <= other[0] and one[1] <= other[1]

    return sorted({point for point in points if not any(beats(x, point) for x in points)})


def smallest(rows):
    return min(rows, key=lambda row: (row[SIZE], row[TIME]))


class Reader:
    def __init__(self, page):
        self.page = page

    def settled(self, selector):
        self.page.wait_for_selector(SETTLED)
        return self.page.locator(selector)

    def text(self, selector):
        return self.settled(selector).text_content()

    def count(self):
        return int(self.text("#count").split()[0].replace(",", ""))

    def layer(self, name):
        return list(map(tuple, self.settled("#plot").evaluate(_LAYERS)[name]))

    def points(self):
        return sorted(self.layer("selected"))

    def range(self, axis):
        self.settled("#plot")
        return self.page.evaluate(_RANGE, axis)

    def written(self):
        return [each["text"] for each in self.settled("#plot").evaluate("plot => plot.texts")]

    def ticks(self, axis):
        """Return the value and the pixel of each label along an axis."""
        align, across = ("center", "y") if axis == "x" else ("right", "x")
        numbers = [
            each
            for each in self.settled("#plot").evaluate("plot => plot.texts")
            if each["align"] == align and re.fullmatch(r"[-\d.,e]+", each["text"])
        ]
        # The numbers of the pins are drawn later, and are not in line with the first.
        in_line = (each for each in numbers if each[across] == numbers[0][across])
        return [(float(each["text"].replace(",", "")), each[axis]) for each in in_line]

    def is_log(self, axis):
        (a, at_a), (b, at_b), *_, (c, at_c) = self.ticks(axis)
        return not math.isclose((b - a) / (c - a), (at_b - at_a) / (at_c - at_a), rel_tol=1e-3)

    def pixel(self, x, y):
        """Go by the labels on the axes, so as not to trust the page's arithmetic."""

        def along(axis, value):
            scale = math.log if self.is_log(axis) else float
            (low, start), *_, (high, end) = self.ticks(axis)
            return start + (end - start) * (scale(value) - scale(low)) / (scale(high) - scale(low))

        box = self.settled("#plot").bounding_box()
        return box["x"] + along("x", x), box["y"] + along("y", y)

    def colours_at(self, points):
        pixels, box = self.painted(), self.settled("#plot").bounding_box()
        places = (self.pixel(*point) for point in points)
        return [pixels[int(y - box["y"]), int(x - box["x"])] for x, y in places]

    def hover(self, x, y):
        self.page.mouse.move(*self.pixel(x, y))
        self.page.wait_for_selector("#tip")

    def click(self, x, y):
        self.hover(x, y)
        self.page.mouse.click(*self.pixel(x, y))
        self.page.wait_for_selector("#toast:not(:empty)")

    def drag(self, start, end, release=True):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=6)
        if release:
            self.page.mouse.up()

    def slider(self, field, end="most"):
        return self.page.get_by_role("slider", name=f"{field}, at {end}", exact=True)

    def box(self, field, end="most"):
        return self.page.get_by_role("textbox", name=f"{field}, at {end}", exact=True)

    def typed(self, field, end="most"):
        return float(self.box(field, end).input_value().replace(",", ""))

    def slide(self, field, share, release=True):
        self.slider(field).scroll_into_view_if_needed()
        box = self.slider(field).bounding_box()
        left, width, y = box["x"] + 8, box["width"] - 16, box["y"] + box["height"] / 2
        self.drag((left + width, y), (left + width * share, y), release)

    def limit(self, field, text, end="most"):
        self.page.select_option("#new-limit", field)
        self.page.click("#add-limit")
        self.box(field, end).fill(text)
        self.page.keyboard.press("Enter")

    def download(self, button):
        with self.page.expect_download() as started:
            self.page.click(button)
        return started.value.path()

    def find(self, text, key="Enter"):
        self.page.fill("#find", text)
        self.page.press("#find", key)
        self.settled("#plot")

    def pin(self, *names):
        for name in names:
            self.find(name, "Shift+Enter")

    def pinned(self):
        return self.settled("#comparison:visible .name").all_text_contents()

    def compared(self):
        """The cells of the comparison, for each field."""
        return self.settled("#compared tr").evaluate_all(_TABLE)

    def view(self):
        """All that the reader sees of a view: the controls, the plot's text, and the sets."""
        return {
            "controls": self.settled("#plot").evaluate(_CONTROLS),
            "written": self.written(),
            "points": self.points(),
            "chosen": self.settled("#chosen:visible").all_text_contents(),
            "pinned": self.pinned(),
        }

    def travel(self, steps):
        """Press Back or Forward, and wait for the page to hear of it."""
        arrived = "new Promise(done => addEventListener('hashchange', () => done()))"
        self.page.evaluate(f"steps => (history.go(steps), {arrived})", steps)

    def picture(self):
        """The saved picture's pixels, and each piece of text on it."""
        pixels = imread(self.download("#picture"), format="png")[..., :3]
        return pixels, self.page.evaluate("lastPicture.texts")

    def csv(self, button="#download"):
        with self.download(button).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def pasted(self):
        self.page.evaluate("document.body.prepend(document.createElement('textarea'))")
        self.page.locator("textarea").press("ControlOrMeta+V")
        text = self.page.input_value("textarea")
        self.page.locator("textarea").evaluate("x => x.remove()")
        return text

    def copied(self, button):
        self.settled("#toast").evaluate("x => x.value = ''")
        self.page.click(button)
        self.page.wait_for_selector("#toast:not(:empty)")
        return self.pasted()

    def painted(self):
        """The screen's pixels of the plot, with one value for each channel from 0 to 1."""
        return imread(io.BytesIO(self.settled("#stage").screenshot()))[..., :3]
