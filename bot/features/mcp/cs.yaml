"use {tool}": "použít {tool}"
"Through {server}": "Přes {server}"
"The MCP server {name} wants you to sign in. On Rada's machine, run {command}.": "Server MCP {name} žádá přihlášení. Na počítači s Radou spusťte {command}."
