"""Opens a turn, in the caller's transaction: finds its conversation and records what starts it."""

from bot import envelope, notices, riders, skill_review
from bot.events import JobRun, Wake
from bot.history import History
from bot.memory.recall import is_untrusted
from bot.models.base import UserMessage, well_formed
from bot.models.tokens import tools_text
from bot.proactive import announcing
from bot.prompt import Prompt
from bot.services import Services
from channels.base import Incoming
from state import logs
from state.conversations import Conversation
from state.notices import Notice
from workspaces.folders import named
from workspaces.persona import Persona
from workspaces.schedule import load_heartbeat


def chosen_persona(services: Services, chat: str) -> str:
    name = services.store.db.note(f"persona:{chat}")
    return name if name in services.home.persona_names() else services.home.default_persona()


def choose_persona(services: Services, chat: str, name: str) -> None:
    services.store.db.set_note(f"persona:{chat}", name)
    conversation = services.store.conversations.current(chat)
    if conversation and conversation.persona != name:
        services.store.conversations.end(conversation)


def open_for_message(services: Services, message: Incoming, text: str) -> int:
    persona = services.persona(chosen_persona(services, message.chat))
    conversation, text = _conversation(services, message.chat, persona), well_formed(text)
    skill_review.ask(services, message.chat, persona)
    prompt, is_fresh = _prepare(services, persona, conversation)
    history = History(services, conversation.id)
    known = [prompt.system(conversation), *(earlier.text for earlier in history.messages())]
    used = (
        prompt.count(known[0] + tools_text(prompt.tools)) + history.tokens() * prompt.window.factor
    )
    news = _stream_news(services, persona, history.conversation)
    known += news

    def is_known(passage: str) -> bool:
        return any(passage in earlier for earlier in known)

    window = prompt.window
    hits = riders.recalled(services, persona, window, text, is_known, looks_first=is_fresh)
    if message.forwarded or any(map(is_untrusted, hits)):
        services.store.conversations.mark_untrusted(conversation.id)
    sent = _shown(
        services, conversation, announcing.take_unseen(services, message.chat, persona.name), 1500
    )
    services.store.db.set_note("last_heard", message.key)
    notes = [
        prompt.rereading(len(history.said())),
        *news,
        *(f"You wrote first, on {notice}" for notice in sent),
        *riders.recalled_notes(hits),
        *riders.skill_notes(riders.matching_skills(services, persona, window, text, is_known)),
    ]
    wrapped = envelope.for_message(message, text, services.now(), notes)
    wrapped += envelope.reminder(prompt.tone(), envelope.LOW_CONTEXT * (used > 0.6 * window.size))
    history.add(UserMessage(well_formed(wrapped)), said="" if message.forwarded else text)
    history.log("forwarded" if message.forwarded else logs.PERSON, text)
    return services.store.turns.start(conversation.id)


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
        task = run.do if run else load_heartbeat(named(persona.folder, "HEARTBEAT.md")).checklist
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
    for problem in persona.problems:
        text = notices.FILE_BROKEN.format(problem=notices.code(problem))
        services.say_once(conversation.chat, str(problem.path), text)
    prompt = Prompt(services, persona)
    return prompt, prompt.refresh(conversation)


def _stream_news(services: Services, persona: Persona, conversation: Conversation) -> list[str]:
    store = services.store
    closed = store.conversations.recently_closed(conversation.news_at)
    if not closed or not persona.shared_memory:
        return []
    store.conversations.mark_news_seen(conversation.id, services.now())
    entries = [str(entry) for other in closed if (entry := store.stream.entry(other.id))]
    return ["New in the journal:", *entries] if entries else []
