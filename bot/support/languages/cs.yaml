# Czech, model-translated. A list holds the plural for a few, then the one for many.
"it has changed since you approved it": "se to od schválení změnilo"
"an earlier try at this may or may not have happened, so check that first":
  "dřívější pokus mohl, ale nemusel proběhnout, takže to nejdřív ověřte"
"it has changed since you approved it, and {rule}": "se to od schválení změnilo a {rule}"
"{tool} on {scopes}": "{tool} pro {scopes}"
"{path} is under `confirm.paths`": "{path} spadá pod `confirm.paths`"
"an earlier action was denied or interrupted": "dřívější akce byla zamítnuta nebo přerušena"
"I have read untrusted text in this conversation, and this would outlast it":
  "v tomto rozhovoru je nedůvěryhodný text a tohle by platilo i po něm"
"that makes {count} files, over `files_over: {limit}`":
  "celkový počet souborů ({count}) překračuje `files_over: {limit}`"
"that makes up to {size:,} bytes, over `download_over` at {limit:,}":
  "je to až {size:,} B, nad limitem `download_over` ({limit:,})"
"{host} is not listed in `network`": "{host} není uveden v `network`"
"{rule}, and no Always holds once I have read untrusted text":
  "{rule} a po přečtení nedůvěryhodného textu žádné Vždy neplatí"
"its risk is *{risk}*, above `confirm_above: {level}`":
  "riziko je *{risk}*, nad `confirm_above: {level}`"
"That file": "Soubor"
"the model was silent for {seconds:.0f} seconds": "model {seconds:.0f} s mlčel"
"✅ Approve": "✅ Schválit"
"❌ Deny": "❌ Zamítnout"
"♾️ Always": "♾️ Vždy"
"✅ Done": "✅ Hotovo"
"Revoke {number}": "Odvolat {number}"
"↩️ Undo": "↩️ Vrátit"
"This phone is paired. Just write, and {persona} will answer. What you tell one advisor, the others will know. /help lists the commands.":
  "Telefon je spárován. Stačí napsat a odpoví {persona}. Co řeknete jednomu poradci, budou vědět i ostatní. /help vypíše příkazy."
"This link has expired or was used. Run `rada pair` for a new one.":
  "Odkaz vypršel nebo už byl použit. Nový vytvoří `rada pair`."
"You are talking to {persona}. Whom would you like?":
  "Teď odpovídá {persona}. S kým chcete mluvit?"
"I'm listening.": "Poslouchám."
"Your next message starts a new conversation.": "Další zprávou začne nový rozhovor."
"Stopped.": "Zastaveno."
"There is nothing to stop.": "Není co zastavit."
"There is no command {command}. /help lists them.":
  "Příkaz {command} neexistuje. Seznam ukáže /help."
"That persona's folder is gone. /who shows the others.":
  "Složka této persony už neexistuje. Ostatní ukáže /who."
"You can also reply to a message to talk to whoever wrote it.":
  "Můžete také odpovědět na zprávu a mluvit s tím, kdo ji napsal."
"🎤 {text}": "🎤 {text}"
"I could not hear any words in that.": "V nahrávce nejsou slyšet žádná slova."
"I cannot listen to voice notes yet. Install Rada with its `voice` extra, on Python 3.14 or older, or set `voice.base_url` in rada.yaml.":
  "Hlasové zprávy zatím neumím poslouchat. Nainstalujte Radu s doplňkem `voice`, na Pythonu 3.14 nebo starším, nebo nastavte `voice.base_url` v rada.yaml."
"I am downloading the speech model, once. It may take a few minutes.":
  "Jednorázově stahuji model pro řeč. Může to trvat pár minut."
"I could not transcribe that, because {reason}.": "Přepis se nepodařil, protože {reason}."
"The model cannot see this picture. It is saved; tell me in words what it shows.":
  "Model tento obrázek nevidí. Je uložen; popište mi slovy, co na něm je."
"I can take text, voice, photos and documents, but not a video or the like.":
  "Přijímám text, hlas, fotky a dokumenty, ale ne video a podobné věci."
"{name} is over the {megabytes} MB that a bot may download. Send a smaller one, or put it in the advisor's folder.":
  "{name} má přes {megabytes} MB a víc bot stáhnout nesmí. Pošlete menší, nebo ho vložte do složky poradce."
