// Every view has this: the line to Rada, the counts of news, and charts that answer a touch.
const $ = (id) => document.getElementById(id);
const tell = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

const app = (() => {
  const SILENCE = 35000;
  const title = document.title;
  let source, timer, edition, newest, erasures, trouble = "";

  // `why` is "gone", "signedOut" or "".
  function showTrouble(why) {
    if (trouble === "signedOut") return;
    trouble = why;
    $("link").textContent = why && $("link").dataset[why];
  }

  function showNews({ due, unread }) {
    if (isReading()) unread = 0;
    for (const [id, count] of [["news-today", due], ["news-chat", unread]]) {
      $(id).textContent = count;
      $(id).hidden = !count;
    }
    const all = due + unread;
    document.title = all ? `(${all}) ${title}` : title;
    navigator.setAppBadge?.(all).catch(() => {});
  }

  const isReading = () => Boolean($("messages")?.dataset.version) && !document.hidden;

  // An answer that a page in sight has got does not ring.
  async function confirm(number) {
    if (document.hidden || number === newest) return;
    newest = number;
    fetch(`/seen/${number}${isReading() ? "?read" : ""}`, { method: "POST" }).catch(() => {});
    if (isReading()) closeNotifications();
  }

  async function closeNotifications() {
    const worker = await navigator.serviceWorker?.getRegistration();
    for (const one of await worker?.getNotifications?.() || []) one.close();
  }

  // A view that is open, a form that was left half edited and a notification may hold erased words.
  function followErasures(count) {
    const isNewHere = erasures !== undefined && erasures !== count;
    const isNewToDevice = Number(localStorage.getItem("erasures")) !== count;
    erasures = count;
    if (isNewToDevice) {
      for (const key of Object.keys(localStorage)) if (key.startsWith("form:")) localStorage.removeItem(key);
      localStorage.setItem("erasures", count);
      closeNotifications();
    }
    if ($("toast") ? isNewHere || isNewToDevice : isNewHere) {
      if ($("toast") || $("write")) tell("rada:erased"); else location.reload();
    }
  }

  function hear(change) {
    if (change.is_signed_out) return signedOut();
    if (document.body.matches(".offline")) return tell("rada:back");
    const wasGone = trouble === "gone";
    showTrouble("");
    tell("rada:change", change);
    followErasures(change.erasures);
    if (wasGone || (edition !== undefined && edition !== change.edition)) tell("rada:stale");
    if (wasGone) flush();
    edition = change.edition;
    showNews(change);
    confirm(change.newest);
  }

  function signedOut() {
    hangUp();
    showTrouble("signedOut");
    const isTyping = $("write")?.elements.text.value || $("waiting")?.children.length;
    if (!isTyping && !document.querySelector("[data-dirty]")) location.reload();
  }

  function hangUp() {
    clearTimeout(timer);
    source?.close();
    edition = undefined;
  }

  async function lost() {
    hangUp();
    timer = setTimeout(listen, 2000);
    const answer = await fetch("/seen/0", { method: "POST", signal: AbortSignal.timeout(1900) }).catch(() => null);
    if (answer?.status === 401) signedOut(); else if (!answer?.ok) showTrouble("gone");
  }

  function listen() {
    hangUp();
    const since = $("messages")?.dataset.version;
    source = new EventSource(since ? `/events?since=${since}` : "/events");
    timer = setTimeout(lost, SILENCE);
    source.onerror = lost;
    source.onmessage = (event) => {
      clearTimeout(timer);
      timer = setTimeout(lost, SILENCE);
      hear(JSON.parse(event.data));
    };
  }

  let retry;
  async function flush() {
    clearTimeout(retry);
    const why = await outbox.flush().catch(() => "");
    if (why) showTrouble(why);
    if (why === "gone") {
      retry = setTimeout(flush, 3000);
      navigator.serviceWorker?.ready.then((worker) => worker.sync?.register("outbox")).catch(() => {});
    }
    tell("rada:flushed");
  }

  // A browser allows six connections to a server, so of the hidden tabs only one listens.
  let leave;
  document.addEventListener("visibilitychange", () => {
    leave?.abort();
    if (!document.hidden) {
      listen();
      flush();
      return tell("rada:stale");
    }
    hangUp();
    const { signal } = (leave = new AbortController());
    navigator.locks?.request("listening", { signal }, () => {
      listen();
      return new Promise((end) => signal.addEventListener("abort", end));
    }).catch(() => {});
  });
  addEventListener("pagehide", () => { leave?.abort(); hangUp(); });
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  addEventListener("online", () => { listen(); flush(); });
  addEventListener("offline", () => showTrouble("gone"));
  addEventListener("DOMContentLoaded", () => {
    if (document.body.matches(".offline")) showTrouble("gone");
    listen();
    flush();
  });

  navigator.serviceWorker?.register("/sw.js").then((worker) => {
    if ($("messages")?.dataset.version) worker.active?.postMessage("shell");
  }).catch(() => {});
  navigator.serviceWorker?.addEventListener("message", ({ data }) => {
    const isHere = new URL(data.open, location).pathname === location.pathname && !location.search;
    location.assign(data.open);
    if (isHere) location.reload();
  });

  return { flush, showTrouble, signedOut };
})();

// A chart's table has its values in words, each row with its place.
function pointAt(plot, choose) {
  const figure = plot.closest("figure"), rows = [...figure.querySelectorAll("tbody tr")].reverse();
  const cursor = plot.querySelector(".cursor"), at = choose(rows, Number(plot.dataset.at ?? rows.length - 1));
  const row = rows[at], [label, ...values] = [...row.cells].map((cell) => cell.textContent.trim());
  plot.dataset.at = at;
  for (const name of ["x1", "x2"]) cursor.setAttribute(name, `${row.dataset.x}%`);
  cursor.removeAttribute("visibility");
  figure.querySelector(".readout b").textContent = values.join(" · ");
  figure.querySelector(".readout span").textContent = label;
}

for (const name of ["pointerdown", "pointermove"]) {
  document.addEventListener(name, ({ target, clientX }) => {
    const plot = target.closest?.(".plot");
    if (!plot) return;
    const { left, width } = plot.getBoundingClientRect(), x = (clientX - left) / width * 100;
    pointAt(plot, (rows) => {
      const distances = rows.map((row) => Math.abs(row.dataset.x - x));
      return distances.indexOf(Math.min(...distances));
    });
  });
}

document.addEventListener("keydown", ({ target, key }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (step && target.matches?.(".plot")) {
    pointAt(target, (rows, at) => Math.max(0, Math.min(rows.length - 1, at + step)));
  }
});
