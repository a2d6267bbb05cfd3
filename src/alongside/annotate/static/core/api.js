// Requests to the server. Addresses are relative, so that a proxy may add a prefix.

export const project = {};
export const session = new EventTarget(); // says "end" when the server no longer takes this page's link

export class Refusal extends Error {
  // Status 0: there was no answer.
  constructor(status, { message, current }) {
    super(message);
    Object.assign(this, { status, current });
  }
}

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const get = (path, query) => request(path, query, {});

export const post = (path, body, query) =>
  request(path, query, { method: "POST", body: JSON.stringify(body), signal: AbortSignal.timeout(15000) });

async function request(path, query, options) {
  // The name keeps one person's edits from being saved under another's link, opened in another tab.
  const headers = { "Content-Type": "application/json", "X-Person": encodeURIComponent(project.person?.name ?? "") };
  const reply = await fetch(address(`api/${path}`, query), { ...options, headers }).catch(() => null);
  const content = await reply?.json().catch(() => undefined);
  if (reply?.ok && content !== undefined) return content;
  // Only the app's own answers count, since a proxy's error page says nothing about the request.
  if (content?.message && reply.status === 401) session.dispatchEvent(new CustomEvent("end", { detail: content }));
  if (content?.message) throw new Refusal(reply.status, content);
  if (reply?.status === 413) throw new Refusal(413, { message: "That is too large to save." });
  if (reply?.status === 500) throw new Refusal(500, { message: "The server has failed. Its output says why." });
  throw new Refusal(0, { message: "The server cannot be reached." });
}

// Asks once for each key, keeps the latest answers, and forgets a failure.
export function remembering(ask, most) {
  const answers = new Map();
  return (...args) => {
    const key = JSON.stringify(args);
    if (!answers.has(key)) {
      answers.set(key, ask(...args));
      answers.get(key).catch(() => answers.delete(key));
      if (answers.size > most) answers.delete(answers.keys().next().value);
    }
    return answers.get(key);
  };
}
