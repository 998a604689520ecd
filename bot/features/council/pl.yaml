"🏛 Council": "🏛 Narada"
"What should the council consider? Write it, or say it.":
  "Nad czym mają się naradzić? Napisz albo powiedz."
"Name from 2 to {most} advisors, or none.": "Wymień od 2 do {most} doradców albo żadnego."
"There is no advisor {name}. /who shows them.": "Nie ma doradcy {name}. Listę pokaże /who."
"{name} is private, or has `shared_memory: false`, and so cannot sit on a council.": "{name} jest prywatny lub ma `shared_memory: false`, więc nie może zasiadać w radzie."
"⏳ Asking {names}…": "⏳ Odpowiadają: {names}…"
"⏳ {names} are reading each other's answers…": "⏳ {names} czytają nawzajem swoje odpowiedzi…"
"**On the others' answers:**": "**O odpowiedziach pozostałych:**"
"⚠️ {persona} could not answer, because {reason}.": "⚠️ {persona} nie odpowiada, bo {reason}."
"Tokens": "Tokeny"
"Ask several advisors at once": "Zapytaj kilku doradców naraz"
"a council needs two advisors that share your memory":
  "narada wymaga dwóch doradców ze wspólną pamięcią"
