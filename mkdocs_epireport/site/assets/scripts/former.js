// The page of a former ID refreshes to its record without a script too, but would lose the fragment.

onPage(() => {
  const link = document.querySelector("a[data-epi-successor]");
  if (link) location.replace(link.href + location.hash);
});
