// The controls for the axes and the families. They show the state, and never hold any of their own.

import { byId, make } from "explorer.dom.js";
import { rescaleLimit } from "explorer.limits.js";
import { shapeOf } from "explorer.plot.js";
import { briefCaution, data, fields, grouped, headingOf, offered, standardRows } from "explorer.sets.js";
import { refresh, state } from "explorer.state.js";

const AXES = ["x", "y", "colour"];

function listFields(menu) {
  const groups = new Map(offered.map(x => [headingOf(x), make("optgroup", { label: headingOf(x) })]));
  for (const field of offered) groups.get(headingOf(field)).append(new Option(field.name, field.name));
  menu.append(...groups.values());
}

function wireAxis(axis) {
  listFields(byId(axis));
  byId(axis).addEventListener("change", ({ target }) => {
    state[axis] = fields.get(target.value) ?? null;
    if (axis in state.zoom) state.zoom[axis] = null;
    refresh();
  });
  // A field has one scale, wherever it is shown: on an axis, as a colour or on a slider.
  byId(`${axis}-log`).addEventListener("change", ({ target }) => {
    if (!state[axis]) return;
    state[axis].isLog = target.checked;
    for (const each in state.zoom) if (state[each] === state[axis]) state.zoom[each] = null;
    state.limits.forEach(rescaleLimit);
    refresh();
  });
}

function familyToggle(family, place) {
  const box = make("input", { type: "checkbox", autocomplete: "off" }), swatch = make("i");
  Object.assign(swatch.style, { background: family.colour, clipPath: `path("${shapeOf(place)}")` });
  box.addEventListener("change", () => {
    state.familyIsOn[place] = box.checked;
    refresh();
  });
  const text = make("span", {}, family.name, " ", make("small", {}, family.kind));
  if (family.caution) text.append(make("small", { className: "caution" }, briefCaution(family)));
  return make("label", { className: "family" }, box, swatch, text, make("output", { ariaLive: "off" }));
}

export function wireControls() {
  AXES.forEach(wireAxis);
  listFields(byId("new-limit"));
  byId("families").append(...data.families.map(familyToggle));
  byId("standard-count").value = standardRows.length;
  byId("standards").addEventListener("change", ({ target }) => {
    state.showsStandards = target.checked;
    refresh();
  });
}

export function showControls() {
  for (const axis of AXES) {
    const field = state[axis], name = field?.name ?? "";
    if (byId(axis).value !== name) byId(axis).value = name; // Setting it would disturb a menu that is open.
    byId(axis).title = field?.about ?? "";
    Object.assign(byId(`${axis}-log`), { checked: Boolean(field?.isLog), disabled: !field?.canBeLog });
  }
  byId("controls").classList.toggle("coloured", Boolean(state.colour));
  byId("standards").checked = state.showsStandards;
  for (const [place, toggle] of [...byId("families").children].entries()) {
    const selected = state.selection.byFamily[place].length;
    toggle.querySelector("input").checked = state.familyIsOn[place];
    toggle.querySelector("output").value = `${grouped(selected)} / ${grouped(data.families[place].size)}`;
  }
}
