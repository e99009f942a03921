// Naming the markers of a plot. They overlap, so it is the nearest centre that counts, not the top one.

const REACH = 14, SAME_SPOT = 0.3, MOST_NAMES = 5; // pixels, pixels, lines
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

function namePoints(plot, points) {
  const [ring, tip] = ["ring", "tip"].map(className =>
    plot.appendChild(Object.assign(document.createElement("div"), { className, hidden: true, ariaHidden: true })));
  const hide = () => ring.hidden = tip.hidden = true;
  let spots = [], measuredAt = 0;

  function measured() {
    if (plot.clientWidth !== measuredAt) {
      const origin = plot.getBoundingClientRect();
      measuredAt = plot.clientWidth;
      spots = points.map(point => {
        const box = point.getBoundingClientRect();
        return { point, x: box.x + box.width / 2 - origin.x, y: box.y + box.height / 2 - origin.y };
      }).sort((a, b) => a.x - b.x || a.y - b.y);
    }
    return spots;
  }

  function show(spot) {
    const twins = measured().filter(other => Math.hypot(other.x - spot.x, other.y - spot.y) < SAME_SPOT);
    const names = [...new Set([spot, ...twins].map(each => each.point.ariaLabel))];
    const more = names.length > MOST_NAMES ? [`and ${names.length - MOST_NAMES} more`] : [];
    tip.textContent = [...names.slice(0, MOST_NAMES), ...more].join("\n");
    ring.hidden = tip.hidden = false;
    Object.assign(ring.style, { left: `${spot.x}px`, top: `${spot.y}px` });
    const left = Math.max(0, Math.min(spot.x - tip.offsetWidth / 2, plot.clientWidth - tip.offsetWidth));
    const above = spot.y - tip.offsetHeight - REACH;
    Object.assign(tip.style, { left: `${left}px`, top: `${above < 0 ? spot.y + REACH : above}px` });
  }

  function pointAt(event) {
    const origin = plot.getBoundingClientRect();
    const distance = spot => Math.hypot(origin.x + spot.x - event.clientX, origin.y + spot.y - event.clientY);
    const nearest = measured().reduce((best, spot) => distance(spot) < distance(best) ? spot : best);
    if (distance(nearest) <= REACH) show(nearest);
    else hide();
  }

  // Tab stops once at each plot, and the arrow keys then go through its markers from left to right.
  for (const point of points) {
    const title = point.querySelector("title");
    Object.assign(point, { role: "img", ariaLabel: title.textContent, tabIndex: point === points[0] ? 0 : -1 });
    title.remove(); // or the browser would show that of the top marker as well
    point.style.pointerEvents = "none";
  }
  const placeOf = point => measured().findIndex(spot => spot.point === point);
  plot.addEventListener("focusin", ({ target }) => {
    for (const point of points) point.tabIndex = point === target ? 0 : -1;
    show(measured()[placeOf(target)]);
  });
  plot.addEventListener("keydown", event => {
    if (event.key === "Escape") hide();
    if (!(event.key in STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    spots[Math.max(0, Math.min(placeOf(event.target) + STEPS[event.key], points.length - 1))].point.focus();
  });
  plot.addEventListener("focusout", hide);
  plot.addEventListener("pointermove", pointAt);
  plot.addEventListener("pointerdown", pointAt);
  plot.addEventListener("pointerleave", event => event.pointerType === "touch" || hide());
  addEventListener("resize", hide);
}

for (const plot of document.querySelectorAll(".plot")) {
  const points = [...plot.querySelectorAll(".point")];
  if (points.length) namePoints(plot, points);
}
