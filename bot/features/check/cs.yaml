"New findings in your files: {count}. `rada check` lists them all.\n\n{lines}":
  "Nové nálezy ve vašich souborech: {count}. Všechny vypíše `rada check`.\n\n{lines}"
