// Each node's column. The whole tree is laid out once, so that no step moves a node.

const LONGEST_TAG = 16;
const levels = [];
for (const node of nodes) (levels[node.depth] ??= []).push(node);

// A node wishes to stand under its parent, and is pushed right by its neighbour on the level.
// Then the parent moves to the middle of its children, which is never to the left.
function layOut() {
  const next = levels.map(() => -Infinity);
  const open = [];
  const close = () => {
    const node = open.pop();
    if (node.children.length) node.column = (node.children[0].column + node.children.at(-1).column) / 2;
    next[node.depth] = node.column + 1;
  };
  for (const node of nodes) {
    while (open.length > node.depth) close();
    const wish = node.parent ? node.parent.column - (node.parent.children.length - 1) / 2 : 0;
    node.column = Math.max(wish, next[node.depth]);
    open.push(node);
  }
  while (open.length) close();
  const first = levels.reduce((least, level) => Math.min(least, level[0].column), Infinity);
  for (const node of nodes) node.column -= first;
  return nodes.reduce((most, { column }) => Math.max(most, column + 1), 0);
}
const columns = layOut();

// Where a level has one variable, that is named once, and a node's tag is only its value.
const levelsHaveNames = levels.every((level) => level.every(({ variable }) => variable === level[0].variable));
for (const node of nodes) {
  const letters = [...((levelsHaveNames && node.value) || node.label)];
  node.tag = letters.length > LONGEST_TAG ? `${letters.slice(0, LONGEST_TAG - 1).join("")}…` : letters.join("");
}
nodes[0].tag = "";
const levelNames = levels.map(([{ variable }]) => (levelsHaveNames && variable) || "");
