// The browser's half of matrix.py. The table comes with every name in it already escaped.

export default function ({ data, parentElement, setStateValue }) {
  let holder = parentElement.querySelector(".fd-matrix");
  if (!holder) {
    holder = parentElement.appendChild(document.createElement("div"));
    holder.className = "fd-matrix";
  }
  const buttons = () => [...holder.querySelectorAll("button")];
  const isAt = (button, cell) => button.dataset.row === cell?.row && button.dataset.column === cell?.column;
  const mark = (cell) => buttons().forEach((button) => button.setAttribute("aria-pressed", isAt(button, cell)));

  if (holder.table !== data.table) {
    const focused = holder.contains(document.activeElement) ? document.activeElement.dataset : null;
    holder.innerHTML = holder.table = data.table;
    buttons().find((button) => isAt(button, focused))?.focus();
  }
  mark(data.cell);
  holder.onclick = (click) => {
    const button = click.target.closest("button");
    if (!button) return;
    const cell = button.getAttribute("aria-pressed") === "true" ? null : { ...button.dataset };
    mark(cell);
    setStateValue("cell", cell);
  };
}
