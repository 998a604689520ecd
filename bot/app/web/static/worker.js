// The service worker. The server puts VERSION, ASSETS and the outbox before it.
// It keeps no page but an empty chat, so a device holds nothing that was said.
const CACHE = `rada-${VERSION}`, SHELL = "/offline";
const WITHOUT_APP = /^\/(login$|chat\/files\/)/;

const keepShell = async () => (await caches.open(CACHE)).add(SHELL);

addEventListener("install", (event) => {
  skipWaiting();
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll([...ASSETS, SHELL])));
});

addEventListener("activate", (event) => event.waitUntil((async () => {
  for (const name of await caches.keys()) if (name !== CACHE) await caches.delete(name);
  await clients.claim();
})()));

// The language or the advisors may have changed.
addEventListener("message", (event) => event.waitUntil(keepShell().catch(() => {})));

async function pageOrShell(request) {
  const answer = fetch(request).catch(() => null);
  // With the phone's tunnel off, a request neither fails nor ends.
  const page = await Promise.race([answer, new Promise((go) => setTimeout(go, 10000))]);
  const isGone = !page || [502, 503, 504].includes(page.status);
  return (isGone && await caches.match(SHELL, { ignoreVary: true })) || await answer || Response.error();
}

addEventListener("fetch", (event) => {
  const { request } = event, { pathname } = new URL(request.url);
  if (request.method !== "GET" || pathname === "/login") return;
  if (request.mode === "navigate" && !pathname.startsWith("/chat/files/")) {
    event.respondWith(pageOrShell(request));
  } else if (pathname.startsWith("/static/")) {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((kept) => kept || fetch(request)));
  }
});

addEventListener("sync", (event) => event.waitUntil(outbox.flush().then((why) => {
  if (why === "gone") throw new Error("The browser will try again.");
})));

addEventListener("push", (event) => {
  const { title, body, url, tag, silent } = event.data.json();
  navigator.setAppBadge?.().catch(() => {});
  event.waitUntil(registration.showNotification(title, {
    body, tag, silent, renotify: Boolean(tag), data: url,
    icon: "/static/icon-192.png", badge: "/static/badge.png",
  }));
});

async function openAt(url) {
  // A page is not controlled after a hard reload, or if it loaded while the worker was installed.
  const windows = await clients.matchAll({ type: "window", includeUncontrolled: true });
  const window = windows.find((one) => !WITHOUT_APP.test(new URL(one.url).pathname));
  if (!window) return clients.openWindow(url);
  window.postMessage({ open: url });
  return window.focus().catch(() => {});
}

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openAt(event.notification.data));
});

addEventListener("pushsubscriptionchange", (event) => event.waitUntil((async () => {
  const { endpoint, keys } = (
    event.newSubscription || await registration.pushManager.subscribe(event.oldSubscription.options)
  ).toJSON();
  await fetch("/push", { method: "POST", body: JSON.stringify({ endpoint, ...keys }) });
})()));
