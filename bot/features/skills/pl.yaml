"The skill {name} above is new, and inactive until you approve it.":
  "Umiejętność {name} powyżej jest nowa i nieaktywna do czasu zatwierdzenia."
"The skill {name} has changed as above, and is inactive until you approve it.":
  "Umiejętność {name} zmieniła się jak wyżej i jest nieaktywna do czasu zatwierdzenia."
"✅ That version is approved.": "✅ Ta wersja jest zatwierdzona."
"❌ It stays inactive. /pending asks again.": "❌ Pozostaje nieaktywna. /pending zapyta ponownie."
"keep the lesson {name}": "zachować wniosek {name}"
"shorten the {where} like this": "tak skrócić część {where}"
"correct the skill {name}": "poprawić umiejętność {name}"
"add the skill {name}": "dodać umiejętność {name}"
"I change my skills, lessons and pages only with your approval":
  "swoje umiejętności, wnioski i strony zmieniam tylko za twoją zgodą"
"Skills that are inactive until you review them ({count}): {names}": "Umiejętności, które czekają na twój przegląd ({count}): {names}"
"The file above has the whole text of each. Skills in it: {count}.": "Plik powyżej zawiera pełny tekst każdej z nich. Liczba umiejętności: {count}."
"One by one": "Po kolei"
"📄 Review all": "📄 Przejrzyj wszystkie"
"✅ Approve all": "✅ Zatwierdź wszystkie"
"✅ Approved: {count}.": "✅ Zatwierdzono: {count}."
