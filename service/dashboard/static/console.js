// The console is a plain form. This adds Ctrl+Enter, the cursor at a mistake, and live mode.

const POLL_MILLISECONDS = 1000;

const form = document.querySelector("form.editor");
const { q: editor, live } = form.elements;
const status = form.querySelector("output");
const result = () => document.getElementById("result");

editor.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

// Live mode watches the query that was run, so one that has been edited since is run first.
live.addEventListener("change", () => {
  if (live.checked && (editor.value !== editor.defaultValue || !result())) form.requestSubmit();
});

if (editor.dataset.line) selectMistake(Number(editor.dataset.line), Number(editor.dataset.column));
if (result()) follow(editor.defaultValue, result().dataset.revision);

function selectMistake(line, column) {
  const lines = editor.value.split("\n");
  // The server counts characters, of which an emoji is one, but here it is two.
  const lead = [...lines[line - 1]].slice(0, column - 1).join("");
  const start = [...lines.slice(0, line - 1), lead].join("\n").length;
  const [word] = editor.value.slice(start).match(/^(?:[^\s()]+|.?)/);
  editor.setSelectionRange(start, start + word.length);
}

// The server renders the rows, so that they are escaped in one place only.
async function follow(q, since) {
  for (;;) {
    status.value = live.checked ? await refresh(q, since) : "";
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

async function refresh(q, since) {
  const number = new URLSearchParams(location.search).get("page") ?? 1;
  const asked = new URLSearchParams({ q, since, seen: result().dataset.revision, page: number });
  try {
    // The origin has no password in it, and fetch refuses an address that does.
    const response = await fetch(`${location.origin}/query/live?${asked}`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) return page.querySelector("[role=alert]")?.textContent ?? response.statusText;
    if (response.status === 200) result().replaceWith(page.getElementById("result"));
    return editor.value === q ? "Watching for changes" : "Run the edited query to watch it";
  } catch {
    return "UWM does not answer. Trying again…";
  }
}
