// The box to write in. All that is in it is on disk at once, and so is each message until it has gone.
(async () => {
  const MOST_FILES = 10, MOST_BYTES = 50e6;
  const form = $("write"), words = form.dataset, box = form.elements.text, picker = $("to");
  const make = (tag, values) => Object.assign(document.createElement(tag), values);
  const say = (text) => { $("state").textContent = text; };
  // `reply` has the message's number, its speaker, and who was picked before.
  let files = [], reply = null, recording = null, reading = outbox.draftFiles().catch(() => []).then((kept) => {
    files = [...kept, ...files];
    showDraft();
  });

  function keepDraft() {
    localStorage.setItem("draft", JSON.stringify({ text: box.value, to: picker.value, reply }));
  }

  function keepFiles() {
    showDraft();
    return outbox.keepDraftFiles(files).then(tellOtherTabs).catch(() => {});
  }

  const tellOtherTabs = () => localStorage.setItem("files", newKey());

  function restoreFiles() {
    reading = reading.then(outbox.draftFiles).then((kept) => {
      files = kept;
      showDraft();
    }).catch(() => {});
  }

  function chip(text, remove) {
    const button = make("button", { type: "button", textContent: "×", onclick: remove });
    button.setAttribute("aria-label", `${words.remove}: ${text}`);
    const item = make("li");
    item.append(make("span", { textContent: text }), button);
    return item;
  }

  function showDraft() {
    const chips = files.map((file) => chip(file.isVoice ? words.voice : file.name, () => {
      files = files.filter((one) => one !== file);
      say("");
      keepFiles();
    }));
    if (reply) chips.unshift(chip(`${words.reply}: ${reply.speaker}`, endReply));
    if (recording) chips.push(recording.chip);
    $("chips").replaceChildren(...chips);
    const canRecord = Boolean(self.MediaRecorder && navigator.mediaDevices);
    $("record").hidden = !canRecord || Boolean(box.value || files.length || recording);
    $("send").hidden = !$("record").hidden;
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight + 2}px`;
  }

  function endReply() {
    if (reply?.before !== undefined) pick(reply.before);
    reply = null;
    keepDraft();
    showDraft();
  }

  // An advisor who is gone stays picked, so that Rada refuses the message and nobody else reads it.
  function pick(command) {
    if (![...picker.options].some(({ value }) => value === command)) picker.add(new Option(command, command));
    picker.value = command;
  }

  function showPeople(people, picked = picker.value) {
    const shown = [...picker.options].map((option) => [option.value, option.text]);
    if (JSON.stringify(shown) === JSON.stringify(people)) return;
    picker.replaceChildren(...people.map(([command, label]) => new Option(label, command)));
    pick(picked);
  }

  // Safari cannot always keep a File, so the bytes are kept.
  function attach(chosen, isVoice = false) {
    reading = reading.then(async () => {
      for (const file of chosen) {
        if (file.size > MOST_BYTES) say(`${file.name}: ${words.large}`);
        else files.push({ name: file.name, type: file.type, bytes: await file.arrayBuffer(), isVoice });
      }
      await keepFiles();
    }).catch((error) => say(error.message));
  }

  async function showWaiting() {
    // Only the tab in sight takes one back, or the box would get it twice.
    const all = await outbox.all().catch(() => []);
    for (const message of all.filter((one) => one.refusal && !document.hidden)) await giveBack(message);
    const waiting = all.filter((one) => !one.refusal && !document.querySelector(`[data-key="web:${one.key}"]`));
    $("waiting").replaceChildren(...waiting.map((message) => {
      const lines = [message.text, ...message.files.map((one) => one.isVoice ? "🎤" : `📎 ${one.name}`)];
      const item = make("li", { className: "mine" });
      item.append(
        make("p", { className: "bubble typed", textContent: lines.join("\n").trim() }),
        make("p", { className: "when", textContent: $("waiting").dataset.note }),
      );
      return item;
    }));
  }

  async function giveBack({ key, text, to, refusal, files: own }) {
    await reading;
    say(refusal.status === 413 ? words.large : refusal.problem.slice(0, 300));
    box.value = `${text}\n${box.value}`.trim();
    files = [...own, ...files];
    if (refusal.people) showPeople(refusal.people);
    pick(to);
    keepDraft();
    await keepFiles();
    await outbox.remove(key);
  }
  let showing = Promise.resolve();
  const showOutbox = () => (showing = showing.then(showWaiting).catch(() => {}));

  async function send() {
    const text = box.value, to = picker.value, answered = reply;
    await recording?.finish();
    await reading;
    if (!text.trim() && !files.length) return;
    if (files.length > MOST_FILES) return say(words.many);
    if (files.reduce((sum, file) => sum + file.bytes.byteLength, 0) > MOST_BYTES) return say(words.large);
    const message = { key: newKey(), at: Date.now(), text, to, reply_to: answered?.number, files };
    // With no room on the device it goes at once, and stays in the box until it has.
    const isKept = await outbox.add(message).then(() => true, () => false);
    if (!isKept && !(await outbox.post(message))?.ok) return app.showTrouble("gone");
    if (box.value.startsWith(text)) box.value = box.value.slice(text.length);
    files = [];
    if (isKept && message.files.length) tellOtherTabs();
    say("");
    if (picker.value === "council") pick("");
    endReply();
    showOutbox().then(() => tell("rada:sent"));
    app.flush();
  }

  async function record() {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => null);
    if (!stream) return say(words.noMicrophone);
    const recorder = new MediaRecorder(stream), began = Date.now();
    const recorded = new Promise((resolve) => { recorder.ondataavailable = ({ data }) => resolve(data); });
    const end = () => {
      clearInterval(clock);
      if (recorder.state !== "inactive") recorder.stop();
      for (const track of stream.getTracks()) track.stop();
      recording = null;
      showDraft();
    };
    recording = {
      chip: chip(words.recording, end),
      async finish() {
        end();
        const sound = await recorded, ending = /ogg|mp4/.exec(sound.type)?.[0] || "webm";
        attach([new File([sound], `voice.${ending}`, { type: sound.type })], true);
      },
    };
    const label = recording.chip.firstChild, clock = setInterval(() => {
      label.textContent = `${words.recording} ${new Date(Date.now() - began).toISOString().slice(14, 19)}`;
    }, 500);
    recording.chip.className = "recording";
    recorder.start();
    say("");
    showDraft();
    $("send").focus();
  }

  let sending = Promise.resolve();
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sending = sending.then(send).catch((error) => say(error.message));
  });
  form.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    say("");
    attach([...target.files]);
    reading.then(() => { target.value = ""; });
  });
  box.addEventListener("input", () => { keepDraft(); showDraft(); });
  box.addEventListener("paste", ({ clipboardData }) => {
    if (!clipboardData.getData("text")) attach([...clipboardData.files]);
  });
  box.addEventListener("keydown", (event) => {
    // Safari ends an input method's word with an Enter that only its key code tells apart.
    const isComposing = event.isComposing || event.keyCode === 229;
    if (event.key === "Enter" && !event.shiftKey && !isComposing && matchMedia("(pointer: fine)").matches) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  // The keyboard stays up for the next message.
  $("send").addEventListener("mousedown", (event) => event.preventDefault());
  $("record").addEventListener("click", record);
  picker.addEventListener("change", () => {
    if (reply) delete reply.before;
    keepDraft();
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    attach([...event.dataTransfer.files]);
  });
  document.addEventListener("click", ({ target }) => {
    const { reply: number, speaker, author } = target.dataset || {};
    if (!number) return;
    reply = { number, speaker, before: reply?.before ?? picker.value };
    if (author) pick(author);
    keepDraft();
    showDraft();
    box.focus();
  });
  document.addEventListener("visibilitychange", () => document.hidden && recording?.finish());
  // Two tabs have one draft.
  addEventListener("storage", ({ key }) => {
    if (key === "draft") restoreDraft();
    if (key === "files") restoreFiles();
  });
  document.addEventListener("rada:flushed", showOutbox);
  document.addEventListener("rada:change", ({ detail: change }) => {
    $("stop").hidden = !change.speaker;
    if (document.activeElement !== picker) showPeople(change.people);
    if (change.messages) showOutbox();
  });
  for (const name of ["rada:back", "rada:erased"]) {
    document.addEventListener(name, () => recording || sending.then(() => reading).then(() => location.reload()));
  }

  function restoreDraft() {
    const draft = JSON.parse(localStorage.getItem("draft"));
    if (!draft) return;
    box.value = draft.text;
    reply = draft.reply;
    pick(draft.to);
    showDraft();
  }
  if (!box.value) restoreDraft();
  showDraft();
  showOutbox();
})();
