// Making elements. Labels come from the user, so they only ever go in as text.

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");

function element(tag, className, ...content) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

function shape(tag, attributes, ...content) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...content);
  return made;
}

// An entry is a meaning, and the shapes that stand for it.
function drawKey(id, frame, entries) {
  const icon = (shapes) => shape("svg", { ...frame, "aria-hidden": true }, ...shapes);
  byId(id).append(...entries.map(([meaning, shapes]) => element("li", "", icon(shapes), meaning)));
}
