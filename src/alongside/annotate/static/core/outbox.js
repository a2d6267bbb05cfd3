// Edits that the server has not confirmed. They wait in localStorage, each under a key of its own so that
// tabs do not overwrite each other's, and are sent in order. Sending one twice does no harm.

import { post, project } from "./api.js";

const RETRY = 1500; // ms
const REFUSED = [403, 404, 409, 413, 422];

export const outbox = Object.assign(new EventTarget(), { entries: [], trouble: null });
let [prefix, channel, sending] = [];

export function openOutbox() {
  prefix = `alongside/${project.id}/${encodeURIComponent(project.person.name)}/`;
  channel = new BroadcastChannel(prefix);
  channel.onmessage = ({ data }) => {
    announce("saved", data);
    reread();
  };
  addEventListener("storage", reread);
  addEventListener("online", send);
  setInterval(send, RETRY);
  reread();
  send();
}

export function enqueue(edit, isUndo) {
  keep({ edit, isUndo, order: Math.max(Date.now(), (outbox.entries.at(-1)?.order ?? 0) + 1) });
  reread();
  send();
}

export const waitingFor = (label) => outbox.entries.filter((entry) => entry.edit.label === label);

export function discard(entries) {
  for (const { edit } of entries) localStorage.removeItem(prefix + edit.id);
  reread();
  send();
}

export function replace(entries, edit) {
  keep({ edit, order: entries[0].order });
  discard(entries);
}

// Resolves once nothing more can be sent for now.
export function send() {
  if (!sending && !nextToSend()) return Promise.resolve();
  return (sending ??= sendAll().finally(() => (sending = null)));
}

async function sendAll() {
  for (let entry; (entry = nextToSend()); reread()) {
    try {
      const label = await post("edits", entry.edit);
      localStorage.removeItem(prefix + entry.edit.id);
      share(label);
    } catch ({ status, message, current }) {
      if (!REFUSED.includes(status)) {
        outbox.trouble = { status, message };
        return announce("change");
      }
      if (current) share(current);
      if (localStorage.getItem(prefix + entry.edit.id)) keep({ ...entry, refusal: { message, current } });
    }
    outbox.trouble = null;
  }
}

function share(label) {
  announce("saved", label);
  channel.postMessage(label);
}

function nextToSend() {
  const held = new Set(outbox.entries.filter((entry) => entry.refusal).map((entry) => entry.edit.label));
  return outbox.entries.find((entry) => !held.has(entry.edit.label));
}

function keep(entry) {
  localStorage.setItem(prefix + entry.edit.id, JSON.stringify(entry));
}

function reread() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  const entries = keys.map((key) => JSON.parse(localStorage.getItem(key)));
  outbox.entries = entries.filter(Boolean).sort((one, other) => one.order - other.order);
  announce("change");
}

function announce(name, detail) {
  outbox.dispatchEvent(new CustomEvent(name, { detail }));
}
