// The card that an ID shows on hover or focus.

const cardsOfPage = new WeakMap();
let shown = null;

function hideCard() {
  shown?.card.remove();
  shown?.link.removeAttribute("aria-describedby");
  for (const edge of document.querySelectorAll(".epi-lit")) edge.classList.remove("epi-lit");
  shown = null;
}

function placeCard() {
  if (!shown) return;
  const { card, link } = shown;
  const box = link.getClientRects()[0];
  if (!box) return hideCard();
  const fitsBelow = box.bottom + card.offsetHeight + 12 < innerHeight;
  card.style.top = `${fitsBelow ? box.bottom + 6 : box.top - card.offsetHeight - 6}px`;
  card.style.left = `${Math.max(8, Math.min(box.left, document.documentElement.clientWidth - card.offsetWidth - 8))}px`;
}

function showCard(link) {
  if (shown?.link === link) return;
  hideCard();
  const page = link.closest("[data-epi-cards]");
  if (!cardsOfPage.has(page)) cardsOfPage.set(page, JSON.parse(page.dataset.epiCards));
  const id = link.dataset.epiId;
  const lines = cardsOfPage.get(page)[id].map((text) => make("div", {}, text));
  const card = make("div", { className: "epi-card", id: "epi-card" }, ...lines);
  card.setAttribute("role", "tooltip");
  link.setAttribute("aria-describedby", card.id);
  document.body.append(card);
  shown = { card, link };
  placeCard();
  for (const edge of link.closest("svg")?.querySelectorAll(`[data-ends~="${id}"]`) ?? []) edge.classList.add("epi-lit");
}

const ID = "[data-epi-cards] [data-epi-id]";
on("mouseover", ID, showCard);
on("focusin", ID, showCard);
on("mouseout", ID, (link, event) => link.contains(event.relatedTarget) || hideCard());
on("focusout", ID, hideCard);
on("click", ID, hideCard);
document.addEventListener("keydown", (event) => event.key === "Escape" && hideCard());
document.addEventListener("scroll", placeCard, { capture: true, passive: true });
addEventListener("popstate", hideCard);
