// Sorting, and fitting each table to the screen.

const LONG_TEXT = 22; // characters, past which a value has a line of its card to itself

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const body = heading.closest("table").tBodies[0];
  const isNumber = heading.classList.contains("number");
  const isUnknown = cell => isNumber ? Number.isNaN(Number(cell.dataset.value)) : cell.matches(".empty");
  // A range such as "1,178.3 to 1,204.9" is text, and goes by the number that it starts with.
  const amount = cell => isNumber ? Number(cell.dataset.value)
    : parseFloat(cell.textContent.replaceAll(",", "").replace("−", "-"));
  const order = (a, b) =>
    amount(a) - amount(b) || (isNumber ? 0 : a.textContent.localeCompare(b.textContent, "en", { numeric: true }));
  const compare = (a, b) => isUnknown(a) - isUnknown(b) || sign * order(a, b); // unknowns go last either way
  const column = heading.cellIndex;
  const rows = [...body.querySelectorAll("tr:not(.total)")]; // a total stays at the foot
  body.prepend(...rows.sort((a, b) => compare(a.cells[column], b.cells[column])));
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
}

// A title is not a <button>, which Chromium leaves out when it repeats a header on a printed page.
for (const heading of document.querySelectorAll("th")) {
  Object.assign(heading.firstChild, { role: "button", tabIndex: 0 });
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", event => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    sortBy(heading);
  });
}

// A long name wraps between its parts.
const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
while (texts.nextNode()) {
  const text = texts.currentNode, at = text.data.search(/(?<=\w\/)LMOTS|(?<=\w,)\w+=/);
  if (at > 0 && !text.parentNode.closest("svg, pre")) text.splitText(at).before(document.createElement("wbr"));
}

const frames = [...document.querySelectorAll("div.table")];
for (const frame of frames) {
  const [head, ...rows] = frame.firstChild.rows;
  frame.classList.toggle("short", rows.length < 4);
  for (const { cellIndex, children: [title, basis] } of head.cells) {
    const cells = rows.map(row => row.cells[cellIndex]);
    for (const cell of cells) {
      cell.dataset.title = title.textContent + (basis ? ` (${basis.textContent})` : "");
      cell.classList.toggle("long", cell.textContent.length > LONG_TEXT || cell.matches(".name, .set, .verdict"));
    }
  }
}

function fitTables() {
  const tooWide = () => frames.filter(frame => frame.scrollWidth > frame.clientWidth);
  for (const frame of frames) frame.classList.remove("tight", "dense", "cards");
  for (const frame of tooWide()) frame.classList.add("tight");
  for (const frame of tooWide()) frame.classList.add("dense");
  for (const frame of tooWide()) {
    frame.classList.remove("tight", "dense");
    frame.classList.add("cards");
  }
}

let fittedWidth = innerWidth;
fitTables();
document.addEventListener("toggle", fitTables, true);
addEventListener("resize", () => {
  if (innerWidth !== fittedWidth) fitTables(); // a phone's height changes as it scrolls
  fittedWidth = innerWidth;
});
