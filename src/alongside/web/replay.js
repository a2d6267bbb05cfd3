// The replay of a report: a choice of case, its episodes side by side, and their controls.

const NARROWEST = 160; // px, of a panel
const PAPER = 690; // px
const MOST_COLUMNS = 6;
const MOST_ZOOM = 16;
const TERM_COLOURS = ["#b9e2c4", "#0b66c3", "#e07b1a", "#a23ea8", "#1aa3b0", "#d1242f", "#8a6d3b", "#e6c229", "#f29ec4", "#5f6b7a", "#2f8f5b", "#1c2430"];

class Replay extends Player {
  // Each of `cases` has an `id`, its packed `episodes` and the `key` to their colours.
  constructor(root, colours, cases) {
    super(root, colours, EpisodeView);
    const part = (name) => root.querySelector(`.${name}`);
    Object.assign(this, { root, cases, part, choice: part("case"), camera: { zoom: 1, offset: [0, 0] } });
    this.choice.onchange = () => {
      history.replaceState(null, "", `#${new URLSearchParams({ case: cases[this.choice.selectedIndex].id })}`);
      this.load();
    };
    part("speed").onchange = ({ target }) => (this.speed = Number(target.value));
    part("speed").onchange({ target: part("speed") }); // a browser may have kept the choice over a reload
    part("zoom-in").onclick = () => this.zoom(2);
    part("zoom-out").onclick = () => this.zoom(1 / 2);
    part("closest").onclick = () => this.jump(this.closest.time);
    this.stage.onpointermove = (event) => this.pan(event);
    addEventListener("resize", () => this.arrange());
    addEventListener("hashchange", () => this.showLinkedCase());
    addEventListener("click", ({ target }) => target.hash && target.hash === location.hash && this.showLinkedCase());
    // A print shows the last frame, unless the reader has chosen another time.
    addEventListener("printing", ({ detail: printing }) => {
      if (printing) this.before = this.time;
      this.jump(this.before || (printing ? this.end : 0));
      this.arrange();
    });
    if (!this.showLinkedCase()) this.load();
  }

  // Shows the case that the address names, if any.
  showLinkedCase() {
    const id = new URLSearchParams(location.hash.slice(1)).get("case");
    const index = this.cases.findIndex((one) => one.id === id);
    if (index < 0) return false;
    this.choice.selectedIndex = index;
    this.load().then(() => this.root.scrollIntoView());
    return true;
  }

  async load() {
    const index = this.choice.selectedIndex;
    const episodes = await Promise.all(this.cases[index].episodes.map(unpack));
    if (index !== this.choice.selectedIndex) return;
    const terms = [...new Set(episodes.flatMap(({ traces }) => Object.keys(traces.costs)))];
    this.terms = [...new Set([...(this.terms ?? []), ...terms])]; // so that each keeps its colour from case to case
    this.scales = {
      end: Math.max(...episodes.map(({ frames }) => frames.at(-1).time)),
      speed: episodes.flatMap(({ traces }) => traces.speed).reduce((a, b) => Math.max(a, b), 0.1),
      colours: new Map(terms.map((name) => [name, TERM_COLOURS[this.terms.indexOf(name) % TERM_COLOURS.length]])),
    };
    const moments = episodes.flatMap(({ title, frames, traces }) =>
      traces.gap.flatMap((gap, tick) => (gap === null ? [] : { title, gap, time: frames[tick].time })),
    );
    this.closest = moments.reduce((a, b) => (b.gap < a.gap ? b : a), { gap: Infinity });
    this.part("closest").hidden = !moments.length;
    this.part("closest").title = `${this.closest.title}: ${this.closest.gap.toFixed(2)} m`;
    this.camera.offset = [0, 0];
    this.show(episodes);
    this.arrange();
    this.showLegend(this.cases[index].key, episodes[0].robot_radius > 0);
  }

  viewOf(episode) {
    const view = Object.assign(super.viewOf(episode), { camera: this.camera });
    view.traces = new Traces(view.canvas.parentNode, episode, this.scales, (time) => this.jump(time));
    return view;
  }

  showLegend(key, hasRobot) {
    const entry = (colour, form, text) => {
      const [node, mark] = [document.createElement("span"), document.createElement("span")];
      Object.assign(mark, { className: `key ${form}`, style: `background: ${colour}; border-color: ${colour}` });
      node.append(mark, text);
      return node;
    };
    this.part("scene-key").replaceChildren(...key.map(([name, form, text]) => entry(this.colours[name], form, text)));
    const terms = [...this.scales.colours].map(([name, colour]) => entry(colour, "disc", name));
    const scales = `Speed runs from 0 to ${this.scales.speed.toFixed(1)} m/s, and the gap to the nearest person's surface from 0 to ${WIDEST_GAP} m. `;
    this.part("trace-key").replaceChildren(hasRobot ? scales : "", terms.length ? "Shares of the plan's cost: " : "", ...terms);
  }

  // Spreads the panels evenly over the rows, so that four never wrap as three and one.
  arrange() {
    const width = document.body.classList.contains("printing") ? PAPER : this.stage.clientWidth;
    const most = Math.min(Math.floor(width / NARROWEST), MOST_COLUMNS);
    const rows = Math.ceil(this.views.length / Math.max(most, 1));
    this.stage.style.setProperty("--columns", Math.ceil(this.views.length / rows));
    this.seek(this.time);
  }

  jump(time) {
    this.pause();
    this.seek(time);
  }

  zoom(factor) {
    const zoom = Math.min(Math.max(this.camera.zoom * factor, 1), MOST_ZOOM);
    Object.assign(this.camera, { zoom }, zoom === 1 && { offset: [0, 0] });
    this.root.classList.toggle("zoomed", zoom > 1);
    this.part("zoom-out").disabled = zoom === 1;
    this.part("zoom-in").disabled = zoom === MOST_ZOOM;
    this.seek(this.time);
  }

  pan({ buttons, target, movementX, movementY }) {
    const { zoom, offset } = this.camera;
    if (!buttons || zoom === 1 || target.tagName !== "CANVAS") return;
    const metres = this.views[0].episode.width / zoom / target.clientWidth;
    this.camera.offset = [offset[0] - movementX * metres, offset[1] + movementY * metres];
    this.seek(this.time);
  }
}
