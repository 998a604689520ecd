"🏛 Council": "🏛 Porada"
"What should the council consider? Write it, or say it.":
  "O čem se mají poradit? Napište to, nebo řekněte."
"Name from 2 to {most} advisors, or none.": "Jmenujte 2 až {most} poradců, nebo žádného."
"There is no advisor {name}. /who shows them.": "Poradce {name} neexistuje. Seznam ukáže /who."
"{name} is private, or has `shared_memory: false`, and so cannot sit on a council.": "{name} je soukromý nebo má `shared_memory: false`, a proto nemůže zasedat v radě."
"⏳ Asking {names}…": "⏳ Odpovídají: {names}…"
"⏳ {names} are reading each other's answers…": "⏳ {names} si navzájem čtou odpovědi…"
"**On the others' answers:**": "**K odpovědím ostatních:**"
"⚠️ {persona} could not answer, because {reason}.": "⚠️ {persona} chybí, protože {reason}."
"Tokens": "Tokeny"
"Ask several advisors at once": "Zeptat se více poradců najednou"
"a council needs two advisors that share your memory":
  "porada potřebuje dva poradce se sdílenou pamětí"
