"This is from {machine}, and cannot be answered with a tap from here.":
  "To wiadomość z komputera {machine}; stąd nie można na nią odpowiedzieć przyciskiem."
"I cannot sync: {problem}": "Synchronizacja się nie udaje: {problem}"
