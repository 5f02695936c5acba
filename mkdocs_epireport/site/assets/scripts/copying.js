// The button that copies a quotation.

on("click", "[data-epi-copy]", async (button) => {
  const code = button.closest(".epi-quote").querySelector("pre > code");
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // A page that is not served securely has no clipboard.
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
});
