# Polish, model-translated. A list holds the plural for a few, then the one for many.
"it has changed since you approved it": "zmieniło się to od zatwierdzenia"
"an earlier try at this may or may not have happened, so check that first":
  "wcześniejsza próba mogła się udać lub nie, więc najpierw to sprawdź"
"it has changed since you approved it, and {rule}": "zmieniło się to od zatwierdzenia i {rule}"
"{tool} on {scopes}": "{tool} dla {scopes}"
"{path} is under `confirm.paths`": "{path} podlega `confirm.paths`"
"an earlier action was denied or interrupted": "wcześniejsze działanie odrzucono lub przerwano"
"I have read untrusted text in this conversation, and this would outlast it":
  "w tej rozmowie jest niezaufany tekst, a ta zmiana zostałaby na dłużej"
"that makes {count} files, over `files_over: {limit}`":
  "łączna liczba plików ({count}) przekracza `files_over: {limit}`"
"that makes up to {size:,} bytes, over `download_over` at {limit:,}":
  "to nawet {size:,} B, ponad limit `download_over` ({limit:,})"
"{host} is not listed in `network`": "{host} nie ma na liście `network`"
"{rule}, and no Always holds once I have read untrusted text":
  "{rule}, a po przeczytaniu niezaufanego tekstu żadne Zawsze nie obowiązuje"
"its risk is *{risk}*, above `confirm_above: {level}`":
  "ryzyko to *{risk}*, powyżej `confirm_above: {level}`"
"That file": "Plik"
"the model was silent for {seconds:.0f} seconds": "model milczał przez {seconds:.0f} s"
"✅ Approve": "✅ Zatwierdź"
"❌ Deny": "❌ Odrzuć"
"♾️ Always": "♾️ Zawsze"
"✅ Done": "✅ Gotowe"
"Revoke {number}": "Odwołaj {number}"
"↩️ Undo": "↩️ Cofnij"
"This phone is paired. Just write, and {persona} will answer. What you tell one advisor, the others will know. /help lists the commands.":
  "Telefon jest sparowany. Po prostu napisz, a odpowie {persona}. Co powiesz jednemu doradcy, będą wiedzieć pozostali. /help pokazuje polecenia."
"This link has expired or was used. Run `rada pair` for a new one.":
  "Link wygasł lub został użyty. Nowy utworzy `rada pair`."
"You are talking to {persona}. Whom would you like?":
  "Teraz odpowiada {persona}. Z kim chcesz rozmawiać?"
"I'm listening.": "Słucham."
"Your next message starts a new conversation.": "Następna wiadomość zacznie nową rozmowę."
"Stopped.": "Zatrzymano."
"There is nothing to stop.": "Nie ma czego zatrzymać."
"There is no command {command}. /help lists them.":
  "Nie ma polecenia {command}. Listę pokaże /help."
"That persona's folder is gone. /who shows the others.":
  "Folder tej persony już nie istnieje. Pozostałe pokaże /who."
"You can also reply to a message to talk to whoever wrote it.":
  "Możesz też odpowiedzieć na wiadomość, by porozmawiać z jej autorem."
"🎤 {text}": "🎤 {text}"
"I could not hear any words in that.": "W nagraniu nie słychać żadnych słów."
"I cannot listen to voice notes yet. Install Rada with its `voice` extra, on Python 3.14 or older, or set `voice.base_url` in rada.yaml.":
  "Nie umiem jeszcze słuchać wiadomości głosowych. Zainstaluj Radę z dodatkiem `voice`, na Pythonie 3.14 lub starszym, albo ustaw `voice.base_url` w rada.yaml."
"I am downloading the speech model, once. It may take a few minutes.":
  "Jednorazowo pobieram model mowy. Może to potrwać kilka minut."
"I could not transcribe that, because {reason}.": "Transkrypcja się nie udała, bo {reason}."
"The model cannot see this picture. It is saved; tell me in words what it shows.":
  "Model nie widzi tego obrazu. Jest zapisany; opisz słowami, co przedstawia."
"I can take text, voice, photos and documents, but not a video or the like.":
  "Przyjmuję tekst, głos, zdjęcia i dokumenty, ale nie wideo ani podobne rzeczy."
"{name} is over the {megabytes} MB that a bot may download. Send a smaller one, or put it in the advisor's folder.":
  "{name} ma ponad {megabytes} MB, a więcej bot nie może pobrać. Wyślij mniejszy albo umieść go w folderze doradcy."
