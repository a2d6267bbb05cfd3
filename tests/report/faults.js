// What is wrong with a page's layout, as sentences.
() => {
  const faults = [], box = (node) => node.getBoundingClientRect(), all = (selector) => [...document.querySelectorAll(selector)];
  const width = document.documentElement.clientWidth, printing = document.body.classList.contains("printing");
  if (document.documentElement.scrollWidth > width) faults.push("the page is too wide");
  for (const chart of all(".chart")) {
    const [title, legend, plot] = [".gtitle", ".legend", ".nsewdrag"].map((part) => chart.querySelector(part));
    const name = title?.textContent, whole = box(chart);
    if (legend && box(legend).top < box(title).bottom - 1) faults.push(`${name}: the legend covers the title`);
    if (legend && plot && box(legend).bottom > box(plot).top + 1) faults.push(`${name}: the legend covers the plot`);
    for (const part of [...chart.querySelectorAll(".gtitle, .legendtext, .xtitle")].map(box))
      if (part.right > whole.right + 1 || part.left < whole.left - 1 || part.top < whole.top - 1) faults.push(`${name} is cut`);
  }
  for (const frame of all(".scroll:has(table)").filter((node) => node.checkVisibility())) {
    frame.scrollLeft = 9999;
    const [first, last] = ["th", "tr > :last-child"].map((cell) => box(frame.querySelector(cell)));
    if (Math.abs(first.left - box(frame).left) > 1) faults.push(`${frame.firstChild.id}: the first column scrolls away`);
    if (last.right > width + 1 || (!printing && first.width > 0.6 * width)) faults.push(`${frame.firstChild.id} is hidden in part`);
    frame.scrollLeft = 0;
  }
  if (printing && all("details:not([open])").length) faults.push("something is folded");
  return faults;
}
