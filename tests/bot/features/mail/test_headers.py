from bot.features.mail import mailbox


def test_a_list_of_mails_shows_a_subject_with_bare_accents():
    head = "From: a@example.org\r\nSubject: Výpověď smlouvy"
    head += "\r\nContent-Type: text/plain; charset=cp1250"
    fetched = {b"BODY[HEADER.FIELDS]": f"{head}\r\n\r\n".encode("cp1250")}
    assert mailbox.brief(fetched, "me@example.org") == "a@example.org: Výpověď smlouvy"
