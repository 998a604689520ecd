# A fact as a stream entry has it, and a question about it in other words.
# Written by a model, for this benchmark, before any search was run on them.
en:
  Penicillin gives them a bad rash.: Which antibiotics must I avoid?
  The mortgage rate is fixed at 4.1% until May 2031.: When does my home loan's fixed period end?
  Daughter Mia starts violin lessons in September.: What instrument is my kid learning?
  Quit smoking on their fortieth birthday.: How long have I been off cigarettes?
  Lent 3000 euros to brother Tom for a roof repair.: How much does Tom owe me?
  Gets dizzy in the mornings since starting the blood pressure pills.: Any side effects from my hypertension medication?
  Dreams of opening a small bakery by the sea.: What was that bread shop idea of mine?
  Tore a ligament in the left knee while skiing.: Which leg did I injure on the slopes?
  The biggest client is a furniture maker and always pays late.: Which customer is slow with payments?
  Cannot sleep after coffee in the afternoon.: Does caffeine keep me awake?
  The passport expires in February 2029.: Until when is my travel document valid?
  Father was diagnosed with diabetes at sixty.: Does high blood sugar run in my family?
  Keeps the emergency reserve in a credit union.: Where are my rainy day savings?
  Panics when asked to speak in front of a crowd.: Have I mentioned stage fright?
  Adopted a three-legged greyhound named Pixel.: What is my dog called?
  The landlord agreed to replace the boiler before winter.: What was promised about the heating in my flat?
  Stopped eating meat two years ago.: Since when am I a vegetarian?
  The newsletter about beekeeping got the most replies.: Which of my posts did best with readers?
  Works night shifts at the airport twice a week.: What are my working hours like?
  Wedding anniversary is on 14 June.: On what date did I get married?
cs:
  Po penicilinu dostává silnou vyrážku.: Kterým antibiotikům se mám vyhnout?
  Hypotéka má fixaci 4,1 % do května 2031.: Kdy mi končí pevná sazba u hypotéky?
  Dcera Eliška začne v září chodit na housle.: Na jaký nástroj se učí moje dítě?
  Přestal kouřit v den čtyřicátých narozenin.: Jak dlouho jsem bez cigaret?
  Půjčil bratrovi Tomášovi 80 000 na opravu střechy.: Kolik mi dluží Tomáš?
  Od nasazení prášků na tlak mívá ráno závratě.: Mám nějaké vedlejší účinky léků na hypertenzi?
  Sní o malé pekárně v Olomouci.: Jaký podnik jsem chtěl otevřít? Myslím Olomouc.
  Při lyžování si natrhl vaz v levém koleni.: Kterou nohu jsem si zranil na lyžích?
  Největší klient vyrábí nábytek a platí vždy pozdě.: Který zákazník se opožďuje s platbami?
  Po odpolední kávě nemůže usnout.: Ruší mi kofein spánek?
  Platnost pasu končí v únoru 2029.: Dokdy mi platí cestovní doklad?
  Otci v šedesáti zjistili cukrovku.: Máme v rodině diabetes?
  Nouzovou rezervu drží ve spořitelním družstvu.: Kde mám úspory na horší časy?
  Panikaří, když má mluvit před lidmi.: Zmiňoval jsem trému z vystupování?
  Adoptoval třínohého chrta jménem Pixel.: Jak se jmenuje můj pes?
  Majitel bytu slíbil před zimou vyměnit kotel.: Jak to dopadlo s topením a výměnou kotle?
  Před dvěma lety přestal jíst maso.: Odkdy jsem vegetarián?
  Článek o včelaření měl nejvíc ohlasů.: Který můj příspěvek měl u čtenářů úspěch?
  Dvakrát týdně má noční směnu na letišti.: Jak často pracuji v noci?
  Výročí svatby má 14. června.: Kdy jsem se ženil?
pl:
  Po penicylinie dostaje silnej wysypki.: Których antybiotyków mam unikać?
  Kredyt hipoteczny ma stałe oprocentowanie 6,1% do maja 2031.: Kiedy kończy się stała stopa mojej hipoteki?
  Córka Zosia od września uczy się gry na skrzypcach.: Na jakim instrumencie gra moje dziecko?
  Rzucił palenie w czterdzieste urodziny.: Jak długo jestem bez papierosów?
  Pożyczył bratu Tomkowi 12 000 na remont dachu.: Ile jest mi winien Tomek?
  Odkąd bierze tabletki na ciśnienie ma rano zawroty głowy.: Czy leki na nadciśnienie dają mi skutki uboczne?
  Marzy o małej piekarni w Łodzi.: Jaki lokal chciałem otworzyć? Chodzi o Łódź.
  Na nartach naderwał więzadło w lewym kolanie.: Którą nogę uszkodziłem na stoku?
  Największy klient produkuje meble i zawsze płaci po terminie.: Który kontrahent spóźnia się z płatnościami?
  Po popołudniowej kawie nie może zasnąć.: Czy kofeina psuje mi sen?
  Paszport traci ważność w lutym 2029.: Do kiedy jest ważny mój dokument podróży?
  U ojca po sześćdziesiątce wykryto cukrzycę.: Czy w rodzinie są problemy z cukrem?
  Rezerwę awaryjną trzyma w kasie spółdzielczej.: Gdzie mam oszczędności na czarną godzinę?
  Wpada w panikę gdy ma przemawiać do tłumu.: Czy wspominałem o tremie przed wystąpieniami?
  Adoptował trójnogiego charta o imieniu Piksel.: Jak się wabi mój pies?
  Właściciel mieszkania obiecał wymienić piec przed zimą.: Co ustaliliśmy w sprawie ogrzewania i pieca?
  Dwa lata temu przestał jeść mięso.: Od kiedy jestem wegetarianinem?
  Tekst o pszczelarstwie zebrał najwięcej odpowiedzi.: Który mój wpis najbardziej spodobał się czytelnikom?
  Dwa razy w tygodniu ma nocną zmianę na lotnisku.: Jak często pracuję w nocy?
  Rocznica ślubu wypada 14 czerwca.: Kiedy się ożeniłem?