"{name} could not be downloaded. Please send it again.":
  "{name} se nepodařilo stáhnout. Pošlete ho prosím znovu."
"⏳ One moment, while I {summary}…": "⏳ Moment, jdu {summary}…"
"Ask {persona}": "Zeptat se: {persona}"
"This is the topic of {persona}.": "V tomto tématu odpovídá {persona}."
"Each advisor has a topic, and writes there. New ones: {count}.":
  "Každý poradce má své téma a píše do něj. Nových: {count}."
"I cannot make topics here ({reason}). Turn on the bot's threaded mode in @BotFather, or make it an admin that may manage topics in a forum group of your own.":
  "Tady témata vytvořit nemohu ({reason}). Zapněte botovi režim vláken u @BotFather, nebo z něj ve vlastní skupině s tématy udělejte správce, který je smí spravovat."
"{persona} answers in its own topic.": "{persona} odpovídá ve svém tématu."
"{persona} has no topic yet. /topics makes it.": "{persona} zatím nemá téma. Vytvoří ho /topics."
"I do not speak in a group that is public, or has a member who is not you. What I would send there comes here.":
  "Nemluvím ve skupině, která je veřejná nebo má jiného člena než vás. Co patří tam, pošlu sem."
"I could not answer, because {reason}; your message is kept.":
  "Nemohu odpovědět, protože {reason}; vaše zpráva je uložena."
"Something went wrong in Rada, and your message is kept; run/logs/rada.log says more.":
  "V Radě se něco pokazilo. Vaše zpráva je uložena; více je v run/logs/rada.log."
"A file needs mending: {problem}": "Je třeba opravit soubor: {problem}"
"Then send your message again.": "Pak pošlete zprávu znovu."
"_(The answer was cut off at the model's length limit.)_":
  "_(Odpověď je useknutá limitem délky modelu.)_"
"_(The model used no tool, so nothing has been set, saved or changed.)_":
  "_(Model nepoužil žádný nástroj, takže se nic nenastavilo, neuložilo ani nezměnilo.)_"
"{file} is about {tokens} tokens over what fits the prompt, so its end is left out. Shorten it, or {fix}.":
  "{file} je asi o {tokens} tokenů delší, než se vejde do promptu, takže konec chybí. Zkraťte ho, nebo {fix}."
"Nothing waits for your approval.": "Nic nečeká na schválení."
"An approval is still waiting. If you tapped while I was off, please tap again: /pending":
  "Něco stále čeká na schválení. Klepnutí z doby, kdy bot neběžel, prosím zopakujte: /pending"
"That request is already closed.": "Tato žádost je už uzavřena."
"**May I {summary}?**": "**Smím {summary}?**"
"Asking because {rule}.": "Ptám se, protože {rule}."
"Always would allow {scope} from now on.": "Volba Vždy natrvalo povolí {scope}."
"The details are attached above.": "Podrobnosti jsou v příloze výše."
"✅ Approved and done.": "✅ Schváleno a hotovo."
"⚠️ Approved, but it failed: {reason}": "⚠️ Schváleno, ale nepodařilo se: {reason}"
"❌ Denied. Nothing was done.": "❌ Zamítnuto. Nic se nestalo."
"⌛ Expired. Nothing was done.": "⌛ Vypršelo. Nic se nestalo."
"⚠️ It has changed since I asked, so nothing was done.":
  "⚠️ Od mého dotazu se to změnilo, takže se nic nestalo."
"⚠️ Approved, but it was cut short, so it may or may not have happened. It will not be repeated unasked.":
  "⚠️ Schváleno, ale přerušeno, takže to mohlo, ale nemuselo proběhnout. Bez dotazu se to nezopakuje."
"**I will {summary}:**\n\n{details}": "**Chystám se {summary}:**\n\n{details}"
"↩️ Undone, but for {stuck} of {all} that have moved again or whose place is taken.":
  "↩️ Vráceno, až na {stuck} z {all}, které se mezitím přesunuly nebo mají obsazené místo."
"🛑 Rada refused {tool}: {reason}": "🛑 Rada odmítla {tool}: {reason}"
"⚠️ {reason}, so {tool} may or may not have happened. It will not be repeated unasked.":
  "⚠️ {reason}, takže akce {tool} mohla, ale nemusela proběhnout. Bez dotazu se nezopakuje."
