// Streamlit puts each section of its menu between the list and its items, which leaves a screen reader with a broken
// list. Without list roles, the menu is read as the links that it is.

function unlist() {
  const lists = "[data-testid=stSidebarNavItems]";
  for (const element of document.querySelectorAll(`${lists}:not([role]), ${lists} li:not([role])`)) {
    element.setAttribute("role", "none");
  }
}

export default function () {
  unlist();
  const observer = new MutationObserver(unlist);
  observer.observe(document.body, { childList: true, subtree: true });
  return () => observer.disconnect();
}
