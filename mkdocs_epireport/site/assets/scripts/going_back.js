// Instant navigation loads a page anew on Back and Forward. This opens the folds that were open, and returns to the place.

const left = new Map(); // how each page was left, by its path
let shownPath = location.pathname;
let isReturning = false;

const folds = () => [...document.querySelectorAll(".epi details")];

function leave(byHistory) {
  left.set(shownPath, { open: folds().map((fold) => fold.open), top: scrollY });
  isReturning = byHistory;
}

document.addEventListener("click", () => leave(false), { capture: true });
addEventListener("popstate", () => {
  if (!cameByLink() && location.pathname !== shownPath) leave(true);
}, { capture: true });
onPage(() => {
  shownPath = location.pathname;
  const state = left.get(shownPath);
  if (!isReturning || !state?.open.length) return;
  folds().forEach((fold, index) => (fold.open = state.open[index]));
  // The theme has its own turn at scrolling first, perhaps while the folds are still closed.
  setTimeout(() => scrollTo({ top: state.top, behavior: "instant" }));
});
