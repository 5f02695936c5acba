// The card that an ID shows on hover or focus.

const ID = "[data-epi-cards] [data-epi-id], [data-epi-cards][data-epi-id]";
const MARGIN = 8;
const LEAST_WIDTH = 180;
let shown = null;

const cardsFor = (element) => loadData(element.closest("[data-epi-cards]").dataset.epiCards);

function hideCard() {
  shown?.card?.remove();
  shown?.link.removeAttribute("aria-describedby");
  for (const edge of document.querySelectorAll(".epi-lit")) edge.classList.remove("epi-lit");
  shown = null;
}

function placeBelow(card, box) {
  const fitsBelow = box.bottom + card.offsetHeight + 12 < innerHeight;
  const farthest = document.documentElement.clientWidth - card.offsetWidth - MARGIN;
  card.style.top = `${fitsBelow ? box.bottom + 6 : box.top - card.offsetHeight - 6}px`;
  card.style.left = `${Math.max(MARGIN, Math.min(box.left, farthest))}px`;
}

// A card never covers a map. Where neither side has room, the node's own label has to do.
function placeBeside(card, box, map) {
  const [left, right] = [map.left, document.documentElement.clientWidth - map.right].map((room) => room - 2 * MARGIN);
  const room = right >= LEAST_WIDTH ? right : left;
  card.hidden = room < LEAST_WIDTH;
  card.style.maxWidth = `${Math.min(room, 360)}px`;
  card.style.left = `${right >= LEAST_WIDTH ? map.right + MARGIN : map.left - MARGIN - card.offsetWidth}px`;
  card.style.top = `${Math.max(MARGIN, Math.min(box.top, innerHeight - card.offsetHeight - MARGIN))}px`;
}

function placeCard() {
  if (!shown?.card) return;
  const { card, link } = shown;
  const [box, map] = [link.getClientRects()[0], link.closest("svg")];
  if (!box) hideCard();
  else if (map) placeBeside(card, box, map.getBoundingClientRect());
  else placeBelow(card, box);
}

async function showCard(link) {
  if (shown?.link === link) return;
  hideCard();
  const id = link.dataset.epiId;
  const mine = (shown = { link });
  for (const edge of link.closest("svg")?.querySelectorAll(`[data-ends~="${id}"]`) ?? []) edge.classList.add("epi-lit");
  const lines = (await cardsFor(link))[id];
  if (shown !== mine || !lines) return;
  mine.card = make("div", { className: "epi-card", id: "epi-card" }, ...lines.map((text) => make("div", {}, text)));
  mine.card.setAttribute("role", "tooltip");
  link.setAttribute("aria-describedby", mine.card.id);
  document.body.append(mine.card);
  placeCard();
}

onPage(() => document.querySelectorAll("div[data-epi-cards]").forEach(cardsFor));
on("mouseover", ID, showCard);
on("focusin", ID, showCard);
on("mouseout", ID, (link, event) => link.contains(event.relatedTarget) || hideCard());
on("focusout", ID, hideCard);
on("click", ID, hideCard);
document.addEventListener("keydown", (event) => event.key === "Escape" && hideCard());
document.addEventListener("scroll", placeCard, { capture: true, passive: true });
addEventListener("popstate", hideCard);
