document.addEventListener("click", (event) => {
  const heading = event.target.closest(".sortable thead th");
  if (!heading) return;
  const body = heading.closest("table").tBodies[0];
  const sorted = heading.getAttribute("aria-sort");
  // The first click puts the best first.
  const sortsDown = [...body.rows].some((row) => "sortsDown" in row.cells[heading.cellIndex].dataset);
  const ascending = sorted ? sorted !== "ascending" : !sortsDown;
  for (const cell of heading.parentNode.cells) cell.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (a.dataset.value === "" || b.dataset.value === "") return (a.dataset.value === "") - (b.dataset.value === "");
    const order = "value" in a.dataset
      ? a.dataset.value - b.dataset.value
      : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
    return ascending ? order : -order;
  });
  body.append(...rows);
});
