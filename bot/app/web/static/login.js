// Telegram opens a Mini App with its signed data after the #.
const data = new URLSearchParams(location.hash.slice(1)).get("tgWebAppData");

async function clearDevice() {
  localStorage.clear();
  sessionStorage.clear();
  await outbox.clear();
  navigator.clearAppBadge?.().catch(() => {});
  const worker = await navigator.serviceWorker?.getRegistration();
  for (const notification of await worker?.getNotifications?.() || []) notification.close();
  await (await worker?.pushManager?.getSubscription())?.unsubscribe();
  await worker?.unregister();
  for (const name of await self.caches?.keys() || []) await caches.delete(name);
}

(async () => {
  if (document.body.matches(".signed-out")) await clearDevice().catch(() => {});
  if (!data) return;
  const answer = await fetch("/login", { method: "POST", body: data });
  if (answer.ok) location.replace("/today");
})();
