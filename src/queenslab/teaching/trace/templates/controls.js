// Moving through time, by buttons, keys, the slider and the tree.

const MOST_DRAWINGS_A_SECOND = 20;
const COUNTERS = { branch: "branches", prune: "prunings", backtrack: "backtracks", solution: "solutions" };
let now = 0;
let player = null;

function story({ kind, node, counts }) {
  const struck = (node.lost ?? []).flatMap(([, values]) => values).length;
  if (struck && (kind === "branch" || kind === "start")) {
    const opening = kind === "start" ? "Before the search, inference" : `Branch on ${node.label}, which`;
    const text = `${opening} strikes out ${number(struck)} value${struck > 1 ? "s" : ""}`;
    if (node.emptied === undefined) return ["path", text];
    return ["pruned", `${text} and leaves none for ${domains[node.emptied].name}`];
  }
  if (kind === "backtrack" && node.jumped) {
    return ["undone", `Backjump over ${node.label}: it is not to blame, so no other value is tried`];
  }
  return {
    start: ["", steps.length ? "At the root. Nothing has been tried." : "There is nothing to try."],
    branch: ["path", `Branch on ${node.label}`],
    prune: ["pruned", `Prune ${node.label}: ${node.reason}`],
    backtrack: ["undone", `Backtrack: undo ${node.label}`],
    solution: ["solved", `Solution ${number(counts.solution)}`],
  }[kind];
}

const nextSolution = () => steps.findIndex(([kind], step) => kind === "solution" && step >= now) + 1;

function show(time) {
  now = Math.max(0, Math.min(steps.length, time));
  const moment = momentAt(now);
  [byId("story").className, byId("story").textContent] = story(moment);
  byId("slider").value = now;
  byId("step").textContent = `step ${number(now)} of ${number(steps.length)}`;
  for (const [kind, id] of Object.entries(COUNTERS)) byId(id).textContent = number(moment.counts[kind]);
  // Unlike `disabled`, this lets a button keep the focus.
  const [atStart, atEnd] = [now === 0, now === steps.length];
  const idle = { first: atStart, back: atStart, forward: atEnd, last: atEnd, solution: atEnd };
  for (const [id, isIdle] of Object.entries(idle)) byId(id).setAttribute("aria-disabled", isIdle);
  // The outcome would give the answer away. That the trace is cut gives nothing away.
  byId("outcome").classList.toggle("withheld", !atEnd && !byId("outcome").matches(".cut"));
  drawState(moment);
  drawDomains(moment);
  drawTree(moment);
  drawOutline(moment);
  if (atEnd) pause();
}

function pause() {
  clearInterval(player);
  player = null;
  byId("play").textContent = "Play";
}

function play() {
  const speed = Number(byId("speed").value);
  const stride = Math.ceil(speed / MOST_DRAWINGS_A_SECOND);
  clearInterval(player);
  player = setInterval(() => show(now + stride), (1000 * stride) / speed);
  byId("play").textContent = "Pause";
  show(now === steps.length ? 0 : now + 1);
}

function goTo(time) {
  pause();
  show(time);
}

const ACTIONS = {
  first: () => goTo(0),
  back: () => goTo(now - 1),
  play: () => (player ? pause() : play()),
  forward: () => goTo(now + 1),
  solution: () => goTo(nextSolution() || steps.length),
  last: () => goTo(steps.length),
};
const KEYS = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "forward", s: "solution", S: "solution", End: "last" };

for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = action;
byId("slider").oninput = (event) => goTo(Number(event.target.value));
byId("speed").onchange = () => player && play();
byId("tree").onclick = (event) => goTo(nodeNearest(event.offsetX, event.offsetY, now).triedAt);
byId("outline").onclick = (event) => goTo(Number(event.target.dataset.time ?? now));
document.onkeydown = (event) => {
  if (!KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  ACTIONS[KEYS[event.key]]();
};
// Some browsers press the focused button when Space is let go. Enter still presses it.
document.onkeyup = (event) => event.key === " " && event.preventDefault();
window.onresize = matchMedia("(prefers-color-scheme: dark)").onchange = () => show(now);
show(0);
