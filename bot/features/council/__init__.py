"""The council: several advisors on one question."""

from bot.core.feature import Command, Feature, Question
from bot.core.personas import Personas
from bot.core.questions import Questions
from bot.features.council.convening import OPINION, Convener
from bot.features.council.sitting import Sitting
from bot.home.home import COUNCIL
from bot.memory.recall import Recall
from bot.support.languages import phrase
from bot.turn.asking import Asker
from bot.turn.filing import Filer
from bot.turn.prompt import Prompts
from state.store import Store


def feature(
    store: Store,
    personas: Personas,
    prompts: Prompts,
    asker: Asker,
    filer: Filer,
    recall: Recall,
    questions: Questions,
) -> Feature:
    common = (prompts.home, store, prompts.clock, prompts.messenger, personas, prompts)
    convener, about = Convener(*common, filer, questions), phrase("Ask several advisors at once")
    return Feature(
        # It is slow anyway, and too dear to begin twice, so it waits for a forward.
        commands=[Command(COUNCIL, about, convener.on_command, 15, takes_forwards=True)],
        buttons=[OPINION.handled_by(convener.show_opinion)],
        questions=[Question("council", lambda batch, members: True, convener.open)],
        speakers={COUNCIL: lambda turn: Sitting(*common, asker, recall, turn)},
    )
