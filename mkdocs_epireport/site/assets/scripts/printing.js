// Paper cannot be unfolded, so everything is open while a page is printed.

let folded = [];

addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll(".epi details:not([open])")];
  for (const fold of folded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of folded) fold.open = false;
});
