// Trades the secret in a link's fragment for a session, and takes it out of the address bar.
async function enter() {
  const secret = location.hash.match(/^#key=(.+)/)?.[1];
  if (!secret) return;
  window.entering = true;
  history.replaceState(null, "", location.pathname);
  const post = (path) => fetch(path, { method: "POST", headers: { "X-Person": "" }, body: secret });
  let reply = await post("session?ask");
  const isSomebodyElses = reply.status === 409;
  if (isSomebodyElses && confirm((await reply.json()).message)) reply = await post("session");
  if (reply.ok || reply.status === 409) location.replace(location.pathname);
  else document.body.textContent = "This link is not valid, or has been revoked. Ask for a new one.";
}
addEventListener("hashchange", enter);
enter();
