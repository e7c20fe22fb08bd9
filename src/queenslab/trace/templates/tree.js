// The tree, twice: all of it as a picture, and the part along the path as an outline.

const MOST_LEVELS = 12;
const MOST_SIBLINGS = 30;
const MARGIN = 10;

// Each leaf gets a column of its own, and a parent stands midway over its children.
let columns = 0;
for (const node of nodes) if (!node.children.length) node.column = columns++;
for (const node of [...nodes].reverse()) {
  node.column ??= (node.children[0].column + node.children.at(-1).column) / 2;
}
const deepest = nodes.reduce((most, node) => Math.max(most, node.depth), 1);

function layout() {
  const { clientWidth, clientHeight } = byId("tree");
  const [across, down] = [(clientWidth - 2 * MARGIN) / columns, (clientHeight - 2 * MARGIN) / deepest];
  return {
    place: (node) => [MARGIN + (node.column + 0.5) * across, MARGIN + node.depth * down],
    radius: Math.max(1, Math.min(5, across / 2.5, down / 2.5)),
  };
}

function drawTree({ time, node: current }) {
  const canvas = byId("tree");
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const { place, radius } = layout();
  const tried = nodes.filter((node) => node.triedAt <= time);
  const useColour = (name) => {
    pen.strokeStyle = pen.fillStyle = getComputedStyle(canvas).getPropertyValue(`--${name}`);
  };
  const stroke = (from, to) => {
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(...to);
    pen.stroke();
  };
  const circle = (node, size) => {
    pen.beginPath();
    pen.arc(...place(node), size, 0, 2 * Math.PI);
  };
  const styles = { pruned: [0.25, radius], undone: [0.7, radius], path: [1, radius + 1], solved: [1, radius + 1] };
  for (const [status, [opacity, size]] of Object.entries(styles)) {
    useColour(status);
    pen.lineWidth = status === "path" ? 2 : 1;
    for (const node of tried.filter((node) => statusAt(node, time) === status)) {
      const [x, y] = place(node);
      pen.globalAlpha = opacity;
      if (node.parent) stroke(place(node.parent), [x, y]);
      pen.globalAlpha = status === "pruned" && radius < 2 ? 0.5 : 1;
      if (status === "pruned") {
        stroke([x - size, y - size], [x + size, y + size]);
        stroke([x - size, y + size], [x + size, y - size]);
      } else if (status === "solved") {
        pen.fillRect(x - size, y - size, 2 * size, 2 * size);
      } else {
        circle(node, size);
        pen.fill();
      }
    }
  }
  useColour("text");
  circle(current, radius + 4);
  pen.stroke();
}

function nodeNearest(x, y, time) {
  const { place } = layout();
  const distance = (node) => Math.hypot(place(node)[0] - x, place(node)[1] - y);
  const tried = nodes.filter((node) => node.triedAt <= time);
  return tried.reduce((nearest, node) => (distance(node) < distance(nearest) ? node : nearest));
}

function drawOutline({ time, node: current, path }) {
  const states = [nodes[0], ...path];
  const shown = states.slice(-MOST_LEVELS);
  const rows = [];
  const add = (level, status, text, node) => {
    const row = element("li", status, text);
    row.style.marginLeft = `${level * 0.7}em`;
    if (node) row.dataset.time = node.triedAt;
    if (node === current) row.setAttribute("aria-current", "step");
    rows.push(row);
  };
  if (shown.length < states.length) add(0, "undone", `… ${number(shown[0].depth)} levels above`);
  add(0, statusAt(shown[0], time), shown[0].label, shown[0]);
  shown.forEach((state, level) => {
    const tried = triedChildren(state, time);
    const hidden = tried.length - MOST_SIBLINGS;
    if (hidden > 0) add(level + 1, "undone", `… ${number(hidden)} more`);
    for (const child of tried.slice(-MOST_SIBLINGS)) {
      const status = statusAt(child, time);
      const remark = { pruned: `✗ ${child.reason}`, solved: "✓ solution", undone: "(undone)", path: "" };
      add(level + 1, status, `${child.label} ${remark[status]}`, child);
    }
  });
  byId("outline").replaceChildren(...rows);
  byId("outline").scrollTop = byId("outline").scrollHeight;
}
