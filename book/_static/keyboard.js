// What the theme leaves undone for screen readers.
addEventListener("DOMContentLoaded", () => {
  // Its label "Toggle hidden content" would be read out in place of "Show the code".
  for (const summary of document.querySelectorAll("summary[aria-label]")) {
    summary.removeAttribute("aria-label");
  }
  for (const entry of document.querySelectorAll(".citation-list > .citation")) {
    entry.role = "listitem";
  }
});
