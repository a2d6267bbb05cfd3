// Draws each .chart from the Plotly figure that follows it, and lays it out for its width.
{
  const PRINTED = 420; // px: a chart's width on paper, before it is scaled to its column
  const LINE = 20; // px, of the title
  const context = document.createElement("canvas").getContext("2d");
  const charts = new Map(); // the width at which each chart was last drawn

  // Breaks after spaces and punctuation, and within a word only if that is too long. Entities stay whole.
  const wrapped = (text, width, size) => {
    context.font = `${size}px system-ui, sans-serif`;
    const fits = (line) => context.measureText(line.replace(/&\w+;/g, "&")).width <= width;
    const words = text.split(/(?<=[\s/_-])/).flatMap((word) => (fits(word) ? word : word.match(/&\w+;|./gsu)));
    const lines = [""];
    for (const word of words) fits(lines.at(-1) + word.trimEnd()) ? (lines[lines.length - 1] += word) : lines.push(word);
    return lines;
  };

  const draw = (chart, width) => {
    if (charts.get(chart) === width) return;
    charts.set(chart, width);
    const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
    const { title, margin } = layout;
    const lines = wrapped(title.text, width - 35, title.font.size);
    // Plotly ignores the top anchor of a title with several lines, and counts from its first baseline.
    Object.assign(title, { text: lines.join("<br>"), pad: { t: lines.length > 1 ? 21 : 10 } });
    for (const trace of data.filter((one) => one.name)) {
      trace.name = wrapped(trace.name, width - margin.l - margin.r - 60, 12).join("<br>");
    }
    // With a finger, a drag scrolls the page, and a pinch zooms it.
    const touched = matchMedia("(pointer: coarse)").matches;
    const buttons = touched ? ["toImage"] : ["zoom2d", "resetScale2d", "toImage"];
    const options = { displaylogo: false, modeBarButtons: [buttons], toImageButtonOptions: { format: "svg" } };
    Plotly.newPlot(chart, data, { ...layout, width, dragmode: !touched && "zoom" }, options);

    // Grow the chart by the height that the title and the legend need, so that the plot keeps its size.
    const legend = Number(chart.querySelector(".legend .bg")?.getAttribute("height") ?? 0);
    const more = 14 + LINE * lines.length + legend - margin.t;
    if (more > 0) Plotly.relayout(chart, { "margin.t": margin.t + more, height: layout.height + more });
  };

  const observer = new ResizeObserver((entries) => {
    if (document.body.classList.contains("printing")) return;
    requestAnimationFrame(() => entries.forEach(({ target }) => fit(target)));
  });
  const fit = (chart) => document.body.classList.contains("printing") || (chart.clientWidth && draw(chart, chart.clientWidth));
  for (const chart of document.querySelectorAll(".chart")) {
    fit(chart);
    observer.observe(chart);
    // A laptop may have both a mouse and a touch screen. There, Plotly would treat a swipe as a drag.
    chart.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
  }

  addEventListener("printing", ({ detail: printing }) => {
    for (const chart of document.querySelectorAll(".chart")) {
      if (!printing) {
        charts.delete(chart);
        requestAnimationFrame(() => fit(chart));
        continue;
      }
      draw(chart, PRINTED);
      for (const svg of chart.querySelectorAll(".main-svg")) svg.setAttribute("viewBox", `0 0 ${PRINTED} ${chart.layout.height}`);
    }
  });
}
