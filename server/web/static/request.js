// Requests to the server, and how their failures are shown.

const retryPauses = [500, 1000, 2000, 4000];

// Refusal is the server's own answer that it will not do something.
export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

// newID works on plain HTTP too, where crypto.randomUUID is missing.
export function newID() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// request tries again while the server is away, so whatever it sends must be safe to repeat.
export async function request(method, path, { body, id } = {}) {
  const headers = { ...(body && { "Content-Type": "application/json" }), ...(id && { "Idempotency-Key": id }) };
  for (let attempt = 0; ; attempt++) {
    const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => null);
    if (response?.ok) return response;
    if (response && response.status < 500) throw await refusalOf(response);
    if (attempt === retryPauses.length) throw new Error("The server did not answer, so this may not have arrived. It is safe to try again.");
    await new Promise((resolve) => setTimeout(resolve, retryPauses[attempt]));
  }
}

async function refusalOf(response) {
  const problem = await response.json().catch(() => ({}));
  return new Refusal(response.status, problem.detail ?? `The server refused with status ${response.status}. Reload the page.`);
}

// sessionStatus is 204 with a good cookie, 401 without, and 0 if the server is away.
export function sessionStatus() {
  return fetch("/session").then((response) => response.status, () => 0);
}

export function showProblem(text) {
  document.getElementById("problem").textContent = text;
}

// whileBusy runs one action at a time for a control, and shows why it failed. The control is not
// disabled, which would take the focus from it.
export async function whileBusy(control, action) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  showProblem("");
  try {
    await action();
  } catch (error) {
    showProblem(error.message);
    if (error.status === 401 && document.body.dataset.viewer) location.reload();
  } finally {
    control.ariaBusy = null;
  }
}

// sessions tells the other tabs when someone signs in or out.
export const sessions = new BroadcastChannel("assent-session");
