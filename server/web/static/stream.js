// Keeps the page current from the server's stream.

import { sessionStatus } from "./request.js";
import { elementsOf } from "./shell.js";

const page = document.body.dataset;
const [scroller, blocks, draft, connection] = ["scroller", "blocks", "draft", "connection"].map((id) => document.getElementById(id));
const reconnectPause = 1000;
const nearEnd = 80;
let source, retry;

export function scrollToEnd() {
  scroller.scrollTop = scroller.scrollHeight;
}

// following keeps the end in view through a change, unless the reader has scrolled away from it.
export function following(change) {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < nearEnd;
  change();
  if (atEnd) scrollToEnd();
}

function replace(old, fresh) {
  const hadFocus = old.contains(document.activeElement);
  old.replaceWith(fresh);
  if (hadFocus) (fresh.querySelector("a") ?? Object.assign(fresh, { tabIndex: -1 })).focus({ preventScroll: true });
}

function putBlock(fresh) {
  const old = document.getElementById(fresh.id);
  if (!old) blocks.append(fresh);
  else if (Number(fresh.dataset.version) > Number(old.dataset.version)) replace(old, fresh);
}

// putRegion adds the one region that can be missing: a new conversation's entry in the list.
function putRegion(fresh) {
  const old = document.getElementById(fresh.id);
  if (!old) document.getElementById("entries").prepend(fresh);
  else if (!old.isEqualNode(fresh)) replace(old, fresh);
}

function applyChanges(changes) {
  elementsOf(changes.blocks).forEach(putBlock);
  elementsOf(changes.regions).forEach(putRegion);
  if (changes.draft_ended_at > Number(draft.dataset.after)) draft.replaceChildren();
  if (changes.begun) document.getElementById("welcome")?.remove();
  Object.assign(page, { status: changes.status, begun: changes.begun });
  document.title = `${document.querySelector("h1").textContent} · assent`;
  if (changes.status === "closed") disconnect();
}

function onChanges(event) {
  page.resume = event.lastEventId || page.resume;
  following(() => {
    connection.textContent = "";
    applyChanges(JSON.parse(event.data));
  });
  page.connected = true;
  document.dispatchEvent(new Event("changes"));
}

function onDraft(event) {
  const { html, after } = JSON.parse(event.data);
  draft.dataset.after = after;
  following(() => draft.replaceChildren(...elementsOf(html)));
}

// onError leaves a dropped connection to the browser, which gives up only on a refusal.
async function onError({ target }) {
  page.connected = false;
  following(() => (connection.textContent = "Reconnecting…"));
  if (target.readyState !== EventSource.CLOSED) return;
  retry = setTimeout(connect, reconnectPause);
  if ((await sessionStatus()) === 401) location.reload();
}

function disconnect() {
  clearTimeout(retry);
  source?.close();
}

// connect holds no stream for a hidden tab: over HTTP/1.1 a browser allows six to one server.
export function connect() {
  disconnect();
  if (document.hidden || page.status === "closed") return;
  const query = new URLSearchParams({ after: page.resume, ...(page.begun === "false" && { agent: page.agent }) });
  source = new EventSource(`${page.path}/stream?${query}`);
  source.addEventListener("changes", onChanges);
  source.addEventListener("draft", onDraft);
  source.addEventListener("reload", () => location.reload());
  source.addEventListener("error", onError);
}

document.addEventListener("visibilitychange", connect);
