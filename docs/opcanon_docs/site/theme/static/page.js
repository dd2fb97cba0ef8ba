// The menu, the language switcher and the problem report.
{
  const menuButton = document.querySelector(".menu-button");
  const languages = document.querySelector(".languages");

  document.addEventListener("click", ({ target }) => {
    if (!target.closest("#menu")) {
      menuButton.ariaExpanded = menuButton.contains(target) && menuButton.ariaExpanded === "false";
    }
    if (!languages.contains(target)) languages.open = false;
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    menuButton.ariaExpanded = false;
    languages.open = false;
  });

  // Anchors are the same in every language.
  languages.addEventListener("click", ({ target }) => {
    if (target.matches("a")) target.hash = location.hash;
  });

  document.querySelector("article").addEventListener("click", ({ target }) => {
    const entry = target.closest("[data-entry]")?.dataset.entry;
    if (!entry) return;
    const place = `locales/${document.documentElement.lang}/${entry}`;
    document.getElementById("entry").textContent = place;
    const tracker = document.getElementById("tracker");
    if (tracker) {
      const address = new URL(tracker.href);
      address.searchParams.set("body", place);
      tracker.href = address;
    }
  });
}
