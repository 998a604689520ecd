"It can change {paths}. Network: {hosts}.": "Může měnit {paths}. Síť: {hosts}."
"run this command": "spustit tento příkaz"
