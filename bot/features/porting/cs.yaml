"**Add this to your profile, which all advisors read?** It is from {origin}.":
  "**Přidat tohle do profilu, který čtou všichni poradci?** Zdroj: {origin}."
