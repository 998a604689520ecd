"""`rada prompt`: what a new conversation would send, part by part."""

import json
from argparse import Namespace

from bot.app.features import build
from bot.cli.common import find_persona
from bot.conversation import envelope
from bot.conversation.prompt import join
from bot.features.skills.triggers import LIMITS, matching_skills, skill_notes
from bot.home.home import Home, cache_folder
from bot.memory.read_set import Part
from bot.models import tokens
from channels.base import ChatId, Incoming


def run(home: Home, arguments: Namespace) -> int:
    name = find_persona(home, arguments.persona)
    app = build(home)
    persona = app.personas.get(name)
    prompt = app.prompts.of(persona)
    cache = cache_folder() / "tiktoken"
    exact = tokens.exact_counter(cache) if arguments.exact or tokens.has_vocabulary(cache) else None
    count = exact or prompt.window.count

    memory = prompt.fresh_read_set()
    prefix = [*prompt.identity, *memory, Part("tools", tokens.tools_text(prompt.tools))]
    message = Incoming("", ChatId(""), "", app.clock.time(), arguments.text)
    is_known = join(prefix).__contains__
    matches, hits = [], []
    if message.text:
        app.recall.catch_up(patience=5)
        matches = matching_skills(
            home.setting(LIMITS), app.recall, persona, prompt, message.text, is_known
        )
        hits = app.recall.for_message(persona, message.text, prompt, is_known)
    parts = [
        *prefix,
        Part("recalled", "\n".join(app.recall.as_notes(persona, hits))),
        Part("loaded skills", "\n".join(skill_notes(matches))),
        Part("message", envelope.for_message(message, message.text, app.clock.now())),
        Part("reminder", envelope.reminder(prompt.tone())),
    ]
    skills = [
        *(
            {
                "name": m.skill.name,
                "loaded": not m.left_out,
                "why": "; but ".join(filter(None, (m.why, m.left_out))),
            }
            for m in matches
        ),
        *(
            {"name": s.name, "loaded": False, "why": "it waits for approval"}
            for s in persona.unapproved
        ),
    ]
    sizes = {part.name: count(part.text) for part in parts}
    totals = {
        "read_set_tokens": sum(sizes[part.name] for part in memory),
        "cacheable_prefix_tokens": sum(sizes[part.name] for part in prefix),
        "total_tokens": sum(sizes.values()),
    }
    if arguments.json:
        listed = [
            {"name": part.name, "tokens": sizes[part.name]}
            | ({"text": part.text} if arguments.full else {})
            for part in parts
        ]
        print(
            json.dumps(
                {"parts": listed, **totals, "skills": skills, "estimated": exact is None}, indent=2
            )
        )
        return 0
    for part in parts:
        if part.name == "recalled":
            print(f"{'── cacheable prefix':<20}{totals['cacheable_prefix_tokens']:>8,}")
        cut = f"  (cut: about {part.over:,} over)" if part.over else ""
        print(f"{part.name:<20}{sizes[part.name]:>8,}{cut}")
        if arguments.full and part.text:
            print(f"\n{part.text}\n")
    print(f"{'── total':<20}{totals['total_tokens']:>8,} of a context of {prompt.window.size:,}")
    print(f"{'── read set':<20}{totals['read_set_tokens']:>8,} of at most {prompt.read_budget():,}")
    for skill in skills:
        print(f"Skill {skill['name']}: {'' if skill['loaded'] else 'not '}loaded: {skill['why']}")
    if exact:
        print(f"\nCounted by tiktoken ({tokens.ENCODING}).")
    elif arguments.exact:
        print("\nThese are cautious estimates: tiktoken's vocabulary could not be downloaded.")
    else:
        print("\nThese are cautious estimates. --exact downloads tiktoken's vocabulary, once.")
    return 0
