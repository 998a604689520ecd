"""`rada prompt` shows what a new conversation would send, part by part."""

import json
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import asdict

from bot.api.terminal import find_persona
from bot.app.features import build
from bot.app.parts import Parts
from bot.conversation import envelope
from bot.conversation.prompt import join
from bot.core.previews import SkillChoice, SkillsWanted
from bot.home.home import Home, cache_folder
from bot.memory.read_set import Part
from bot.models import tokens
from channels.base import ChatId, Incoming
from workspaces.persona import Persona


@dataclass(frozen=True)
class _Preview:
    read_set: list[Part]
    prefix: list[Part]
    """The parts that stay the same from turn to turn. The read set is among them."""
    turn: list[Part]
    skills: list[SkillChoice]
    count: Callable[[str], int]

    @property
    def parts(self) -> list[Part]:
        return [*self.prefix, *self.turn]

    def size(self, parts: list[Part]) -> int:
        return sum(self.count(part.text) for part in parts)


def run(home: Home, arguments: Namespace) -> int:
    name = find_persona(home, arguments.persona)
    parts = build(home)
    persona = parts.personas.get(name)
    prompt = parts.prompts.of(persona)
    cache = cache_folder() / "tiktoken"
    exact = tokens.exact_counter(cache) if arguments.exact or tokens.has_vocabulary(cache) else None
    preview = _preview(parts, persona, arguments.text, exact or prompt.window.count)
    if arguments.json:
        _print_json(preview, arguments.full, is_estimated=exact is None)
        return 0
    _print_parts(preview, preview.prefix, arguments.full)
    print(_row("── cacheable prefix", preview.size(preview.prefix)))
    _print_parts(preview, preview.turn, arguments.full)
    print(_row("── total", preview.size(preview.parts)), f"of a context of {prompt.window.size:,}")
    print(
        _row("── read set", preview.size(preview.read_set)), f"of at most {prompt.read_budget():,}"
    )
    for skill in preview.skills:
        state = "loaded" if skill.loaded else "not loaded"
        print(f"Skill {skill.name}: {state}: {skill.why}")
    if exact:
        print(f"\nCounted by tiktoken ({tokens.ENCODING}).")
    elif arguments.exact:
        print("\nThese are cautious estimates: tiktoken's vocabulary could not be downloaded.")
    else:
        print("\nThese are cautious estimates. --exact downloads tiktoken's vocabulary, once.")
    return 0


def _preview(parts: Parts, persona: Persona, text: str, count: Callable[[str], int]) -> _Preview:
    prompt = parts.prompts.of(persona)
    read_set = list(prompt.fresh_read_set())
    prefix = [
        *prompt.identity,
        *prompt.company(),
        *read_set,
        Part("tools", tokens.tools_text(prompt.tools)),
    ]
    is_known = join(prefix).__contains__
    hits = []
    if text:
        parts.recall.catch_up(patience=5)
        hits = parts.recall.for_message(persona, text, prompt, is_known, is_shared=persona.is_heard)
    answers = parts.registry.emit(SkillsWanted(persona, text, prompt, is_known))
    message = Incoming("", ChatId(""), "", parts.clock.time(), text)
    turn = [
        Part("recalled", "\n".join(parts.recall.as_notes(persona, hits))),
        Part("loaded skills", "\n".join(note for answer in answers for note in answer.notes)),
        Part("message", envelope.for_message(message, text, parts.clock.now())),
        Part("reminder", envelope.reminder(prompt.tone())),
    ]
    skills = [choice for answer in answers for choice in answer.choices]
    return _Preview(read_set, prefix, turn, skills, count)


def _print_json(preview: _Preview, with_text: bool, is_estimated: bool) -> None:
    listed = []
    for part in preview.parts:
        entry = {"name": part.name, "tokens": preview.count(part.text)}
        if with_text:
            entry["text"] = part.text
        listed.append(entry)
    report = {
        "parts": listed,
        "read_set_tokens": preview.size(preview.read_set),
        "cacheable_prefix_tokens": preview.size(preview.prefix),
        "total_tokens": preview.size(preview.parts),
        "skills": [asdict(skill) for skill in preview.skills],
        "estimated": is_estimated,
    }
    print(json.dumps(report, indent=2))


def _print_parts(preview: _Preview, parts: list[Part], with_text: bool) -> None:
    for part in parts:
        cut = f"  (cut: about {part.over:,} over)" if part.over else ""
        print(_row(part.name, preview.count(part.text)) + cut)
        if with_text and part.text:
            print(f"\n{part.text}\n")


def _row(name: str, size: int) -> str:
    return f"{name:<20}{size:>8,}"
