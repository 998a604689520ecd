"""Opens a turn, in the caller's transaction: finds its conversation and records what starts it."""

from bot.chat import skill_review, tasks, topics
from bot.events import JobRun, Wake
from bot.intake import filing
from bot.intake.fetching import Received
from bot.memory.recall import is_untrusted
from bot.models.base import UserMessage
from bot.models.pool import can_see, can_summarise
from bot.porting import profile_offer
from bot.proactive import announcing
from bot.services import Services
from bot.turns import envelope, riders
from bot.turns.history import History
from bot.turns.prompt import Prompt, Window
from state import logs
from state.conversations import Conversation
from state.notices import Notice
from workspaces.persona import Persona


def chosen_persona(services: Services, chat: str) -> str:
    name = topics.persona_of(services, chat) or services.store.db.note(f"persona:{chat}")
    return name if services.home.has_persona(name) else services.home.default_persona()


def choose_persona(services: Services, chat: str, name: str) -> None:
    services.store.db.set_note(f"persona:{chat}", name)
    conversation = services.store.conversations.current(chat)
    if conversation and conversation.persona != name:
        services.store.conversations.end(conversation)


def open_for_messages(services: Services, batch: list[Received]) -> int | None:
    """None if there is nothing in them that the model could answer."""
    chat, text = batch[0].message.chat, "\n".join(received.text for received in batch)
    persona = services.persona(chosen_persona(services, chat))
    conversation = _conversation(services, chat, persona)
    skill_review.ask(services, chat, persona)
    profile_offer.show(services, chat, persona)
    prompt, is_fresh = _prepare(services, persona, conversation)
    history, window = History(services, conversation.id), prompt.window
    used = prompt.fixed_tokens(conversation) + history.tokens() * window.factor
    notes = _notes(services, persona, prompt, history, text, is_fresh)
    ending = envelope.reminder(prompt.tone(), envelope.LOW_CONTEXT * (used > 0.6 * window.size))
    services.store.db.set_note("last_heard", batch[0].message.key)
    files = [file for received in batch for file in received.files]
    sees = can_see(window.model)
    for received in batch:
        filing.record(
            services,
            persona,
            history,
            received,
            characters=prompt.result_characters() // max(len(files), 1),
            can_see=sees,
            notes=notes if received is batch[0] else (),
            ending=ending if received is batch[-1] else "",
        )
    is_legible = any(file.text or (file.is_picture and sees) for file in files)
    if text.strip() or is_legible or any(received.message.described for received in batch):
        return services.store.turns.start(conversation.id)
    services.store.db.after_commit(services.store.conversations.write_logs)
    return None


def _notes(
    services: Services,
    persona: Persona,
    prompt: Prompt,
    history: History,
    text: str,
    is_fresh: bool,
) -> list[str]:
    """All that rides along with the person's words."""
    conversation, window = history.conversation, prompt.window
    news = _stream_news(services, persona, conversation)
    known = [prompt.system(conversation), *(earlier.text for earlier in history.messages()), *news]

    def is_known(passage: str) -> bool:
        return any(passage in earlier for earlier in known)

    # While other chats wait, the index is used as it is.
    looks_first = is_fresh and len(services.store.inbox.lanes()) < 3
    hits = riders.recalled(services, persona, window, text, is_known, looks_first)
    handed = tasks.news(services, persona)
    if handed or any(map(is_untrusted, hits)):
        services.store.conversations.mark_untrusted(conversation.id)
    sent = _shown(services, conversation, announcing.take_unseen(services, persona.name), 1500)
    is_first_meeting = is_fresh and _is_first_meeting(services, persona, window)
    return [
        envelope.FIRST_MEETING * is_first_meeting,
        prompt.rereading(len(history.said())),
        *news,
        *(f"You wrote first, on {notice}" for notice in sent),
        *(
            f"Handed to you, with no rights, as tasks/{task.path.name}:\n{task.text[:9000]}"
            for task in handed
        ),
        *riders.recalled_notes(hits),
        *riders.skill_notes(riders.matching_skills(services, persona, window, text, is_known)),
    ]