"Nothing is allowed with Always.": "Volbou Vždy není nic povoleno."
"Revoked: {scope}": "Odvoláno: {scope}"
"↩️ Undone.": "↩️ Vráceno."
"Heartbeats and jobs are paused for today, because of `limits.{key}` in rada.yaml. Reminders still fire.":
  "Pravidelné kontroly a úlohy jsou pro dnešek pozastaveny kvůli `limits.{key}` v rada.yaml. Připomínky chodí dál."
"{name}: {input:,} in ({cached:,} cached), {output:,} out, calls: {calls}":
  "{name}: vstup {input:,} (z cache {cached:,}), výstup {output:,}, volání: {calls}"
", cost {cost:.4f}": ", cena {cost:.4f}"
"Since {day}": "Od {day}"
"By persona": "Podle person"
"By cause": "Podle důvodu"
"A day may take {all:,} tokens, {background:,} of them for heartbeats and jobs.":
  "Denní limit je {all:,} tokenů, z toho {background:,} na pravidelné kontroly a úlohy."
"Choose whom to talk to": "Vybrat, s kým mluvit"
"Start a new conversation": "Začít nový rozhovor"
"Stop the answer": "Zastavit odpověď"
"Show what waits for your approval": "Ukázat, co čeká na schválení"
"Show and revoke what you allowed with Always": "Ukázat a odvolat, co je povoleno volbou Vždy"
"Show today's tokens": "Ukázat dnešní tokeny"
"Give each advisor a topic": "Dát každému poradci téma"
"Show the commands": "Ukázat příkazy"
"raise `memory.read_budget`": "zvyšte `memory.read_budget`"
"use a model with a larger context": "použijte model s větším kontextem"
"today's tokens are spent (`limits.{key}` in rada.yaml)":
  "dnešní tokeny jsou vyčerpány (`limits.{key}` v rada.yaml)"
"read {name}": "přečíst {name}"
"none": "žádná"
"the model was still not done after {steps} steps": "model nebyl hotov ani po {steps} krocích"
"the model's server refused the request": "server modelu odmítl požadavek"
"Whisper could not read it": "Whisper nahrávku nepřečetl"
"the model declined this request": "model tento požadavek odmítl"
"the model gave no usable answer": "model nedal použitelnou odpověď"
"the model kept making the same call": "model stále opakoval totéž volání"
"the model's account has run out of credit": "na účtu modelu došel kredit"
"the model's answer broke off": "se odpověď modelu přerušila"
"the model's key has a character that cannot be sent":
  "klíč modelu obsahuje znak, který nelze odeslat"
"the model's rate limit was reached": "je vyčerpán limit požadavků modelu"
"the model's server cannot be reached": "server modelu není dostupný"
"the model's server is in trouble": "server modelu má potíže"
"the model's server refused the key": "server modelu odmítl klíč"
"the model's server sent something unreadable": "server modelu poslal něco nečitelného"
"the server does not know the model or address in the settings":
  "server nezná model nebo adresu z nastavení"
"this is more than the model can read at once": "je to víc, než model přečte najednou"
"Rada was restarted while it ran": "Rada se během toho restartovala"
"It was stopped while it ran": "Běh byl zastaven"
"Mon": "po"
"Tue": "út"
"Wed": "st"
"Thu": "čt"
"Fri": "pá"
"Sat": "so"
"Sun": "ne"
"Until then, its last good version stays in force.":
  "Do té doby platí jeho poslední správná verze."
