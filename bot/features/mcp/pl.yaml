"use {tool}": "użyć {tool}"
"Through {server}": "Przez {server}"
"The MCP server {name} wants you to sign in. On Rada's machine, run {command}.": "Serwer MCP {name} wymaga zalogowania. Na komputerze z Radą uruchom {command}."
