"New findings in your files: {count}. `rada check` lists them all.\n\n{lines}":
  "Nowe uwagi do twoich plików: {count}. Wszystkie pokaże `rada check`.\n\n{lines}"
