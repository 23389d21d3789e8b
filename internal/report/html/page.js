// @ts-check

// A selection is copied, as a page served over plain HTTP has no clipboard API.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.matches(".paste button") && target.previousSibling) {
    getSelection()?.selectAllChildren(target.previousSibling);
    document.execCommand("copy");
  }
});

addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details")) {
    fold.open = true;
  }
});

// Back brings a page as it was left, with filters in its form that its list does not have.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) {
    for (const form of document.forms) {
      form.reset();
    }
  }
});
