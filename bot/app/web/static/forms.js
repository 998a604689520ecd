// Takes a step without leaving the page, keeps the page up to date, and keeps what is typed.
(() => {
  const LIVE = [".today", ".lists", ".life", ".goals"];
  const PATIENT = ".editor, .tick";
  const TOAST = 12000, PATIENCE = 20000, AGAIN = 2000;
  const draftKey = (form) => `form:${form.elements.here.value}:${form.id}`;
  const typedIn = (form) => [...form.elements].filter(({ name }) => /^(typed\d*|step)$/.test(name));
  const unsigned = (step) => step.slice(step.indexOf(":"));
  let requests = 0, isBusy = false, isWaiting = false, fading;

  // A draft keeps its step, which names the version that the edit began from.
  function keepDraft(form) {
    form.dataset.dirty = "";
    localStorage.setItem(draftKey(form), JSON.stringify(typedIn(form).map(({ value }) => value)));
  }

  function dropDraft(form) {
    delete form.dataset.dirty;
    localStorage.removeItem(draftKey(form));
  }

  function restoreDrafts() {
    for (const form of document.querySelectorAll("form.editor:not([data-dirty])")) {
      const values = JSON.parse(localStorage.getItem(draftKey(form)));
      if (!values) continue;
      const [step, ...fields] = typedIn(form), [kept, ...typed] = values;
      // The same step has a new signature after a new sign-in.
      if (unsigned(kept) !== unsigned(step.value)) step.value = kept;
      fields.forEach((field, number) => { field.value = typed[number] ?? field.value; });
      form.dataset.dirty = "";
      form.closest("details")?.setAttribute("open", "");
    }
  }

  function morph(page) {
    if (page.documentElement.lang !== document.documentElement.lang) return location.reload();
    Idiomorph.morph($("main"), page.getElementById("main"), {
      callbacks: {
        beforeNodeMorphed: (old) => !old.matches?.("[data-dirty], #push, .search"),
        beforeAttributeUpdated: (name) => name !== "open",
      },
    });
    restoreDrafts();
  }

  async function refresh() {
    if (isBusy) return;
    const mine = ++requests, address = new URL(location);
    address.searchParams.delete("result");
    const answer = await fetch(address).catch(() => null);
    const text = answer?.ok && await answer.text();
    if (text && mine === requests) morph(parsed(text));
  }

  function toast(...nodes) {
    clearTimeout(fading);
    $("toast").replaceChildren(...nodes);
    fading = setTimeout(function fade() {
      if ($("toast").matches(":focus-within")) fading = setTimeout(fade, TOAST);
      else $("toast").replaceChildren();
    }, TOAST);
  }

  function showSheet() {
    const dialog = $("sheet").querySelector("dialog");
    if (!dialog) return;
    dialog.close();
    dialog.showModal();
    dialog.querySelector("[name=typed]")?.focus();
    dialog.addEventListener("click", ({ target, offsetY }) => target === dialog && offsetY < 0 && dialog.close());
  }

  function showResult(form, sent, page) {
    const hasFailed = Boolean(form.id && page.getElementById(form.id)?.matches("[data-dirty]"));
    // The next item of a list may have been begun while this one was on its way.
    const box = form.matches(".adding") && form.elements.typed, said = sent.get("typed");
    const begun = box && !hasFailed && box.value !== said ? box.value.slice(box.value.startsWith(said) ? said.length : 0) : "";
    const ticked = [...form.querySelectorAll("[role=checkbox]")].findIndex(({ value }) => value === sent.get("step"));
    const scrolled = form.closest("dialog")?.scrollTop;
    const neighbour = form.closest(".row")?.nextElementSibling, opened = form.closest("details");
    delete form.dataset.dirty;
    if (form.id && !hasFailed) {
      dropDraft(form);
      for (const field of typedIn(form)) field.value = field.defaultValue ?? field.value;
    }
    $("sheet").replaceChildren(...page.getElementById("sheet").children);
    toast(...page.getElementById("toast").children);
    morph(page);
    if (opened && !hasFailed && !$("sheet").children.length) opened.open = false;
    const next = document.querySelector("[aria-invalid]") || (opened?.isConnected && opened.querySelector("summary"));
    if (next) next.focus();
    else if (!form.isConnected) (neighbour?.querySelector("button, summary") || $("main")).focus({ preventScroll: true });
    showSheet();
    if (begun) {
      box.value = begun;
      keepDraft(form);
    }
    if (ticked >= 0) {
      $("sheet").querySelector("dialog")?.scrollTo(0, scrolled);
      $("sheet").querySelectorAll("[role=checkbox]")[ticked]?.focus({ preventScroll: true });
    }
  }

  const say = (text) => toast(Object.assign(document.createElement("div"), { textContent: text }));

  async function post(body, signal) {
    const answer = await fetch("/do", { method: "POST", body, signal }).catch(() => null);
    const text = await answer?.text().catch(() => null);
    return text == null || [502, 503, 504].includes(answer.status) ? null : { status: answer.status, text };
  }

  // What was typed or ticked waits for Rada, and its key lets it count once. Any other button is for now.
  async function delivered(form, body) {
    if (!form.matches(PATIENT)) return post(body);
    for (;;) {
      const answer = await post(body, AbortSignal.timeout(PATIENCE));
      isWaiting = !answer;
      if (answer) return answer;
      say($("toast").dataset.waits);
      await new Promise((go) => setTimeout(go, AGAIN));
    }
  }

  let last = Promise.resolve();
  async function take(form, body) {
    isBusy = true;
    requests++;
    const answer = await delivered(form, body);
    isBusy = false;
    form.removeAttribute("aria-busy");
    if (answer?.status === 401) return location.reload();
    const page = parsed(answer?.text || "");
    if (page.getElementById("toast")) return showResult(form, body, page);
    const problem = page.getElementById("problem")?.textContent || $("toast").dataset.unheard;
    $("sheet").querySelector("dialog .text")?.append(problem);
    say(problem);
  }

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.getAttribute("action") !== "/do") return;
    event.preventDefault();
    if (form.hasAttribute("aria-busy")) return;
    if (isWaiting && !form.matches(PATIENT)) return say($("toast").dataset.unheard);
    form.setAttribute("aria-busy", "true");
    const body = new URLSearchParams(new FormData(form));
    body.set("key", newKey());
    if (event.submitter?.name) body.set(event.submitter.name, event.submitter.value);
    last = last.catch(() => {}).then(() => take(form, body));
  });
  document.addEventListener("input", ({ target }) => target.form?.matches(".editor") && keepDraft(target.form));
  document.addEventListener("reset", ({ target }) => {
    dropDraft(target);
    target.closest("details")?.removeAttribute("open");
    refresh();
  });
  document.addEventListener("rada:stale", () => {
    if (!document.hidden && document.body.matches(LIVE)) refresh();
  });
  document.addEventListener("visibilitychange", () => !document.hidden && !document.body.matches(LIVE) && refresh());
  document.addEventListener("rada:refresh", refresh);
  document.addEventListener("rada:erased", async () => {
    await refresh();
    document.querySelectorAll("form.editor[data-dirty]").forEach(keepDraft);
  });
  addEventListener("beforeunload", (event) => isWaiting && event.preventDefault());
  restoreDrafts();
  showSheet();
})();
