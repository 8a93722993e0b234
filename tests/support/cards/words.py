"""The words that made-up cards are filled with."""


def _each(text):
    return [part.strip() for part in " ".join(text.split()).split(";")]


_GOODS = _each("""Cordless drill 18V with two batteries; Merino crew neck jumper; Desk lamp;
    Stainless steel kettle 1.7 l; Trail running shoes; Noise-cancelling headphones, black;
    Oak bookcase with five shelves; Cast iron pan; Children's rain jacket; USB-C hub, 7 ports""")
TITLES = {
    "products": _GOODS,
    "classifieds": _GOODS,
    "cars": _each("""Ford Focus 1.0 Titanium; Toyota Yaris; Volkswagen Golf 2.0 TDI Match;
        Kia Ceed; Volvo V60 D4 Momentum; Honda Civic Sport; Renault Clio TCe Zen; Audi A3 Sportback;
        Skoda Octavia Combi; Mazda CX-5"""),
    "jobs": _each("""Senior Data Engineer; Nurse; Warehouse Operative (nights); Accountant;
        Head of Customer Success; Java Developer; Primary School Teacher; Sales Assistant;
        Maintenance Electrician; Product Designer"""),
    "property": _each("""14 Mill Lane, Ashby; Bright flat by the river; Station Road 7;
        Cottage with a view of the hills; 220 Harbour Street, Whitby; Loft in the old town;
        Renovated family house; Birch Close, Selby; Penthouse with terrace; Quay Side 31"""),
    "posts": _each("""Why does my sourdough collapse?; Release notes for the spring update; Hello;
        Best route over the pass in winter; Printer not found after upgrade; A year without a car;
        Show us your workshop; Forum rules; How tides are predicted; Looking for a gearbox"""),
    "papers": _each("""Sparse methods for estimating river flow; On the colouring of planar maps;
        Sleep and memory in older adults: a cohort study; A survey of table extraction; Soil carbon;
        Learning to rank with few labels; Trade and wages in the Baltic ports; Editorial;
        Heat transfer in thin films under strain; Gene flow among island finches"""),
    "events": _each("""Jazz on the Lawn; Planning Committee; Hamlet; Beginners' pottery workshop;
        The Midnight Owls; Farmers' Market; An evening with the city orchestra; Board of Health;
        Open mic night; Family science day"""),
}
FIRMS = _each("""Northgate Trading Ltd; Brightwell; Harlow and Sons; Meridian Group International;
    Oakfield Partners; Vantor; Blue Heron Services GmbH; Castlemere Holdings; Lindqvist; Redfern Co;
    Saltmarsh Direct; Kestrel Associates""")
PEOPLE = _each("""Ana Ferreira; Tom Whitlock; Mei Tanaka; Jonas Berg; Priya Raman; Luc Moreau;
    Olga Petrenko; Sam Okafor; Ines Vidal; Karl Brandt; Noor Haddad; Eva Lindgren""")
PLACES = _each("""Leeds, West Yorkshire; Bristol; Newcastle upon Tyne; Camden, London; Glasgow;
    Stratford-upon-Avon, Warwickshire; Cardiff Bay; Milton Keynes; Old Town, Edinburgh; York""")
BLURBS = _each("""We have looked at this closely and describe what we found.;
    It has been a long time in the making, and many people helped.; Get in touch to hear more.;
    There is much to like here, whatever your plans may be.; Details may change at short notice.;
    Few others come near it, as anyone who has tried will tell you.; All questions are welcome.;
    Read on for the background, the figures and the next steps.""")
