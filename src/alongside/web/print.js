// Makes a page print whole: folded parts open, and a table that is wider than the paper shrinks to fit.
{
  const PAPER = 645; // px. A4 has 688 between its margins, but shrunken text comes out a little wide
  let folded = null;

  const setPrinting = (printing) => {
    if (printing === (folded !== null)) return;
    document.body.classList.toggle("printing", printing);
    folded ??= [...document.querySelectorAll("details:not([open])")];
    for (const details of folded) details.open = printing;
    if (printing) {
      const tables = [...document.querySelectorAll(".scroll table")];
      for (const table of tables) table.style.width = "min-content";
      const widths = tables.map((table) => table.offsetWidth);
      tables.forEach((table, index) => (table.style = `--fit: ${Math.min(PAPER / widths[index], 1)}`));
    } else folded = null;
    dispatchEvent(new CustomEvent("printing", { detail: printing }));
  };

  // A real print fires these two events, and its media query can flicker. A preview in the developer tools
  // changes only the media query.
  let announced = false;
  addEventListener("beforeprint", () => setPrinting((announced = true)));
  addEventListener("afterprint", () => setPrinting((announced = false)));
  matchMedia("print").addEventListener("change", ({ matches }) => announced || setPrinting(matches));
}
