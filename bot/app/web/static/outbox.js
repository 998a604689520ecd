// What the person has written and Rada has not yet stored. The pages and the worker share it.
// A message keeps its key however often it is sent, so Rada takes it once.
const outbox = (() => {
  const STORES = ["messages", "draft"];
  let opened, flushing;

  function database() {
    opened ??= new Promise((resolve, reject) => {
      const request = indexedDB.open("rada", 1);
      request.onupgradeneeded = () => {
        for (const name of STORES) request.result.createObjectStore(name, { keyPath: "key" });
      };
      request.onsuccess = () => {
        request.result.onclose = () => { opened = null; };
        resolve(request.result);
      };
      request.onerror = () => reject(request.error);
    });
    return opened;
  }

  // It ends once the change is on disk.
  async function transact(work) {
    const transaction = (await database()).transaction(STORES, "readwrite");
    const request = work(...STORES.map((name) => transaction.objectStore(name)));
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request?.result);
      transaction.onabort = () => reject(transaction.error);
    });
  }

  const all = async () => (await transact((messages) => messages.getAll())).sort((a, b) => a.at - b.at);
  const remove = (key) => transact((messages) => messages.delete(key));

  function post(message) {
    const body = new FormData();
    for (const name of ["key", "text", "to", "reply_to", "data"]) body.set(name, message[name] || "");
    body.set("age", Math.max(0, Math.round((Date.now() - message.at) / 1000)));
    for (const { name, type, bytes, isVoice } of message.files) {
      body.append(isVoice ? "voice" : "files", new Blob([bytes], { type }), name);
    }
    const signal = AbortSignal.timeout(message.files.length ? 900000 : 15000);
    const headers = { accept: "application/json" };
    return fetch("/chat", { method: "POST", body, headers, signal }).catch(() => null);
  }

  // One that Rada refuses stays, with its problem, until the chat has put it back into the box.
  async function sendAll() {
    for (let first; (first = (await all()).find((one) => !one.refusal)); ) {
      const answer = await post(first);
      if (!answer || answer.status >= 500 || [408, 429].includes(answer.status)) return "gone";
      if (answer.status === 401) return "signedOut";
      if (answer.ok) {
        await remove(first.key);
        continue;
      }
      const text = await answer.text();
      const refusal = answer.status === 409 ? JSON.parse(text) : { status: answer.status, problem: text };
      await transact((messages) => messages.put({ ...first, refusal }));
    }
    return "";
  }

  return {
    all,
    remove,
    post,
    // The draft's files go in the same step, so they are never both sent and still in the box.
    add: (message) => transact((messages, draft) => {
      messages.put(message);
      if (message.files.length) draft.clear();
    }),
    draftFiles: async () => (await transact((_, draft) => draft.get("files")))?.files || [],
    keepDraftFiles: (files) => transact((_, draft) => draft.put({ key: "files", files })),
    clear: () => transact((messages, draft) => { messages.clear(); draft.clear(); }),
    // Gives "", or why some have to wait.
    flush: () => (flushing = (flushing || Promise.resolve()).catch(() => {}).then(sendAll)),
  };
})();
