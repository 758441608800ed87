// The chat page. Everything that it does goes through the JSON API.

import { startComposer } from "./composer.js";
import { newID, request, whileBusy } from "./request.js";
import { onClick, onConfirmed } from "./shell.js";
import { connect, scrollToEnd } from "./stream.js";

const api = document.body.dataset.path.replace("/c/", "/v1/conversations/");

function post(path) {
  return request("POST", `${api}/${path}`, { id: newID() });
}

onClick("[data-decide]", (button, event) => {
  // The second click of a double click could land on a new proposal, unread.
  if (event.detail > 1) return;
  const card = button.closest("[data-proposal]");
  whileBusy(card, () => post(`proposals/${card.dataset.proposal}/${button.dataset.decide}`));
});

onClick("#stop", (button) => {
  document.getElementById("text").focus();
  whileBusy(button, () => post("cancel"));
});

onConfirmed("confirm-close", () => post("close"));

onConfirmed("confirm-delete", async () => {
  await request("DELETE", api).catch((error) => {
    if (error.status !== 404) throw error;
  });
  location.replace("/");
});

if (document.getElementById("composer")) startComposer(api);
scrollToEnd();
connect();
