// Speed, gap and cost terms over an episode's time, under its view. All episodes of a case share the scales.

const WIDEST_GAP = 2; // m; a larger gap is drawn at the top edge

class Traces {
  // `scales` has the case's `end`, top `speed` and the `colours` of its cost terms. `seek` is given a time.
  constructor(parent, episode, scales, seek) {
    this.times = episode.frames.map((frame) => frame.time);
    Object.assign(this, { scales, seek, strips: [], node: parent.appendChild(document.createElement("div")) });
    this.node.className = "trace";
    const { speed, gap, costs } = episode.traces;
    const figure = (values, unit) => (index) => (values[index] === null ? "–" : `${values[index].toFixed(2)} ${unit}`);
    if (speed.length) this.strip("Speed", figure(speed, "m/s"), this.curves(speed, scales.speed, "#0b66c3"));
    if (gap.some((value) => value !== null)) this.strip("Gap", figure(gap, "m"), this.curves(gap, WIDEST_GAP, "#e07b1a"));
    const terms = Object.entries(costs);
    const largest = (index) => terms.reduce((a, b) => (b[1][index] > a[1][index] ? b : a));
    const readout = (index) => `${largest(index)[0]} ${Math.round(100 * largest(index)[1][index])}%`;
    if (terms.length) this.strip("Cost", readout, this.stack(terms));
  }

  show(index) {
    for (const { value, readout, cursor } of this.strips) {
      value.textContent = readout(index);
      cursor.setAttribute("transform", `translate(${this.times[index]})`);
    }
  }

  strip(label, readout, shapes) {
    const heading = this.node.appendChild(document.createElement("p"));
    heading.append(label);
    const cursor = shape("line", { y1: 0, y2: 1 });
    const svg = shape("svg", { viewBox: `0 -0.04 ${this.scales.end || 1} 1.08`, preserveAspectRatio: "none", role: "img" });
    svg.ariaLabel = `${label} over time`;
    svg.append(...shapes, cursor);
    svg.onclick = ({ clientX }) => {
      const { left, width } = svg.getBoundingClientRect();
      this.seek(((clientX - left) / width) * this.scales.end);
    };
    this.node.append(svg);
    this.strips.push({ value: heading.appendChild(document.createElement("b")), readout, cursor });
  }

  // One line for each stretch without a null.
  curves(values, top, stroke) {
    const height = (value) => 1 - Math.min(Math.max(value / top, 0), 1);
    const points = values.map((value, index) => (value === null ? "|" : `${this.times[index]},${height(value)}`));
    return points.join(" ").split(/[| ]*\|[| ]*/).map((stretch) => shape("polyline", { points: stretch, stroke }));
  }

  // Each term's area reaches down to 0, so the first, which is drawn last, lies in front.
  stack(terms) {
    let total = this.times.map(() => 0);
    const areas = terms.map(([name, values]) => {
      total = total.map((sum, index) => sum + values[index]);
      const top = total.map((sum, index) => `${this.times[index]},${1 - sum}`);
      return shape("polygon", { points: `0,1 ${top.join(" ")} ${this.times.at(-1)},1`, fill: this.scales.colours.get(name) });
    });
    return areas.reverse();
  }
}

function shape(name, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  return node;
}
