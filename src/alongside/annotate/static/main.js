// Starts the app, and shows the page that the address names.

import { get, project, session } from "./core/api.js";
import { showConflicts } from "./core/conflicts.js";
import { el, empty } from "./core/dom.js";
import { bindKeys } from "./core/keys.js";
import { forgetUndo, learn } from "./core/labels.js";
import { openOutbox } from "./core/outbox.js";
import { showSaving } from "./core/saving.js";
import { eventsPage } from "./events/page.js";
import { agreementPage } from "./pages/agreement.js";
import { homePage } from "./pages/home.js";
import { listPage } from "./pages/list.js";
import { progressPage } from "./pages/progress.js";
import { Review } from "./review/panel.js";
import { queuePage } from "./review/queue.js";
import { tracksPage } from "./tracks/page.js";

const HEARTBEAT = 3000; // ms between looks at whether the link still holds
const PAGES = {
  "": homePage,
  label: labelPage,
  list: listPage,
  queue: queuePage,
  progress: progressPage,
  agreement: agreementPage,
};
let ended = null; // why the server no longer takes this page's link
let visit = new AbortController();
const finishTyping = () => document.activeElement.blur(); // a field saves its text as it loses the focus

// With an id, it shows that label: among one's own, or in a review beside everybody's of the same item.
// The rest of the address is then the queue's filter, and otherwise the place to label.
async function labelPage(page, { id, review: isReview, ...rest }) {
  const focus = id && (await get(`labels/${id}`));
  if (focus) learn([focus]);
  const isOthers = focus && focus.owner !== project.person.name;
  const review = isReview || isOthers ? await new Review(id, rest, page.signal).load() : null;
  if (page.signal.aborted) return;
  project.inReview = Boolean(review);
  const { kind, item } = focus ?? rest;
  await (kind === "response" ? tracksPage : eventsPage)(page, { kind, item, focus, review });
}

async function route() {
  if (window.entering) return;
  finishTyping();
  visit.abort();
  visit = new AbortController();
  const [name, query] = location.hash.slice(2).split("?");
  const root = el("main", {}, el("p", { class: "empty" }, "Loading…"));
  const { signal } = visit;
  document.querySelector("main").replaceWith(root);
  for (const link of document.querySelectorAll("header nav a"))
    link.classList.toggle("here", link.hash === `#/${name}`);
  bindKeys(ended ? [] : null);
  forgetUndo();
  if (ended) return root.replaceChildren(empty("You are signed out", `${ended} Open your link, or ask for a new one.`));
  let bindings = [];
  const page = { root, signal, keys: (given) => (bindings = given) };
  try {
    await (PAGES[name] ?? homePage)(page, Object.fromEntries(new URLSearchParams(query)));
  } catch (error) {
    root.className = "";
    root.replaceChildren(
      empty("This page cannot be shown", error.message, el("button", { onclick: route }, "Try again")),
    );
  }
  if (!signal.aborted) bindKeys(bindings);
}

// A page whose link is revoked takes no more labels. Its unsent edits wait for that person's next link.
function watchSession() {
  const become = (reason) => {
    if (ended === reason) return;
    ended = reason;
    route();
  };
  session.addEventListener("end", ({ detail }) => become(detail.message));
  const look = () => get("session").then(() => ended && location.reload());
  setInterval(() => look().catch(() => {}), HEARTBEAT); // the header tells of an outage
}

if (!window.entering) {
  Object.assign(project, await get("project"));
  project.reviews = project.person.role === "reviewer";
  const reviewers = project.reviews && { queue: "Review", agreement: "Agreement" };
  const pages = { "": "Label", list: "My labels", ...reviewers, progress: "Progress" };
  const links = Object.entries(pages).map(([name, text]) => el("a", { href: `#/${name}` }, text));
  document.querySelector("header nav").append(...links);
  document.querySelector("#project").textContent = project.name;
  document.querySelector("#person").textContent = `${project.person.name} · ${project.person.role}`;
  document.title = `${project.name} · alongside`;
  showSaving();
  showConflicts();
  watchSession();
  openOutbox();
  addEventListener("hashchange", route);
  addEventListener("beforeunload", finishTyping);
  addEventListener("pagehide", finishTyping);
  route();
}
