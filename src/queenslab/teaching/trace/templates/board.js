// The state: a board with the path on it, or the path alone where there is no board.

const MOST_CHIPS = 100;

function drawState(moment) {
  byId("board").replaceChildren(...(board.length ? [boardAt(moment)] : chipsAt(moment)));
}

function chipsAt({ kind, node, path }) {
  const colour = kind === "solution" ? "solved" : "path";
  const chips = path.slice(-MOST_CHIPS).map(({ label }) => element("span", `chip ${colour}`, label));
  const hidden = path.length - chips.length;
  if (hidden) chips.unshift(element("span", "chip undone", `${number(hidden)} more`));
  if (kind === "prune") chips.push(element("span", "chip pruned", `✗ ${node.label}`));
  return chips.length ? chips : [element("span", "undone", "The path is empty.")];
}

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

const tile = ([y, x], style) => shape("rect", { x, y, width: 1, height: 1, class: style });
const glyph = ([y, x], style, text) => shape("text", { x: x + 0.5, y: y + 0.5, class: style }, text);
const line = ([y1, x1], [y2, x2], style) => shape("line", { x1, y1, x2, y2, class: style });
const centre = (square) => square.map((index) => index + 0.5);
const isLetterGrid = board[0]?.[0][1] === "letter";
const piece = (symbol) => (symbol === "Q" && !isLetterGrid ? "♛" : symbol);

function boardAt({ time, kind, node, state, path }) {
  const [height, width] = [board.length, board[0].length];
  const svg = shape("svg", { viewBox: `-.7 -.7 ${width + 0.8} ${height + 0.8}`, role: "img" });
  svg.setAttribute("aria-label", "The board");
  const placed = new Set(path.map(({ square }) => String(square)));
  board.forEach((cells, row) =>
    cells.forEach(([text, style], column) => {
      const square = [row, column];
      if (regions) svg.append(...region(square));
      else if (!box && !isLetterGrid && (row + column) % 2) svg.append(tile(square, "shade"));
      if (style === "closed") svg.append(tile(square, style));
      else if (style !== "empty" && !placed.has(String(square))) svg.append(glyph(square, style, piece(text)));
    }),
  );
  svg.append(...rulesAndIndexes(height, width), ...svg.querySelectorAll(".wall"));
  if (domains) svg.append(...domainMarks({ kind, state, path }));
  const colour = kind === "solution" ? "solved" : "path";
  if (isLetterGrid) svg.append(...path.map(({ square }) => tile(square, colour)));
  else svg.append(...earlierPrunings(state, node, time));
  svg.append(...path.map(({ square, symbol }) => glyph(square, colour, piece(symbol))));
  if (kind === "branch") svg.append(tile(node.square, "path"));
  if (kind === "backtrack") svg.append(tile(node.square, "undone"));
  if (kind === "prune") svg.append(...pruning(node));
  return svg;
}

// A square's tint, and the walls that part it from the regions above and to its left.
function* region([y, x]) {
  const tint = tile([y, x], "region");
  tint.style.color = `hsl(${(regions[y][x] * 137.5) % 360} 75% 55%)`;
  yield tint;
  if (y && regions[y - 1][x] !== regions[y][x]) yield line([y, x], [y, x + 1], "wall");
  if (x && regions[y][x - 1] !== regions[y][x]) yield line([y, x], [y + 1, x], "wall");
}

function* rulesAndIndexes(height, width) {
  for (const [style, down, across] of [["rule", 1, 1], ["edge", box ?? height, box ?? width]]) {
    for (let y = 0; y <= height; y += down) yield line([y, 0], [y, width], style);
    for (let x = 0; x <= width; x += across) yield line([0, x], [height, x], style);
  }
  for (let y = 0; y < height; y++) yield glyph([y, -0.85], "index", y);
  for (let x = 0; x < width; x++) yield glyph([-0.85, x], "index", x);
}

// A cross on each square that is pruned at this state, unless the current node stands there.
function earlierPrunings(state, node, time) {
  const pruned = triedChildren(state, time).filter((child) => statusAt(child, time) === "pruned");
  const elsewhere = pruned.filter(({ square }) => String(square) !== String(node.square));
  return elsewhere.map(({ square }) => glyph(square, "pruned link", "×"));
}

function* pruning({ square, symbol, rival }) {
  yield tile(square, "pruned");
  if (!isLetterGrid) yield glyph(square, "pruned", piece(symbol));
  if (!rival) return;
  yield tile(rival, "pruned rival");
  // The line between the two stops at their edges, to keep both symbols clear.
  const span = Math.max(...square.map((index, axis) => Math.abs(index - rival[axis])));
  if (!span) return;
  const edge = (from, to) => centre(from).map((x, axis) => x + (to[axis] - from[axis]) / span / 2);
  yield line(edge(square, rival), edge(rival, square), "pruned link");
}
