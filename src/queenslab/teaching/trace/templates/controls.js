// Moving through time, by buttons, keys, the slider and the address.

const MOST_DRAWINGS_A_SECOND = 20;
const ZOOM_STEP = 2;
let moment;
let player = null;

// A node that was clicked is in view, and must stay under the pointer.
function show(time, { follow = true } = {}) {
  moment = momentAt(Math.max(0, Math.min(steps.length, time)));
  const now = moment.time;
  byId("slider").value = now;
  byId("step").textContent = `step ${number(now)} of ${number(steps.length)}`;
  // Unlike `disabled`, this lets a button keep the focus.
  const [atStart, atEnd] = [now === 0, now === steps.length];
  const idle = { first: atStart, back: atStart, forward: atEnd, last: atEnd, solution: atEnd };
  for (const [id, isIdle] of Object.entries(idle)) byId(id).setAttribute("aria-disabled", isIdle);
  if (follow) bringIntoView(moment.node);
  for (const draw of [drawTree, drawStory, drawState, drawDomains, drawOutline]) draw(moment);
  if (atEnd) pause();
  keepInAddress();
}

// So a reload or a link comes back to this step. Browsers allow only a few changes a second.
let addressTimer = null;
const timeInAddress = () => Number(location.hash.match(/^#step=(\d+)$/)?.[1] ?? 0);
function keepInAddress() {
  // In a notebook, the page has no address of its own.
  if (addressTimer || timeInAddress() === moment.time || location.protocol === "about:") return;
  history.replaceState(null, "", `#step=${moment.time}`);
  addressTimer = setTimeout(() => {
    addressTimer = null;
    keepInAddress();
  }, 350);
}

function setPlayer(timer) {
  clearInterval(player);
  player = timer;
  byId("play").textContent = timer ? "Pause" : "Play";
  byId("status").setAttribute("aria-live", timer ? "off" : "polite");
}
const pause = () => setPlayer(null);

function play() {
  const speed = Number(byId("speed").value);
  const stride = Math.ceil(speed / MOST_DRAWINGS_A_SECOND);
  setPlayer(setInterval(() => show(moment.time + stride), (1000 * stride) / speed));
  show(moment.time === steps.length ? 0 : moment.time + 1);
}

function goTo(time, options) {
  pause();
  show(time, options);
}

// It stops at 1 on the way, where the tags appear.
function zoomBy(factor) {
  const wanted = zoom * factor;
  zoomTo((zoom - 1) * (wanted - 1) < 0 ? 1 : wanted);
}

// About the current node if that is in view, or else about the middle.
function zoomTo(wanted) {
  const [x, y] = placer()(moment.node);
  const inView = x >= 0 && x <= tree.clientWidth && y >= 0 && y <= tree.clientHeight;
  setZoom(wanted, inView ? [x, y] : undefined);
  if (inView) bringIntoView(moment.node);
  drawTree(moment);
}

const nextSolution = () => steps.findIndex(([kind], step) => kind === "solution" && step >= moment.time) + 1;
const ACTIONS = {
  first: () => goTo(0),
  back: () => goTo(moment.time - 1),
  play: () => (player ? pause() : play()),
  forward: () => goTo(moment.time + 1),
  solution: () => goTo(nextSolution() || steps.length),
  last: () => goTo(steps.length),
  smaller: () => zoomBy(1 / ZOOM_STEP),
  larger: () => zoomBy(ZOOM_STEP),
  fit: () => zoomTo(byId("fit").matches('[aria-pressed="true"]') ? 1 : 0),
};
const KEYS = {
  home: "first", arrowleft: "back", " ": "play", p: "play", arrowright: "forward", s: "solution", end: "last",
  "-": "smaller", "+": "larger", "=": "larger", f: "fit",
  pageup: "back", pagedown: "forward", // A presenter's clicker sends these.
};
const isPlain = (event) => !event.altKey && !event.ctrlKey && !event.metaKey;

for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = action;
byId("slider").oninput = (event) => goTo(Number(event.target.value));
byId("speed").onchange = () => player && play();

document.onkeydown = (event) => {
  const action = ACTIONS[KEYS[event.key.toLowerCase()]];
  const isTheControls = event.key === " " && event.target.matches("button, select");
  if (!action || isTheControls || event.defaultPrevented || !isPlain(event)) return;
  event.preventDefault();
  action();
};

tree.onkeydown = (event) => {
  const { node } = moment;
  const beside = (offset) => levels[node.depth][levels[node.depth].indexOf(node) + offset];
  const moves = { ArrowUp: node.parent, ArrowDown: node.children[0] };
  if (event.shiftKey) Object.assign(moves, { ArrowLeft: beside(-1), ArrowRight: beside(1) });
  if (!(event.key in moves) || !isPlain(event)) return;
  event.preventDefault();
  if (moves[event.key]) goTo(moves[event.key].triedAt);
};

byId("outline").onkeydown = (event) => {
  const offset = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!offset) return;
  event.preventDefault();
  const buttons = [...byId("outline").querySelectorAll("button")];
  buttons[buttons.indexOf(event.target) + offset]?.focus();
};
// The first click of two has changed the list.
byId("outline").onclick = ({ target, detail }) => {
  if (target.dataset.time && detail < 2) goTo(Number(target.dataset.time));
};

window.onhashchange = () => goTo(timeInAddress());
if (board) drawBoard();
drawTreeKey();
byId("step").style.minWidth = `${2 * number(steps.length).length + 7}ch`;
measureTree();
show(timeInAddress());
new ResizeObserver(() => {
  measureTree();
  bringIntoView(moment.node);
  drawTree(moment);
}).observe(tree, { box: "border-box" });
