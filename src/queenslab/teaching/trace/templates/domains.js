// The values that inference has left to each free variable, and those that this step struck out.

const MOST_DOMAINS = 100;

function domainsAt({ kind, state, path }) {
  const left = domains.map(({ values }) => new Set(values));
  for (const { lost = [] } of [nodes[0], ...path]) {
    for (const [variable, values] of lost) values.forEach((value) => left[variable].delete(value));
  }
  const struck = new Map(kind === "branch" || kind === "start" ? state.lost : []);
  const placed = new Set(path.map(({ settles }) => settles));
  const fate = (variable, value) =>
    left[variable].has(value) ? "left" : struck.get(variable)?.includes(value) ? "struck" : "gone";
  return domains
    .map((domain, v) => ({ ...domain, fates: domain.values.map((value) => fate(v, value)) }))
    .filter((_, variable) => !placed.has(variable));
}

function drawDomains(moment) {
  if (!domains) return;
  const free = domainsAt(moment);
  const rows = free.slice(0, MOST_DOMAINS).map(({ name, texts, fates }) => {
    const values = texts.map((text, at) => element("span", fates[at], text));
    const row = element("li", "", element("b", "", name), ...values);
    if (!fates.includes("left")) row.append(element("i", "pruned", "✗ nothing left"));
    return row;
  });
  if (free.length > MOST_DOMAINS) rows.push(element("li", "undone", `… ${number(free.length - MOST_DOMAINS)} more`));
  byId("domains").replaceChildren(...(rows.length ? rows : [element("li", "undone", "No variable is free.")]));
}

// A dot for each square that a piece may still take, or a pencil mark for each digit.
function* domainMarks(moment, isFree) {
  for (const { marks, fates } of domainsAt(moment)) {
    for (const [at, mark] of marks.entries()) {
      if (fates[at] === "gone" || !isFree(mark)) continue;
      if (mark[3] !== null) yield pencil(mark, fates[at]);
      else yield fates[at] === "left" ? dot(mark) : cross(mark, 0.12);
    }
  }
}
