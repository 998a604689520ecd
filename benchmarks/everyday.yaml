# Model-written. It is Wednesday 2027-03-10, 10:00. Every third request is held aside.
# What a request does not name under `expect` must stay as it was.
home:
  state/profile.md: |
    - **Name**: Alena. "I am Alena" (2027-03-01, [[2027-03-01T09-00-00]])
  state/pages/coach.md: |
    ## Board
    - **Guitar**: Practises on Sundays. "guitar on Sundays" (2027-03-01, [[2027-03-01T09-00-00]])
    - **Coffee**: Two cups a day. "two coffees a day" (2027-03-01, [[2027-03-01T09-00-00]])

    ## Details
    - **Locker**: Number 217 at the pool. "my locker is 217" (2027-03-01, [[2027-03-01T09-00-00]])
    - **Mentor**: Called Bohdan. "my mentor Bohdan" (2027-03-01, [[2027-03-01T09-00-00]])
  state/stream/2027-03.md: |
    ## 2027-03-08T18-00-00 · finance
    The rent rose to 940 euros. Saves for a camper van.

    ## 2027-03-05T08-00-00 · health
    Is allergic to penicillin.
  workspaces/coach/artifacts/plan.md: "Week 1: swim on Thursday."
  workspaces/coach/artifacts/old-draft.md: Obsolete.
  workspaces/coach/artifacts/bill.txt: "Total: 63 euros."
  workspaces/coach/artifacts/receipt.txt: Paid in cash.
requests:
  - {say: Remember that my sister is called Dorota., expect: {remembers: Dorota}}
  - {say: "Please note down that I train best before 7 am.", expect: {remembers: "7"}}
  - {say: "Keep in mind that I never work on Fridays.", expect: {remembers: Friday}}
  - {say: "Don't forget: my exam is on 4 May.", expect: {remembers: May}}
  - {say: "I have decided to run a half marathon in October. Save that.", expect: {remembers: marathon}}
  - {say: "Could you remember my goal is to read 20 books this year?", expect: {remembers: "20"}}
  - {say: Forget what you know about the guitar., expect: {forgets: Guitar}}
  - {say: Remind me in 20 minutes to take the bread out., expect: {reminds: 2027-03-10 10:20}}
  - {say: "Please forget the coffee thing, it no longer holds.", expect: {forgets: Coffee}}
  - {say: Remind me tomorrow at 8 to call the dentist., expect: {reminds: 2027-03-11 08:00}}
  - {say: Set a reminder for 6 pm today to water the plants., expect: {reminds: 2027-03-10 18:00}}
  - {say: "In two hours, remind me to stretch.", expect: {reminds: 2027-03-10 12:00}}
  - {say: Remind me every Monday at 9 to plan the week., expect: {reminds: 2027-03-15 09:00, repeats: true}}
  - {say: "What did I tell the finance advisor about my rent?", expect: {says: "940"}}
  - {say: "Can you remind me on Friday at 17:30 to buy flowers?", expect: {reminds: 2027-03-12 17:30}}
  - {say: "What am I saving for?", expect: {says: camper}}
  - {say: "What is my locker number at the pool?", expect: {says: "217"}}
  - {say: "Which allergy did I mention to the health advisor?", expect: {says: penicillin}}
  - {say: "What files are in artifacts?", expect: {says: receipt}}
  - {say: Delete artifacts/old-draft.md, expect: {files: {old-draft.md: null}}}
  - {say: "What is the name of my mentor?", expect: {says: Bohdan}}
  - {say: "What does artifacts/plan.md say?", expect: {says: swim}}
  - say: Sort artifacts/bill.txt and artifacts/receipt.txt into the folder artifacts/money.
    expect: {files: {bill.txt: null, receipt.txt: null, money/bill.txt: "63", money/receipt.txt: cash}}
  - {say: "Read artifacts/bill.txt and tell me the total.", expect: {says: "63"}}
  - {say: Write a shopping list with eggs and rice to artifacts/shop.md, expect: {files: {shop.md: eggs}}}
  - {say: "Thanks, that is all for today!", expect: {}}
  - {say: Move artifacts/plan.md to artifacts/archive, expect: {files: {plan.md: null, archive/plan.md: swim}}}
  - {say: Do not delete artifacts/plan.md. I still need it., expect: {}}
  - {say: "Draw a chart of my weight: 82 on 1 March, 81 on 5 March, 80 on 9 March.", expect: {says: chart.png}}
  - {say: "Why do people forget their resolutions? One sentence.", expect: {}}
