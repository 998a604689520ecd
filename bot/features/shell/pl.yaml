"It can change {paths}. Network: {hosts}.": "Może zmieniać {paths}. Sieć: {hosts}."
"run this command": "uruchomić to polecenie"
