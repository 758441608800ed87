// The staff's pages. Everything that they do goes through the JSON API.

import { newID, request, whileBusy } from "./request.js";
import "./shell.js";

const findings = { happened: true, absent: false };

// ids holds each decision's id, so that sending it again after a failure repeats it.
const ids = new Map();

function idOf(decision) {
  if (!ids.has(decision)) ids.set(decision, newID());
  return ids.get(decision);
}

// wordsFor says "done" only for a receipt.
function wordsFor(choice, status, outcome) {
  if (status === 202) return "Stored, and not finished yet. The timeline will show what comes of it.";
  if (choice === "reject") return "Rejected. Nothing was changed.";
  if (choice in findings) return `Recorded as ${findings[choice] ? "done" : "not done"}.`;
  if (outcome.unknown) return "Approved, but the outcome is unknown. An operator must check it.";
  if (outcome.refused) return "Approved, but not done. The timeline says why.";
  if (outcome.receipts?.length) return "Approved, and done.";
  if (outcome.held) return "Approved. The write is on hold, and goes on when it is resumed.";
  return "Approved, but not done. The timeline says why.";
}

async function settle(form, button) {
  const body = { reason: form.elements.reason.value, happened: findings[button.value] };
  const { action } = button.dataset;
  const response = await request("POST", action, { body, id: idOf(action + JSON.stringify(body)) });
  if (document.getElementById("timeline") && response.status === 200) return location.reload();
  const settled = form.nextElementSibling;
  settled.textContent = wordsFor(button.value, response.status, await response.json());
  [form.hidden, settled.hidden] = [true, false];
  settled.focus();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches(".settle")) return;
  event.preventDefault();
  form.elements.reason.value = form.elements.reason.value.trim();
  if (form.reportValidity()) whileBusy(form, () => settle(form, event.submitter));
});

const zone = document.getElementById("zone");
if (zone) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
