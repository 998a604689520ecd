const $ = (id) => document.getElementById(id);
const form = $("write"), fields = form.elements, state = $("state");
let version = $("messages").dataset.version, chosen = fields.to.value, isSending = false;
// Whether the person has used the picker since their last message.
let hasPicked = false;
// Each keeps its key until Rada has stored it, so sending again never doubles it.
const queue = JSON.parse(sessionStorage.getItem("queue") || "[]");
const files = new Map();

const pause = (seconds) => new Promise((go) => setTimeout(go, seconds * 1000));
const toEnd = () => scrollTo(0, document.body.scrollHeight);

function showQueue() {
  sessionStorage.setItem("queue", JSON.stringify(queue));
  $("waiting").replaceChildren(...queue
    .filter((one) => one.text && !document.querySelector(`[data-key="web:${one.key}"]`))
    .map((one) => Object.assign(document.createElement("li"), { className: "mine typed", textContent: one.text })));
}

// If the picked advisor is gone, nobody is picked, and the form cannot be sent until somebody is.
function showPeople(people, picked = fields.to.value) {
  const shown = [...fields.to.options].map((option) => [option.value, option.text]);
  if (JSON.stringify(shown) !== JSON.stringify(people)) {
    fields.to.replaceChildren(...people.map(([command, label]) => new Option(label, command)));
  }
  fields.to.value = picked;
}

async function giveBack(message, answer) {
  const refusal = answer.status === 409 ? await answer.json().catch(() => null) : null;
  state.textContent = refusal?.problem || state.dataset.refused;
  if (message.data) return;
  fields.text.value = `${message.text}\n${fields.text.value}`.trim();
  if (refusal) {
    const attached = new DataTransfer();
    for (const file of [...files.get(message.key) || [], ...fields.files.files]) attached.items.add(file);
    fields.files.files = attached.files;
    showPeople(refusal.people, "");
  } else if (message.to) {
    fields.to.value = message.to;
  }
}

async function flush() {
  showQueue();
  if (isSending) return;
  isSending = true;
  while (queue.length) {
    const [first] = queue, body = new FormData();
    for (const [name, value] of Object.entries(first)) body.set(name, value);
    for (const file of files.get(first.key) || []) body.append("files", file);
    const options = { method: "POST", body, headers: { accept: "application/json" } };
    if (!files.get(first.key)?.length) options.signal = AbortSignal.timeout(15000);
    const answer = await fetch("/chat", options).catch(() => null);
    if (!answer || answer.status >= 500) {
      state.textContent = state.dataset.offline;
      await pause(1);
      continue;
    }
    if (answer.ok) state.textContent = ""; else await giveBack(first, answer);
    files.delete(queue.shift().key);
    showQueue();
  }
  isSending = false;
}

function send(values, attached = []) {
  const key = crypto.getRandomValues(new Uint32Array(3)).join("-");
  queue.push({ ...values, key });
  files.set(key, attached);
  flush();
}

function show(change) {
  const wasAtEnd = innerHeight + scrollY > document.body.scrollHeight - 120;
  for (const html of change.messages) {
    const item = document.createRange().createContextualFragment(html).firstElementChild;
    const old = $(item.id), hadFocus = old?.contains(document.activeElement);
    if (old) old.replaceWith(item); else $("messages").append(item);
    if (hadFocus) { item.tabIndex = -1; item.focus({ preventScroll: true }); }
    $("empty")?.remove();
  }
  $("coming").hidden = $("stop").hidden = !change.speaker;
  $("coming").querySelector("b").textContent = change.speaker || "";
  $("coming").querySelector(".text").innerHTML = change.draft || "";
  if (change.people) showPeople(change.people);
  chosen = change.chosen || chosen;
  const isWriting = hasPicked || fields.text.value || fields.reply_to.value || fields.files.value;
  if (change.chosen && !isWriting && !queue.length) fields.to.value = chosen;
  version = change.version;
  showQueue();
  if (wasAtEnd) toEnd();
}

function listen() {
  const source = new EventSource(`/chat/events?since=${version}`);
  source.onmessage = (event) => show(JSON.parse(event.data));
  source.onerror = () => { source.close(); pause(1).then(listen); };
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target !== form) return send({ data: event.submitter.value });
  const attached = [...fields.files.files], { text, to, reply_to } = fields;
  if (!text.value.trim() && !attached.length) return;
  send({ text: text.value, to: to.value, reply_to: reply_to.value }, attached);
  hasPicked = false;
  text.value = reply_to.value = fields.files.value = "";
  if (to.value === "council") to.value = chosen;
  toEnd();
});
document.addEventListener("click", ({ target }) => {
  if (target.id === "stop") send({ text: "/stop" });
  if (!target.dataset.speaker) return;
  const isSame = fields.reply_to.value === target.dataset.reply;
  fields.reply_to.value = isSame ? "" : target.dataset.reply;
  state.textContent = isSame ? "" : `${state.dataset.reply}: ${target.dataset.speaker}`;
  if (!isSame && target.dataset.author) fields.to.value = target.dataset.author;
  fields.text.focus();
});
fields.to.addEventListener("change", () => { hasPicked = true; });
fields.files.addEventListener("change", () => {
  state.textContent = [...fields.files.files].map((file) => `📎 ${file.name}`).join("  ");
});
fields.text.addEventListener("keydown", (event) => {
  const isPlainEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (isPlainEnter && matchMedia("(pointer: fine)").matches) {
    event.preventDefault();
    form.requestSubmit();
  }
});
listen();
flush();
toEnd();
