// The values that inference has left to each free variable, and those that this step struck out.

const MOST_DOMAINS = 100;

function domainsAt({ kind, state, path }) {
  const left = domains.map(({ values }) => new Set(values));
  for (const { lost = [] } of [nodes[0], ...path]) {
    for (const [variable, values] of lost) values.forEach((value) => left[variable].delete(value));
  }
  const struck = new Map(kind === "branch" || kind === "start" ? state.lost : []);
  const placed = new Set(path.map(({ placement }) => placement[0]));
  const fate = (variable, value) =>
    left[variable].has(value) ? "left" : struck.get(variable)?.includes(value) ? "struck" : "gone";
  return domains
    .map((domain, v) => ({ ...domain, fates: domain.values.map((value) => fate(v, value)) }))
    .filter((_, variable) => !placed.has(variable));
}

function drawDomains(moment) {
  if (!domains) return;
  const free = domainsAt(moment);
  const rows = free.slice(0, MOST_DOMAINS).map(({ name, values, fates }) => {
    const row = element("li", fates.includes("left") ? "" : "pruned", "");
    row.append(element("b", "", name), ...values.map((value, at) => element("span", fates[at], value)));
    return row;
  });
  if (free.length > MOST_DOMAINS) rows.push(element("li", "undone", `… ${number(free.length - MOST_DOMAINS)} more`));
  byId("domains").replaceChildren(...(rows.length ? rows : [element("li", "undone", "No variable is free.")]));
}

// A dot for each square that a queen may still take, or a pencil mark for each digit.
function* domainMarks(moment) {
  const side = Math.ceil(Math.sqrt(board.length));
  for (const { values, squares, fates } of domainsAt(moment)) {
    for (const [at, [y, x, symbol]] of squares.entries()) {
      if (fates[at] === "gone") continue;
      const style = fates[at] === "left" ? "left" : "pruned";
      if (symbol === "Q") {
        yield glyph([y, x], `${style} dot`, fates[at] === "left" ? "•" : "×");
        continue;
      }
      const place = (values[at] - 1 + board.length) % board.length;
      const offset = (index) => (index + 0.5) / side - 0.5;
      const mark = glyph([y + offset(Math.floor(place / side)), x + offset(place % side)], style, symbol);
      mark.style.fontSize = `${0.85 / side}px`;
      yield mark;
    }
  }
}