"{name} could not be downloaded. Please send it again.":
  "{name}: pobieranie się nie udało. Wyślij go jeszcze raz."
"⏳ One moment, while I {summary}…": "⏳ Chwilę, muszę {summary}…"
"Ask {persona}": "Zapytaj: {persona}"
"This is the topic of {persona}.": "W tym temacie odpowiada {persona}."
"Each advisor has a topic, and writes there. New ones: {count}.":
  "Każdy doradca ma swój temat i tam pisze. Nowych: {count}."
"I cannot make topics here ({reason}). Turn on the bot's threaded mode in @BotFather, or make it an admin that may manage topics in a forum group of your own.":
  "Nie mogę tu tworzyć tematów ({reason}). Włącz botowi tryb wątków u @BotFather albo we własnej grupie z tematami zrób z niego administratora, który może nimi zarządzać."
"{persona} answers in its own topic.": "{persona} odpowiada w swoim temacie."
"{persona} has no topic yet. /topics makes it.":
  "{persona} nie ma jeszcze tematu. Utworzy go /topics."
"I do not speak in a group that is public, or has a member who is not you. What I would send there comes here.":
  "Nie piszę w grupie, która jest publiczna albo ma innego członka niż ty. To, co miało tam trafić, wyślę tutaj."
"I could not answer, because {reason}; your message is kept.":
  "Nie mogę odpowiedzieć, bo {reason}; twoja wiadomość jest zachowana."
"Something went wrong in Rada, and your message is kept; run/logs/rada.log says more.":
  "W Radzie coś poszło nie tak. Twoja wiadomość jest zachowana; więcej w run/logs/rada.log."
"A file needs mending: {problem}": "Trzeba poprawić plik: {problem}"
"Then send your message again.": "Potem wyślij wiadomość ponownie."
"_(The answer was cut off at the model's length limit.)_":
  "_(Odpowiedź urwała się na limicie długości modelu.)_"
"_(The model used no tool, so nothing has been set, saved or changed.)_":
  "_(Model nie użył żadnego narzędzia, więc nic nie zostało ustawione, zapisane ani zmienione.)_"
"{file} is about {tokens} tokens over what fits the prompt, so its end is left out. Shorten it, or {fix}.":
  "{file} jest o około {tokens} tokenów za długi na prompt, więc koniec pominięto. Skróć go albo {fix}."
"Nothing waits for your approval.": "Nic nie czeka na zatwierdzenie."
"An approval is still waiting. If you tapped while I was off, please tap again: /pending":
  "Coś nadal czeka na zatwierdzenie. Dotknięcie z czasu, gdy bot nie działał, trzeba powtórzyć: /pending"
"That request is already closed.": "Ta prośba jest już zamknięta."
"**May I {summary}?**": "**Czy mogę {summary}?**"
"Asking because {rule}.": "Pytam, bo {rule}."
"Always would allow {scope} from now on.": "Wybór Zawsze na stałe zezwoli na {scope}."
"The details are attached above.": "Szczegóły są w załączniku powyżej."
"✅ Approved and done.": "✅ Zatwierdzone i zrobione."
"⚠️ Approved, but it failed: {reason}": "⚠️ Zatwierdzone, ale się nie udało: {reason}"
"❌ Denied. Nothing was done.": "❌ Odrzucone. Nic nie zrobiono."
"⌛ Expired. Nothing was done.": "⌛ Wygasło. Nic nie zrobiono."
"⚠️ It has changed since I asked, so nothing was done.":
  "⚠️ Zmieniło się to od mojego pytania, więc nic nie zrobiono."
"⚠️ Approved, but it was cut short, so it may or may not have happened. It will not be repeated unasked.":
  "⚠️ Zatwierdzone, ale przerwane, więc mogło się udać lub nie. Bez pytania nie zostanie powtórzone."
"**I will {summary}:**\n\n{details}": "**Zamierzam {summary}:**\n\n{details}"
"↩️ Undone, but for {stuck} of {all} that have moved again or whose place is taken.":
  "↩️ Cofnięto, poza {stuck} z {all}, które znów przeniesiono lub których miejsce jest zajęte."
"🛑 Rada refused {tool}: {reason}": "🛑 Rada odmówiła użycia {tool}: {reason}"
"⚠️ {reason}, so {tool} may or may not have happened. It will not be repeated unasked.":
  "⚠️ {reason}, więc działanie {tool} mogło się udać lub nie. Bez pytania nie zostanie powtórzone."
