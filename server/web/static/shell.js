// What every signed-in page has: fragments, local times, paging, confirmations and sign-out.

import { request, sessions, whileBusy } from "./request.js";

const briefly = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });
const fully = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", year: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" });

function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = (time.closest("li") ? briefly : fully).format(new Date(time.dateTime));
  }
}

// elementsOf takes HTML that the server rendered. No script builds any from text.
export function elementsOf(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  localiseTimes(template.content);
  return [...template.content.children];
}

// onClick also serves elements that arrive later.
export function onClick(selector, handle) {
  document.addEventListener("click", (event) => {
    const element = event.target.closest(selector);
    if (element) handle(element, event);
  });
}

// onConfirmed runs an action once its dialog is confirmed.
export function onConfirmed(id, action) {
  const dialog = document.getElementById(id);
  const opener = document.querySelector(`[data-confirm="${id}"]`);
  opener?.addEventListener("click", () => {
    dialog.returnValue = "";
    dialog.showModal();
  });
  dialog?.addEventListener("close", () => dialog.returnValue === "confirmed" && whileBusy(opener, action));
}

// showMore puts the next page in the place of its button, and moves the focus to the nearest part.
async function showMore(button) {
  const response = await request("GET", button.dataset.more);
  const fresh = elementsOf(await response.text()).filter((element) => !element.id || !document.getElementById(element.id));
  const scroller = button.closest(".scroller");
  const fromEnd = scroller && scroller.scrollHeight - scroller.scrollTop;
  button.closest(".more").replaceWith(...fresh);
  if (scroller) scroller.scrollTop = scroller.scrollHeight - fromEnd;
  (scroller ?? fresh[0]?.querySelector("a, button, summary"))?.focus();
}

async function signOut() {
  await request("DELETE", "/session");
  sessions.postMessage("out");
  forgetDrafts();
  location.replace("/signin");
}

function forgetDrafts() {
  sessionStorage.clear();
}

onClick("[data-more]", (button) => whileBusy(button, () => showMore(button)));
onClick("#signout", (button) => whileBusy(button, signOut));
sessions.addEventListener("message", ({ data }) => {
  if (data === "out") forgetDrafts();
  location.reload();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
localiseTimes(document);
