// On a phone a map of three columns would shrink until it cannot be read. This draws it again with narrower nodes.

const [NODE, GUTTER, GAP, TOP, LINE, PADDING] = [106, 20, 8, 22, 13, 9];
const STRETCH = 1.25; // narrower nodes are taller, so each starts a little further down

const number = (element, name) => Number(element.getAttribute(name));
const place = (element, values) => Object.entries(values).forEach(([name, value]) => element.setAttribute(name, value));

// Wraps a node's label anew. An ID gives way to a label, and is still on the node's card.
function rewrap(node) {
  const texts = [...node.querySelectorAll("text")];
  const label = texts.filter((text) => !text.matches(".epi-sub"));
  const lines = label.length ? label : texts;
  const words = lines.map((line) => line.textContent).join(" ").replace(/(?<=\S-) /g, "");
  const letters = /[\u2e80-\uffdc]/.test(words) ? 8 : 15;
  const pieces = words.match(new RegExp(`\\S.{0,${letters - 1}}(?:(?= )|$|(?<=-))|\\S{1,${letters}}`, "gu"));
  const wrapped = pieces.map((piece) => Object.assign(lines[0].cloneNode(), { textContent: piece }));
  node.replaceChildren(node.querySelector("rect"), ...wrapped.flatMap((line) => [line, " "]));
  return wrapped;
}

// Lays out the nodes of one column, in their order. Returns the box of each, by its ID.
function stack(nodes, x) {
  let bottom = TOP - GAP;
  return nodes.sort((a, b) => number(a.firstChild, "y") - number(b.firstChild, "y")).map((node) => {
    const lines = rewrap(node);
    const y = Math.max(bottom + GAP, TOP + (number(node.firstChild, "y") - TOP) * STRETCH);
    const box = { x, y, width: NODE, height: lines.length * LINE + PADDING };
    place(node.firstChild, box);
    lines.forEach((line, row) => place(line, { x: x + 5, y: y + 1 + (row + 1) * LINE }));
    bottom = y + box.height;
    return [node.dataset.epiId, box];
  });
}

function drawNarrow(map) {
  const nodes = [...map.querySelectorAll(":scope > :is(a, g)")];
  const titles = [...map.querySelectorAll(".epi-column")];
  const columns = titles.map((title) => nodes.filter((node) => number(node.firstChild, "x") === number(title, "x")));
  const boxes = new Map(titles.flatMap((title, index) => {
    const x = 1 + index * (NODE + GUTTER);
    place(title, { x });
    if (title.textContent.length > 18) place(title, { textLength: NODE, lengthAdjust: "spacingAndGlyphs" });
    return stack(columns[index], x);
  }));
  for (const edge of map.querySelectorAll("path")) {
    // The node of the page's own record is no link, and has no ID.
    const [from, to] = edge.dataset.ends.split(" ").map((id) => boxes.get(id) ?? boxes.get(undefined));
    const [start, end, middle] = [from.y + from.height / 2, to.y + to.height / 2, to.x - GUTTER / 2];
    place(edge, { d: `M${from.x + NODE} ${start}C${middle} ${start} ${middle} ${end} ${to.x} ${end}` });
  }
  const height = Math.max(...[...boxes.values()].map((box) => box.y + box.height)) + GAP;
  place(map, { viewBox: `0 0 ${3 * NODE + 2 * GUTTER + 2} ${height}` });
  map.classList.add("epi-narrow");
}

const phone = matchMedia("screen and (max-width: 600px)");
const fitMaps = () => phone.matches && document.querySelectorAll("svg.epi-columns-3:not(.epi-narrow)").forEach(drawNarrow);
onPage(fitMaps);
phone.addEventListener("change", fitMaps);
