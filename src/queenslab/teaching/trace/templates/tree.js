// The tree, twice: all of it as a picture, and the part along the path as an outline.

const MOST_LEVELS = 8;
const MOST_SIBLINGS = 30;
const FEWEST_LEVELS = 4;
// In pixels.
const MARGIN = 22;
const WIDEST_COLUMN = 72;
const ROOM_FOR_LABELS = 36;

// The nodes tried so far fill the picture. Each leaf gets a column, and a parent stands midway
// over its children. Going backwards meets every child before its parent.
function layout(time) {
  const tried = nodes.filter((node) => node.triedAt <= time);
  let [leaves, deepest] = [0, 0];
  for (const node of [...tried].reverse()) {
    const children = triedChildren(node, time);
    node.fromRight = children.length ? (children[0].fromRight + children.at(-1).fromRight) / 2 : leaves++;
    deepest = Math.max(deepest, node.depth);
  }
  const { clientWidth, clientHeight } = byId("tree");
  const across = Math.min(WIDEST_COLUMN, (clientWidth - 2 * MARGIN) / leaves);
  const down = (clientHeight - 2 * MARGIN) / Math.max(deepest, FEWEST_LEVELS);
  for (const node of tried) {
    node.place = [clientWidth / 2 + ((leaves - 1) / 2 - node.fromRight) * across, MARGIN + node.depth * down];
  }
  return { tried, across, down };
}

function drawTree({ time, node: current }) {
  const canvas = byId("tree");
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textAlign: "center" });
  const useColour = (name) => {
    pen.strokeStyle = pen.fillStyle = getComputedStyle(canvas).getPropertyValue(`--${name}`);
  };
  const { tried, across, down } = layout(time);
  const radius = Math.max(1, Math.min(5, across / 2.5, down / 2.5));
  const crowded = Math.min(1, Math.max(across, 0.4)); // fades what would otherwise be a blot
  const opacities = { pruned: 0.35 * crowded, undone: 0.8 * Math.sqrt(crowded), path: 1, solved: crowded };
  for (const [status, opacity] of Object.entries(opacities)) {
    useColour(status);
    pen.lineWidth = status === "path" ? 2 : 1;
    for (const node of onePerPixel(tried.filter((node) => statusAt(node, time) === status))) {
      pen.globalAlpha = opacity;
      if (node.parent) stroke(pen, node.parent.place, node.place);
      pen.globalAlpha = status === "path" || status === "solved" ? 1 : crowded;
      MARKS[status](pen, node.place, radius);
    }
  }
  pen.globalAlpha = 1;
  const fits = (node) => pen.measureText(node.label).width < across - 4;
  if (down >= ROOM_FOR_LABELS && tried.slice(1).every(fits)) {
    for (const node of tried.slice(1)) {
      const [x, y, width] = [...node.place, pen.measureText(node.label).width + 4];
      pen.clearRect(x - width / 2, y + 8, width, 12);
      useColour(statusAt(node, time));
      pen.fillText(node.label, x, y + 18);
    }
  }
  useColour("text");
  pen.stroke(circle(current.place, radius + 4));
}

// A large tree has many nodes on each pixel, and drawing them all would make stepping slow.
function onePerPixel(crowd) {
  const pixel = ({ place: [x, y] }) => Math.round(x) * 2 ** 16 + Math.round(y);
  return new Map(crowd.map((node) => [pixel(node), node])).values();
}

function stroke(pen, from, to) {
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}

function circle(place, radius) {
  const outline = new Path2D();
  outline.arc(...place, radius, 0, 2 * Math.PI);
  return outline;
}

const MARKS = {
  path: (pen, place, size) => pen.fill(circle(place, size + 1)),
  undone: (pen, place, size) => pen.fill(circle(place, size)),
  solved: (pen, [x, y], size) => pen.fillRect(x - size - 1, y - size - 1, 2 * size + 2, 2 * size + 2),
  pruned(pen, [x, y], size) {
    stroke(pen, [x - size, y - size], [x + size, y + size]);
    stroke(pen, [x - size, y + size], [x + size, y - size]);
  },
};

function nodeNearest(x, y, time) {
  const distance = ({ place }) => Math.hypot(place[0] - x, place[1] - y);
  return layout(time).tried.reduce((nearest, node) => (distance(node) < distance(nearest) ? node : nearest));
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