"Nothing is allowed with Always.": "Nic nie jest dozwolone przez Zawsze."
"Revoked: {scope}": "Odwołano: {scope}"
"↩️ Undone.": "↩️ Cofnięto."
"Heartbeats and jobs are paused for today, because of `limits.{key}` in rada.yaml. Reminders still fire.":
  "Okresowe kontrole i zadania są na dziś wstrzymane z powodu `limits.{key}` w rada.yaml. Przypomnienia nadal działają."
"{name}: {input:,} in ({cached:,} cached), {output:,} out, calls: {calls}":
  "{name}: wejście {input:,} (z cache {cached:,}), wyjście {output:,}, wywołania: {calls}"
", cost {cost:.4f}": ", koszt {cost:.4f}"
"Since {day}": "Od {day}"
"By persona": "Według person"
"By cause": "Według przyczyny"
"A day may take {all:,} tokens, {background:,} of them for heartbeats and jobs.":
  "Dzienny limit to {all:,} tokenów, w tym {background:,} na okresowe kontrole i zadania."
"Choose whom to talk to": "Wybierz, z kim rozmawiać"
"Start a new conversation": "Zacznij nową rozmowę"
"Stop the answer": "Zatrzymaj odpowiedź"
"Show what waits for your approval": "Pokaż, co czeka na zatwierdzenie"
"Show and revoke what you allowed with Always": "Pokaż i odwołaj zgody Zawsze"
"Show today's tokens": "Pokaż dzisiejsze tokeny"
"Give each advisor a topic": "Daj każdemu doradcy temat"
"Show the commands": "Pokaż polecenia"
"raise `memory.read_budget`": "zwiększ `memory.read_budget`"
"use a model with a larger context": "użyj modelu z większym kontekstem"
"today's tokens are spent (`limits.{key}` in rada.yaml)":
  "dzisiejsze tokeny się wyczerpały (`limits.{key}` w rada.yaml)"
"read {name}": "przeczytać {name}"
"none": "brak"
"the model was still not done after {steps} steps": "model nie skończył po {steps} krokach"
"the model's server refused the request": "serwer modelu odrzucił żądanie"
"Whisper could not read it": "Whisper nie odczytał nagrania"
"the model declined this request": "model odmówił"
"the model gave no usable answer": "model nie dał użytecznej odpowiedzi"
"the model kept making the same call": "model wciąż powtarzał to samo wywołanie"
"the model's account has run out of credit": "na koncie modelu skończyły się środki"
"the model's answer broke off": "odpowiedź modelu się urwała"
"the model's key has a character that cannot be sent":
  "klucz modelu zawiera znak, którego nie da się wysłać"
"the model's rate limit was reached": "osiągnięto limit zapytań modelu"
"the model's server cannot be reached": "serwer modelu jest niedostępny"
"the model's server is in trouble": "serwer modelu ma problemy"
"the model's server refused the key": "serwer modelu odrzucił klucz"
"the model's server sent something unreadable": "serwer modelu wysłał coś nieczytelnego"
"the server does not know the model or address in the settings":
  "serwer nie zna modelu lub adresu z ustawień"
"this is more than the model can read at once": "to więcej, niż model może przeczytać naraz"
"Rada was restarted while it ran": "Rada została w trakcie zrestartowana"
"It was stopped while it ran": "Zatrzymano je w trakcie"
"Mon": "pon."
"Tue": "wt."
"Wed": "śr."
"Thu": "czw."
"Fri": "pt."
"Sat": "sob."
"Sun": "niedz."
"Until then, its last good version stays in force.":
  "Do tego czasu obowiązuje jego ostatnia poprawna wersja."
