"📣 Published, and checked: {url}": "📣 Opublikowano i sprawdzono: {url}"
"nothing is published without your approval": "nic nie jest publikowane bez twojej zgody"
"publish this in {channel}": "opublikować to w {channel}"
"No answer came from Telegram": "Telegram nie odpowiedział"
