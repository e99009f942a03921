// Making elements, and handing text or a file to the reader.

const TOAST_MS = 5000;

export const byId = id => document.getElementById(id);

// A child that is a string becomes text, and never markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Children that would not change are left alone, so that they keep the focus and are not read aloud again.
export function fill(element, children) {
  const old = element.childNodes;
  if (old.length === children.length && children.every((child, place) => child.isEqualNode(old[place]))) return;
  element.replaceChildren(...children);
}

// A long name breaks between its parts, and is still copied as one.
export const breakable = (text, mark) =>
  text.split(mark).flatMap((part, place) => (place ? [mark, make("wbr"), part] : part));

export const warning = (...children) => make("p", { className: "warning" }, ...children);

let toastTimer = null;

export function say(text) {
  byId("toast").value = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").value = ""), TOAST_MS);
}

export async function copy(text, success) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A browser may refuse a local file or a frame the clipboard, and still let it copy what is selected.
    const spare = byId("spare"), focused = document.activeElement;
    Object.assign(spare, { hidden: false, value: text }).focus();
    spare.select();
    if (!document.execCommand("copy")) return say("The browser refused to copy. The text is selected: copy it yourself.");
    spare.hidden = true;
    focused.focus({ preventScroll: true });
  }
  say(success);
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

byId("spare").addEventListener("blur", ({ target }) => (target.hidden = true));