"exactly this has been done before: {url}": "dokładnie to już raz zrobiono: {url}"
"The server said: {words}": "Serwer odpowiedział: {words}"
"I cannot answer yet, because {reason}. Your message is kept, and I will answer it by myself when the model is back. /stop ends the wait.": "Nie mogę jeszcze odpowiedzieć, bo {reason}. Twoja wiadomość jest zachowana i odpowiem na nią, gdy model wróci. /stop kończy czekanie."
"{name} lies on your Bot API server, in {folder}, which I cannot read. Share that folder with Rada under the same path, or run the server without `--local`.": "{name} leży na Twoim serwerze Bot API w folderze {folder}, którego nie mogę odczytać. Udostępnij go Radzie pod tą samą ścieżką albo uruchom serwer bez `--local`."
"Add credit on the provider's billing page, then write again.": "Doładuj konto na stronie płatności dostawcy i napisz ponownie."
"Correct `model` in rada.yaml, then write again.": "Popraw `model` w rada.yaml i napisz ponownie."
"Set `api: responses` under `model` in rada.yaml.": "Ustaw `api: responses` w sekcji `model` w rada.yaml."
"Run `rada model` and give it the server's key, then write again.": "Uruchom `rada model`, podaj klucz do serwera i napisz ponownie."
"Put a working key after {name} in the home's .env, then write again.": "W pliku .env w folderze Rady wpisz po {name} działający klucz i napisz ponownie."
"The model's server refuses {tools}, so I am doing without.":
  "Serwer modelu odrzuca {tools}, więc radzę sobie bez tego."
"_(The model's server refused a part of our conversation, which I no longer see. The log keeps it.)_":
  "_(Serwer modelu odrzucił część naszej rozmowy, więc już jej nie widzę. Zostaje w zapisie.)_"
"I cannot take files on this channel.": "Na tym kanale nie mogę przyjmować plików."
"Git has unfinished work of yours in the home, so I am not committing or syncing. I go on remembering, and will catch up once you have ended it with {command}.":
  "Git ma w katalogu domowym Twoją niedokończoną pracę, więc nie robię commitów ani nie synchronizuję. Nadal zapamiętuję i nadrobię to, gdy zakończysz ją poleceniem {command}."
"Your files are saved, but git cannot keep their history: {problem}":
  "Twoje pliki są zapisane, ale git nie może prowadzić ich historii: {problem}"
"My database was damaged. I have set it aside in {folder}, and rescued what could be read.":
  "Moja baza danych była uszkodzona. Leży odłożona w {folder}, a to, co dało się odczytać, zostało uratowane."
"My database was deleted or emptied, so I have begun a new one.":
  "Moja baza danych została usunięta lub opróżniona, więc zaczynam z nową."
"Your profile, pages, journal and conversation logs are whole.":
  "Twój profil, strony, dziennik i zapisy rozmów są całe."
"reminders, or that you cancelled one: check /reminders":
  "przypomnienia lub anulowanie któregoś: sprawdź /reminders"
"a message that I had not answered yet: send it again":
  "wiadomość, która czekała na odpowiedź: wyślij ją ponownie"
"an answer that had not reached you": "odpowiedź, która do Ciebie nie dotarła"
"approvals that were waiting: ask again": "oczekujące zatwierdzenia: poproś ponownie"
"what you allowed with Always": "to, na co zezwolono przyciskiem Zawsze"
"the buttons under earlier messages": "przyciski pod wcześniejszymi wiadomościami"
"what has been published or sent: check before you approve it again":
  "co już opublikowano lub wysłano: sprawdź, zanim zatwierdzisz ponownie"
"topics (/topics), approvals of skills, and when schedules last ran":
  "tematy (/topics), zatwierdzenia umiejętności i czas ostatnich uruchomień harmonogramów"
"the record of spend and of tool calls": "zapis wydatków i wywołań narzędzi"
"These may be lost:": "Mogły zostać utracone:"
"Nothing is lost.": "Nic nie zginęło."
"I am reading your files for search: {count:,} so far. Until I am done, advisors may not find all of them.":
  "Czytam Twoje pliki na potrzeby wyszukiwania: na razie {count:,}. Zanim skończę, doradcy mogą nie znaleźć wszystkich."
"Done: {count:,} files.": "Gotowe. Plików: {count:,}."
"More:": "Więcej:"
"I change your notes only with your approval": "twoje notatki zmieniam tylko za twoją zgodą"
"{name} is saved, but I cannot read it: it {problem}": "Plik {name} jest zapisany, ale nie da się go odczytać: {problem}"
"{name} is saved, but it is locked with a password. Do not send me the password: open the file, save or print a copy without one, and send that.": "Plik {name} jest zapisany, ale chroniony hasłem. Nie wysyłaj mi hasła: otwórz plik, zapisz lub wydrukuj kopię bez hasła i wyślij ją."
"I could not read all of {name}. Missing: {what}.": "Nie udało się odczytać całego pliku {name}. Brakuje: {what}."
"then by {cron}": "potem według {cron}"
"then every day": "potem codziennie"
"then every week: {days}": "potem co tydzień: {days}"