def _is_first_meeting(services: Services, persona: Persona, window: Window) -> bool:
    """True once for a home. The weakest models cannot both talk and remember."""
    store = services.store
    if not (
        persona.shared_memory and can_summarise(window.model) and store.db.set_note("met", "1")
    ):
        return False
    return not (store.stream.months() or store.pages.board(store.pages.profile))


def record_aside(services: Services, chat: str, persona: Persona, about: str, words: str) -> str:
    """Adds the person's words to the conversation with no turn, and returns its ID."""
    history = History(services, _conversation(services, chat, persona).id)
    note = envelope.context(f"{about}, already stored:")
    history.add(UserMessage(f"{note}\n{envelope.as_text(words)}"), said=words)
    history.log(logs.PERSON, f"{about}: {words}")
    services.store.db.after_commit(services.store.conversations.write_logs)
    return history.conversation.id


def open_for_wake(services: Services, wake: Wake) -> int | None:
    persona, now, store = services.persona(wake.persona), services.now(), services.store
    if wake.cause == "greeting":
        conversation, text = _conversation(services, wake.chat, persona), envelope.GREETING
        _prepare(services, persona, conversation)
    else:
        run = JobRun.load(wake.job)
        task = run.do if run else services.home.heartbeat(persona.name).checklist
        if not task:
            return None
        conversation = store.conversations.open(
            wake.chat,
            persona.name,
            now,
            shared=persona.shared_memory,
            background=True,
            job=wake.job,
        )
        window = _prepare(services, persona, conversation)[0].window
        notes = riders.skill_notes(
            riders.matching_skills(services, persona, window, task, lambda _: False)
        )
        sent = [notice for notice in store.notices.of(persona.name, now) if notice.text][-5:]
        if sent and not run:
            notes += [
                "You have already sent these; do not repeat them:",
                *_shown(services, conversation, sent, 200),
            ]
        text = envelope.for_job(run, now) if run else envelope.for_heartbeat(task, now)
        text = f"{envelope.context(*notes)}\n{text}" if notes else text
    history = History(services, conversation.id)
    history.add(UserMessage(text))
    history.log(wake.cause, "Woken with no message.")
    return store.turns.start(conversation.id)


def _shown(
    services: Services, conversation: Conversation, sent: list[Notice], characters: int
) -> list[str]:
    if any(notice.is_untrusted for notice in sent):
        services.store.conversations.mark_untrusted(conversation.id)
    return [announcing.described(services, notice, characters) for notice in sent]


def _conversation(services: Services, chat: str, persona: Persona) -> Conversation:
    conversations, now = services.store.conversations, services.now()
    if current := conversations.current(chat):
        gap = services.home.settings.conversation_gap.total_seconds()
        is_same = (current.persona, current.shared) == (persona.name, persona.shared_memory)
        if is_same and now.timestamp() - current.last_at <= gap:
            return current
        conversations.end(current)
    return conversations.open(chat, persona.name, now, shared=persona.shared_memory)


def _prepare(
    services: Services, persona: Persona, conversation: Conversation
) -> tuple[Prompt, bool]:
    """Also says whether the files have just been read afresh."""
    prompt = Prompt(services, persona)
    is_fresh = prompt.refresh(conversation)
    services.report_broken(conversation.chat, *persona.problems)
    return prompt, is_fresh


def _stream_news(services: Services, persona: Persona, conversation: Conversation) -> list[str]:
    store = services.store
    closed = store.conversations.recently_closed(conversation.news_at)
    if not closed or not persona.shared_memory:
        return []
    store.conversations.mark_news_seen(conversation.id, services.now())
    entries = [str(entry) for other in closed if (entry := store.stream.entry(other.id))]
    return ["New in the journal:", *entries] if entries else []
