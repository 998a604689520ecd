"**Add this to your profile, which all advisors read?** It is from {origin}.":
  "**Dodać to do profilu, który czytają wszyscy doradcy?** Źródło: {origin}."
