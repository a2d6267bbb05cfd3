// Starts the app, and shows the page that the address names.

import { get, project } from "./core/api.js";
import { el, empty } from "./core/dom.js";
import { bindKeys } from "./core/keys.js";
import { forgetUndo } from "./core/labels.js";
import { openOutbox } from "./core/outbox.js";
import { showSaving } from "./core/saving.js";
import { eventsPage } from "./events/page.js";
import { agreementPage } from "./pages/agreement.js";
import { homePage } from "./pages/home.js";
import { progressPage } from "./pages/progress.js";
import { queuePage } from "./pages/queue.js";
import { tracksPage } from "./tracks/page.js";

const PAGES = { "": homePage, label: labelPage, queue: queuePage, progress: progressPage, agreement: agreementPage };
let visit = new AbortController();
const finishTyping = () => document.activeElement.blur(); // a field saves its text as it loses the focus

// With an id, it shows that label: among one's own, or alone if it is under review.
async function labelPage(page, { id, review, ...place }) {
  const focus = id ? await get(`labels/${id}`) : null;
  const { kind, item } = focus ?? place;
  await (kind === "response" ? tracksPage : eventsPage)(page, { kind, item, focus, review: Boolean(review) });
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
  bindKeys([]);
  forgetUndo();
  const page = { root, signal, keys: (bindings) => signal.aborted || bindKeys(bindings) };
  try {
    await (PAGES[name] ?? homePage)(page, Object.fromEntries(new URLSearchParams(query)));
  } catch (error) {
    root.className = "";
    root.replaceChildren(
      empty("This page cannot be shown", error.message, el("button", { onclick: route }, "Try again")),
    );
  }
}

if (!window.entering) {
  Object.assign(project, await get("project"));
  project.reviews = project.person.role === "reviewer";
  const pages = { "": "Label", queue: project.reviews ? "Review" : "My labels", progress: "Progress" };
  if (project.reviews) pages.agreement = "Agreement";
  const links = Object.entries(pages).map(([name, text]) => el("a", { href: `#/${name}` }, text));
  document.querySelector("header nav").append(...links);
  document.querySelector("#project").textContent = project.name;
  document.querySelector("#person").textContent = `${project.person.name} · ${project.person.role}`;
  document.title = `${project.name} · alongside`;
  showSaving();
  openOutbox();
  addEventListener("hashchange", route);
  addEventListener("beforeunload", finishTyping);
  addEventListener("pagehide", finishTyping);
  route();
}
