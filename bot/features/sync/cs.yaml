"This is from {machine}, and cannot be answered with a tap from here.":
  "Tohle posílá počítač {machine} a odsud na to nelze odpovědět klepnutím."
"I cannot sync: {problem}": "Synchronizace se nedaří: {problem}"
