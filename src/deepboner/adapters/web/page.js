// Gradio runs this once, with `element` as the root of page.html.

const BUSY_MS = 350;
const IDLE_MS = 5000;
const UNREACHABLE = "DeepBoner cannot be reached. This page keeps trying.";

const find = (selector) => element.querySelector(selector);
const log = find("#thread");
let thread, latest, said, timer;
let following = false;
let looks = 0;

function newThread() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function open() {
  if (!/^#[0-9a-f]{16}$/.test(location.hash)) history.replaceState(null, "", address(newThread()));
  thread = location.hash.slice(1);
  latest = 0;
  // The server keeps no copy of what was typed, which may describe a patient. It lasts as long as this tab.
  said = JSON.parse(sessionStorage.getItem(thread) ?? "[]");
  following = true;
  log.replaceChildren();
  complain("");
  scrollTo(0, 0);
  look([...said]);
}

function address(id) {
  return `${location.pathname}${location.search}#${id}`;
}

async function ask(path, options) {
  const response = await fetch(`/threads/${path}`, options).catch(() => null);
  if (response?.ok) return response;
  if (!response || (response.status >= 500 && response.status !== 503)) throw new Error(UNREACHABLE);
  const text = await response.text();
  const detail = text.startsWith("{") ? JSON.parse(text).detail : text;
  throw new Error(typeof detail === "string" ? detail : "That message could not be read.");
}

// `earlier` holds messages from before a reload, which go back between the replies.
async function look(earlier = []) {
  clearTimeout(timer);
  const mine = ++looks;
  let news;
  try {
    news = await (await ask(`${thread}?after=${latest}`)).json();
    if (mine !== looks) return;
    if (find("#trouble").dataset.passing) complain("");
  } catch (error) {
    if (mine !== looks) return;
    complain(error.message, true);
  }
  find("#working").dataset.state = news?.running ? "running" : news?.working ? "working" : "";
  for (const post of news?.posts ?? []) {
    while (earlier.length && earlier[0].after < post.number) showSaid(earlier.shift());
    showReply(post);
  }
  earlier.forEach(showSaid);
  if (news?.posts.length) follow();
  timer = setTimeout(look, news?.working ? BUSY_MS : IDLE_MS);
}

function showReply(post) {
  log.insertAdjacentHTML("beforeend", post.html);
  latest = post.number;
}

function showSaid({ text, names }) {
  const bubble = document.createElement("p");
  bubble.className = "said";
  bubble.textContent = text;
  for (const name of names) bubble.appendChild(document.createElement("small")).textContent = name;
  log.append(bubble);
  return bubble;
}

// Keep up with the replies, and come to rest at the top of a result, where the answer is.
function follow() {
  if (!following) return;
  const last = [...log.querySelectorAll(".said, .result")].at(-1);
  const top = last ? last.getBoundingClientRect().top + scrollY - 72 : 0;
  const running = find("#working").dataset.state === "running" && !last?.matches(".result");
  scrollTo({ top: running ? document.documentElement.scrollHeight : top });
}

function complain(text, passing = false) {
  find("#trouble").textContent = text;
  find("#trouble").dataset.passing = passing ? "yes" : "";
}

async function send({ text, label = text, files = [], session = null, deep = false }) {
  const [to, kept] = [thread, said];
  const entry = { text: label, names: files.map((file) => file.orig_name), after: latest };
  const bubble = showSaid(entry);
  const body = JSON.stringify({ text: text.toWellFormed(), deep, session, files: files.map((file) => file.path) });
  complain("");
  following = true;
  follow();
  try {
    await ask(to, { method: "POST", headers: { "content-type": "application/json" }, body });
  } catch (error) {
    bubble.remove();
    complain(error.message === UNREACHABLE ? "Not sent: DeepBoner cannot be reached." : `Not sent. ${error.message}`);
    return false;
  }
  look();
  kept.push(entry);
  try {
    sessionStorage.setItem(to, JSON.stringify(kept));
  } catch {
    // With the storage full, a reload shows only the replies.
  }
  return true;
}

function restore(text) {
  const box = document.querySelector("#message textarea");
  box.value ||= text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

element.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.id === "new-thread") {
    location.assign(address(newThread()));
    document.querySelector("#message textarea").focus();
  } else if (button?.dataset.command) {
    send({ text: button.dataset.command, label: button.textContent, session: button.dataset.session });
  } else if (button?.closest("#examples")) {
    send({ text: button.textContent, deep: document.querySelector("#depth :checked").value === "Deep" });
  } else if (event.target.closest("summary")) {
    following = false;
  }
});
for (const gesture of ["wheel", "touchmove"]) addEventListener(gesture, () => (following = false), { passive: true });
addEventListener("hashchange", open);

window.deepboner = {
  // Gradio shows an attached file as a bare icon.
  nameFiles(box) {
    const names = (box?.files ?? []).map((file) => file.orig_name).join(", ");
    document.querySelector("#dock").style.setProperty("--names", `"${CSS.escape(names)}"`);
  },
  // Gradio puts what this returns in the box. Text that could not be sent comes back later.
  submit(box, depth) {
    const [text, files] = [box?.text?.trim() ?? "", box?.files ?? []];
    if (text || files.length) send({ text, files, deep: depth === "Deep" }).then((sent) => sent || restore(text));
    return { text: "", files: [] };
  },
};
open();
