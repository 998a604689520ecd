"The skill {name} above is new, and inactive until you approve it.":
  "Dovednost {name} výše je nová a do schválení neaktivní."
"The skill {name} has changed as above, and is inactive until you approve it.":
  "Dovednost {name} se změnila, jak je vidět výše, a do schválení je neaktivní."
"✅ That version is approved.": "✅ Tato verze je schválena."
"❌ It stays inactive. /pending asks again.": "❌ Zůstává neaktivní. /pending se zeptá znovu."
"keep the lesson {name}": "uložit poučení {name}"
"shorten the {where} like this": "takto zkrátit část {where}"
"correct the skill {name}": "opravit dovednost {name}"
"add the skill {name}": "přidat dovednost {name}"
"I change my skills, lessons and pages only with your approval":
  "své dovednosti, poučení a stránky měním jen s vaším souhlasem"
"Skills that are inactive until you review them ({count}): {names}": "Dovednosti, které čekají na vaši kontrolu ({count}): {names}"
"The file above has the whole text of each. Skills in it: {count}.": "Soubor výše má celý text každé z nich. Počet dovedností: {count}."
"One by one": "Po jedné"
"📄 Review all": "📄 Projít všechny"
"✅ Approve all": "✅ Schválit všechny"
"✅ Approved: {count}.": "✅ Schváleno: {count}."
