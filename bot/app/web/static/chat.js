// Shows the conversation. The scroller runs from the bottom up, so it follows whatever grows.
(() => {
  const scroller = $("scroller"), messages = $("messages");
  const toEnd = () => scroller.scrollTo(0, 0);

  function tidyDays() {
    let last;
    for (const heading of scroller.querySelectorAll(".day")) {
      if (heading.dataset.day === last) heading.remove();
      last = heading.dataset.day;
    }
  }

  function put(html) {
    const items = [...parsed(html).body.children], item = items.at(-1), old = $(item.id);
    const newest = messages.querySelectorAll(":scope > [id^=m]");
    const hadFocus = old?.contains(document.activeElement);
    if (old) old.replaceWith(item);
    else if (!(Number(item.id.slice(1)) < Number(newest[newest.length - 1]?.id.slice(1)))) messages.append(...items);
    if (hadFocus) {
      item.tabIndex = -1;
      item.focus({ preventScroll: true });
    }
    $("empty")?.remove();
  }

  document.addEventListener("rada:change", ({ detail: change }) => {
    if (!messages.dataset.version) return;
    const isAtEnd = scroller.scrollTop > -40;
    change.messages?.forEach(put);
    messages.dataset.version = change.version ?? messages.dataset.version;
    tidyDays();
    $("coming").hidden = !change.speaker;
    $("coming").querySelector(".who").textContent = change.speaker;
    $("coming").querySelector(".text").innerHTML = change.draft;
    if (isAtEnd) toEnd();
  });

  let loading;
  function showEarlier() {
    loading ??= (async () => {
      const link = $("earlier").querySelector("a"), answer = await fetch(link.href);
      if (!answer.ok) return;
      const page = parsed(await answer.text()), following = page.querySelector("#earlier a");
      const top = scroller.scrollTop;
      $("past").prepend(...page.getElementById("messages").children);
      if (following) link.href = following.getAttribute("href"); else $("earlier").remove();
      tidyDays();
      scroller.scrollTop = top;
      watcher.disconnect();
      if (following) setTimeout(() => watcher.observe($("earlier")));
    })().catch(() => {}).finally(() => { loading = null; });
    return loading;
  }
  const watcher = new IntersectionObserver(
    (entries) => entries.at(-1).isIntersecting && showEarlier(),
    { root: scroller, rootMargin: "400px" },
  );
  if ($("earlier")) watcher.observe($("earlier"));
  $("earlier")?.addEventListener("click", (event) => { event.preventDefault(); showEarlier(); });

  // A notification or a search may name a message that lies further back.
  async function showNamed() {
    const id = location.hash.slice(1);
    for (let tries = 0; /^m\d+$/.test(id) && !$(id) && $("earlier") && tries < 8; tries++) await showEarlier();
    $(id)?.classList.add("marked");
    $(id)?.scrollIntoView({ block: "center" });
  }
  addEventListener("hashchange", showNamed);
  showNamed();

  scroller.addEventListener("scroll", () => { $("down").hidden = scroller.scrollTop > -400; }, { passive: true });
  $("down").addEventListener("click", toEnd);
  document.addEventListener("rada:sent", toEnd);

  // A tap is for how things stand now, so it never waits for a connection.
  scroller.addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = event.target;
    if (form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", "true");
    await tap({ data: event.submitter.value });
    form.removeAttribute("aria-busy");
  });

  async function tap(values) {
    const answer = await outbox.post({ ...values, key: newKey(), at: Date.now(), files: [] });
    if (!answer?.ok) app.showTrouble(answer?.status === 401 ? "signedOut" : "gone");
  }
  $("stop")?.addEventListener("click", () => tap({ text: "/stop" }));
})();
