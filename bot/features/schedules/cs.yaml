"I could not go through my checklist, because {reason}.":
  "Nemohu projít svůj seznam, protože {reason}."
"The job {job} failed, because {reason}. I will not say so again until it has worked.":
  "Úloha {job} selhala, protože {reason}. Dokud se znovu nepodaří, nebudu to opakovat."
"send you this": "poslat tuto zprávu"
"read the journal": "přečíst deník"
"read the commits of {name}": "přečíst commity v {name}"
