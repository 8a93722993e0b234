// Every page works without this. With it, the parts marked data-live follow the service, a filter
// applies as it is typed, and a form marked data-stays keeps what was typed when it is answered.

const POLL_MILLISECONDS = 1000;
const POLLS_BETWEEN_FETCHES = 10; // times such as "5 minutes ago" change by themselves
const TYPING_MILLISECONDS = 250;

// The origin has no password in it, and fetch refuses an address that does.
const request = (path, options) => fetch(location.origin + path, options);
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const liveParts = () => [...document.querySelectorAll("[data-live]")];
const served = new Map(liveParts().map((part) => [part.id, part.innerHTML]));
let newestFetch = 0;

async function refresh() {
  const number = ++newestFetch;
  const response = await request(location.pathname + location.search);
  const page = await parse(response);
  if (!response.ok || number !== newestFetch) return;
  for (const part of liveParts()) {
    const fresh = page.getElementById(part.id)?.innerHTML;
    const isInUse = part.querySelector(".removal[open], input:focus");
    if (fresh !== undefined && fresh !== served.get(part.id) && !isInUse) replace(part, fresh);
  }
}

// The server escapes everything, so its markup is safe to insert. The reader keeps their place.
function replace(part, html) {
  const stops = () => [...part.querySelectorAll("a, button, summary, [tabindex]")];
  const focused = stops().indexOf(document.activeElement);
  const scrolled = [...part.querySelectorAll(".scrolls")].map((each) => each.scrollLeft);
  served.set(part.id, html);
  part.innerHTML = html;
  part.querySelectorAll(".scrolls").forEach((each, at) => (each.scrollLeft = scrolled[at] ?? 0));
  stops()[focused]?.focus({ preventScroll: true });
}

async function follow() {
  for (let seen = null, polls = 1; ; polls++) {
    await pause(POLL_MILLISECONDS);
    if (document.hidden) continue;
    try {
      const version = await (await request("/version")).text();
      if (version !== seen || polls % POLLS_BETWEEN_FETCHES === 0) await refresh();
      seen = version;
      document.body.classList.remove("unreachable");
    } catch {
      document.body.classList.add("unreachable");
    }
  }
}

function filterAsTyped(form) {
  let timer;
  const apply = () => {
    const filled = [...new FormData(form)].filter(([, value]) => value !== "");
    history.replaceState(null, "", `?${new URLSearchParams(filled)}`);
    refresh();
  };
  form.querySelector("[data-needless-with-script]").hidden = true;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_MILLISECONDS);
  });
}

async function submitInPlace(form, submitter) {
  const messages = document.getElementById("messages");
  const say = (tone, role, ...nodes) => {
    const notice = Object.assign(document.createElement("p"), { className: `notice ${tone}`, role });
    notice.append(...nodes);
    messages.replaceChildren(notice);
  };
  say("busy", "status", "Working…");
  try {
    const body = new URLSearchParams(new FormData(form, submitter));
    const response = await request(form.getAttribute("action"), { method: "POST", body });
    if (response.redirected) return location.assign(new URL(response.url).pathname);
    const told = (await parse(response)).querySelector(response.ok ? "[role=status]" : "[role=alert]");
    const nodes = told?.childNodes ?? [response.statusText];
    say(response.ok ? "ok" : "failed", response.ok ? "status" : "alert", ...nodes);
  } catch {
    say("failed", "alert", "UWM does not answer. Is it still running?");
  }
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if ("stays" in form.dataset) {
    event.preventDefault();
    submitInPlace(form, submitter);
  } else if (submitter?.dataset.busy) {
    const label = submitter.textContent;
    submitter.textContent = submitter.dataset.busy;
    addEventListener("pageshow", () => (submitter.textContent = label), { once: true });
  }
});

// The editor's table follows a choice made with the pointer. With the keyboard, each arrow key would
// be a choice, so there the button does it.
for (const control of document.querySelectorAll("[data-applies]")) {
  let byKey = false;
  control.addEventListener("keydown", () => (byKey = true));
  control.addEventListener("pointerdown", () => (byKey = false));
  control.addEventListener("change", () => byKey || control.form.requestSubmit(control.form.querySelector("button")));
}

// A browser may scroll a frame to its first record before it knows the frame's width, and so miss.
addEventListener("load", () => {
  for (const frame of document.querySelectorAll("iframe[src*='#']")) {
    requestAnimationFrame(() => frame.contentWindow.location.replace(frame.src));
  }
});

document.querySelectorAll("[data-filter]").forEach(filterAsTyped);
if (liveParts().length) follow();
