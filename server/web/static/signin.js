// The sign-in page, which also stands in for any page that needs a cookie.

import { request, sessions, sessionStatus, whileBusy } from "./request.js";

const form = document.getElementById("signin");
const destination = location.pathname === "/signin" ? "/" : location.origin + location.pathname + location.search;

async function signIn(token, replace) {
  try {
    await request("POST", "/session", { body: { token, replace } });
  } catch (error) {
    if (error.status !== 409) throw error;
    offerSwitch(token, error.message);
    return;
  }
  sessions.postMessage("in");
  location.replace(destination);
}

function offerSwitch(token, detail) {
  form.hidden = true;
  document.getElementById("switch").hidden = false;
  document.getElementById("switch-detail").textContent = detail;
  document.getElementById("replace").onclick = () => whileBusy(form, () => signIn(token, true));
  document.getElementById("stay").focus();
}

function takeTokenFromAddress() {
  const token = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  if (token && location.pathname === "/signin") whileBusy(form, () => signIn(token, false));
}

// A link from another site arrives without the cookie, which is SameSite=Strict.
async function continueIfSignedIn() {
  if (location.pathname !== "/signin" && (await sessionStatus()) === 204) location.replace(destination);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  whileBusy(form, () => signIn(document.getElementById("token").value, false));
});
addEventListener("hashchange", takeTokenFromAddress);
sessions.addEventListener("message", continueIfSignedIn);
takeTokenFromAddress();
continueIfSignedIn();
