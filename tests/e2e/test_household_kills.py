"""The real process is killed while somebody joins, shares, is summed up, and leaves."""

import asyncio
import re

from tests.fakes.model import call
from tests.fakes.server import until
from tests.harness import needs


@needs("household")
async def test_a_household_goes_on_after_each_kill(serving, rada, phone, telegram, model):
    eva = telegram.phone(2001)

    def shown(words, person):
        return until(lambda: next((one for one in person.messages if words in one.text), None), 90)

    async def kill_once(condition):
        await until(condition, 90)
        await rada.kill()
        await rada.start()

    code = re.search(r"start=(\S+)", (await phone.ask("/invite Eva")).text)[1]
    eva.send(f"/start {code}")
    await until(lambda: "telegram:2001" in rada.read("people/people.yaml"))
    settings = rada.read("people/eva/rada.yaml")
    rada.write("people/eva/rada.yaml", settings.replace("quiet_hours", "# quiet_hours"))
    await kill_once(lambda: True)
    await shown("Welcome", eva)

    model.script(call("share_with_household", fact="The boiler is new"))
    eva.send("Tell them of the boiler")
    eva.press(await shown("May I share", eva), "Approve")
    await kill_once(lambda: "boiler" in rada.read("household/shared.md"))
    await shown("Eva shares this", phone)
    assert rada.read("household/shared.md").count("boiler") == 1
    await eva.unread()

    phone.send("/together A dog?")
    phone.press(await shown("Shall I put", phone), "Ask them")
    question = await shown("Reply to this", phone)
    model.script(call("give_view", view="Gladly."))
    eva.send("Yes", reply_to=await shown("Reply to this", eva))
    eva.press(await shown("this view of yours", eva), "Approve")
    await eva.unread()
    never = asyncio.Future()
    model.script(lambda asked: never, "Eva is for it.")
    phone.press(question, "Leave it to them")
    await kill_once(lambda: "each given their view" in model.asked()[-1].system)
    never.cancel()
    await shown("Eva is for it", eva)
    await shown("Eva is for it", phone)

    eva.send("/leave")
    eva.press(await shown("Leave the household?", eva), "Yes, leave")
    await kill_once(lambda: any(one.document for one in eva.messages))
    await shown("no longer in this household", eva)
    await until(lambda: "boiler" not in rada.read("household/shared.md"), 90)
    await until(lambda: "left:\n- eva" in rada.read("people/people.yaml"), 90)
    assert not list(rada.home.glob("people/*eva*"))