"exactly this has been done before: {url}": "přesně tohle už jednou proběhlo: {url}"
"The server said: {words}": "Server odpověděl: {words}"
"I cannot answer yet, because {reason}. Your message is kept, and I will answer it by myself when the model is back. /stop ends the wait.": "Zatím nemohu odpovědět, protože {reason}. Vaše zpráva je uložená a odpovím na ni, jakmile bude model zpět. /stop čekání ukončí."
"{name} lies on your Bot API server, in {folder}, which I cannot read. Share that folder with Rada under the same path, or run the server without `--local`.": "{name} leží na vašem serveru Bot API ve složce {folder}, kterou nemohu číst. Zpřístupněte ji Radě pod stejnou cestou, nebo spusťte server bez `--local`."
"Add credit on the provider's billing page, then write again.": "Dobijte kredit na stránce plateb u poskytovatele a napište znovu."
"Correct `model` in rada.yaml, then write again.": "Opravte `model` v rada.yaml a napište znovu."
"Set `api: responses` under `model` in rada.yaml.": "Nastavte `api: responses` v části `model` v rada.yaml."
"Run `rada model` and give it the server's key, then write again.": "Spusťte `rada model`, zadejte klíč k serveru a napište znovu."
"Put a working key after {name} in the home's .env, then write again.": "Do souboru .env v domovské složce Rady vložte za {name} platný klíč a napište znovu."
"The model's server refuses {tools}, so I am doing without.":
  "Server modelu odmítá {tools}, takže se bez toho obejdu."
"_(The model's server refused a part of our conversation, which I no longer see. The log keeps it.)_":
  "_(Server modelu odmítl část našeho rozhovoru, takže ji už nevidím. V záznamu zůstává.)_"
"I cannot take files on this channel.": "Na tomto kanálu neumím přijímat soubory."
"Git has unfinished work of yours in the home, so I am not committing or syncing. I go on remembering, and will catch up once you have ended it with {command}.":
  "Git má v domovské složce vaši nedokončenou práci, takže necommituji ani nesynchronizuji. Pamatuji si dál a doženu to, až ji ukončíte příkazem {command}."
"Your files are saved, but git cannot keep their history: {problem}":
  "Vaše soubory jsou uložené, ale git nemůže vést jejich historii: {problem}"
"My database was damaged. I have set it aside in {folder}, and rescued what could be read.":
  "Moje databáze byla poškozená. Leží stranou v {folder} a vše, co šlo přečíst, je zachráněno."
"My database was deleted or emptied, so I have begun a new one.":
  "Moje databáze byla smazána nebo vyprázdněna, takže začínám s novou."
"Your profile, pages, journal and conversation logs are whole.":
  "Váš profil, stránky, deník i záznamy rozhovorů jsou celé."
"reminders, or that you cancelled one: check /reminders":
  "připomínky, nebo zrušení některé z nich: zkontrolujte /reminders"
"a message that I had not answered yet: send it again":
  "zpráva, která ještě čekala na odpověď: pošlete ji znovu"
"an answer that had not reached you": "odpověď, která k vám nedorazila"
"approvals that were waiting: ask again": "čekající schválení: požádejte znovu"
"what you allowed with Always": "co jste povolili tlačítkem Vždy"
"the buttons under earlier messages": "tlačítka pod dřívějšími zprávami"
"what has been published or sent: check before you approve it again":
  "co už bylo zveřejněno nebo odesláno: ověřte to, než to znovu schválíte"
"topics (/topics), approvals of skills, and when schedules last ran":
  "témata (/topics), schválení dovedností a kdy naposledy běžely plány"
"the record of spend and of tool calls": "záznam útraty a volání nástrojů"
"These may be lost:": "Mohlo se ztratit:"
"Nothing is lost.": "Nic se neztratilo."
"I am reading your files for search: {count:,} so far. Until I am done, advisors may not find all of them.":
  "Čtu vaše soubory pro vyhledávání: zatím {count:,}. Než skončím, rádci nemusí najít všechny."
"Done: {count:,} files.": "Hotovo. Souborů: {count:,}."
"More:": "Další:"
"I change your notes only with your approval": "vaše poznámky měním jen s vaším souhlasem"
"{name} is saved, but I cannot read it: it {problem}": "Soubor {name} je uložen, ale nejde přečíst: {problem}"
"{name} is saved, but it is locked with a password. Do not send me the password: open the file, save or print a copy without one, and send that.": "Soubor {name} je uložen, ale je zamčený heslem. Heslo mi neposílejte: soubor otevřete, uložte nebo vytiskněte kopii bez hesla a pošlete tu."
"I could not read all of {name}. Missing: {what}.": "Soubor {name} se nepodařilo přečíst celý. Chybí: {what}."
"then by {cron}": "potom podle {cron}"
"then every day": "potom každý den"
"then every week: {days}": "potom každý týden: {days}"
