"📣 Published, and checked: {url}": "📣 Zveřejněno a ověřeno: {url}"
"nothing is published without your approval": "bez vašeho souhlasu se nic nezveřejní"
"publish this in {channel}": "zveřejnit tohle v {channel}"
"No answer came from Telegram": "Telegram neodpověděl"
