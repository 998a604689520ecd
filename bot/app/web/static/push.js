// The switch that has this device ring.
(async () => {
  const words = $("push").dataset, toggle = $("push-switch");
  const say = (text) => { $("push-state").textContent = text; };
  const key = Uint8Array.from(atob(words.key.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  if (!isSecureContext) return say(words.insecure);
  if (!self.PushManager || !self.Notification) return say(words.install);
  if (Notification.permission === "denied") return say(words.blocked);
  const { pushManager } = await navigator.serviceWorker.ready;

  function post(subscription, address = "/push") {
    const { endpoint, keys } = subscription?.toJSON() || {};
    return fetch(address, { method: "POST", body: JSON.stringify(subscription && { endpoint, ...keys }) });
  }

  // Gives the problem, if there is one.
  async function turnOn() {
    if (await Notification.requestPermission() !== "granted") return words.blocked;
    await (await pushManager.getSubscription())?.unsubscribe();
    const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
    const answer = await post(subscription, "/push?try");
    if (answer.ok) return "";
    await subscription.unsubscribe();
    return answer.text();
  }

  async function turnOff() {
    await post(null);
    await (await pushManager.getSubscription())?.unsubscribe();
    return "";
  }

  const own = await pushManager.getSubscription();
  if (words.known && !own) await post(null);
  toggle.checked = Boolean(words.known && own);
  toggle.disabled = false;
  say(toggle.checked ? words.on : words.off);
  toggle.addEventListener("change", async () => {
    const problem = await (toggle.checked ? turnOn() : turnOff()).catch(() => words.failed);
    if (problem) toggle.checked = !toggle.checked;
    say(problem || (toggle.checked ? words.on : words.off));
    tell("rada:refresh");
  });
})();
