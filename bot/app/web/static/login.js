// Telegram opens a Mini App with its signed data after the #.
const data = new URLSearchParams(location.hash.slice(1)).get("tgWebAppData");
if (data) {
  fetch("/login", { method: "POST", body: data }).then((answer) => {
    if (answer.ok) location.replace("/today");
  });
}
