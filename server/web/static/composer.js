// The message box. Its text stays, also across a reload, until the server has the message.

import { newID, Refusal, request, whileBusy } from "./request.js";
import { onClick } from "./shell.js";
import { connect, following, scrollToEnd } from "./stream.js";

const page = document.body.dataset;
const form = document.getElementById("composer");
const box = document.getElementById("text");
const storageKey = page.viewer + page.path;
const echoWait = 1500;

// unconfirmed is the last message sent that the server is not known to have. Sending the same text
// again repeats it exactly, with its id and the proposal that it answered.
let unconfirmed;

function save() {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify({ text: box.value, unconfirmed }));
  } catch {
    // With storage off or full, only a reload loses the text.
  }
}

function restore() {
  try {
    const saved = JSON.parse(sessionStorage.getItem(storageKey)) ?? { text: "" };
    box.value ||= saved.text;
    unconfirmed = saved.unconfirmed;
  } catch {
    // With storage off there is nothing to restore.
  }
}

function edited() {
  following(() => {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight}px`;
  });
  save();
}

function isShown(message) {
  return document.querySelector(`[data-input="${message.id}"]`) !== null;
}

// confirm clears a message from the box, and keeps whatever was typed after it.
function confirm(message) {
  if (message !== unconfirmed) return;
  unconfirmed = undefined;
  if (box.value.startsWith(message.text)) box.value = box.value.slice(message.text.length).trimStart();
  edited();
}

function confirmIfShown() {
  if (unconfirmed && isShown(unconfirmed)) confirm(unconfirmed);
}

function compose() {
  return {
    id: newID(),
    text: box.value,
    agent: page.begun === "false" ? page.agent : undefined,
    reply_to: document.querySelector('#blocks .proposal:is([data-state="pending"], [data-state="escalated"])')?.dataset.proposal,
  };
}

async function send(api) {
  if (!box.value.trim()) return;
  if (unconfirmed?.text !== box.value) unconfirmed = compose();
  const message = unconfirmed;
  save();
  try {
    await request("POST", `${api}/messages`, { body: message });
  } catch (error) {
    if (error instanceof Refusal && error.status !== 401) unconfirmed = undefined;
    save();
    throw error;
  }
  confirm(message);
  scrollToEnd();
  // With no worker there is no event, and only a new stream lists the message as queued.
  setTimeout(() => isShown(message) || connect(), echoWait);
}

export function startComposer(api) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(form, () => send(api));
  });
  box.addEventListener("input", edited);
  addEventListener("resize", edited);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  onClick("#suggestion", (button) => {
    box.value = button.querySelector("span").textContent;
    box.focus();
    form.requestSubmit();
  });
  document.addEventListener("changes", confirmIfShown);
  restore();
  confirmIfShown();
  edited();
  if (matchMedia("(pointer: fine)").matches) box.focus();
}
