"I could not go through my checklist, because {reason}.":
  "Nie mogę przejrzeć swojej listy, bo {reason}."
"The job {job} failed, because {reason}. I will not say so again until it has worked.":
  "Zadanie {job} nie powiodło się, bo {reason}. Nie wspomnę o tym, dopóki znów nie zadziała."
"send you this": "wysłać ci to"
"read the journal": "przeczytać dziennik"
"read the commits of {name}": "przeczytać commity w {name}"
