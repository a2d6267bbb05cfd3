// Trades the secret in a link's fragment for a session, and takes it out of the address bar.
async function enter() {
  const secret = location.hash.match(/^#key=(.+)/)?.[1];
  if (!secret) return;
  window.entering = true;
  history.replaceState(null, "", location.pathname);
  const reply = await fetch("session", { method: "POST", headers: { "X-Person": "" }, body: secret });
  if (reply.ok) location.replace(location.pathname);
  else document.body.textContent = "This link is not valid, or has been revoked. Ask for a new one.";
}
addEventListener("hashchange", enter);
enter();
