"""The running example of Hong and Clark (2004): its page, rebuilt from the paper's description."""

# The paper says that it left out some postcode prefixes; its table needs WC.
RULES = """\
number price = £{[0-9,]+}
string postcode = {(N|E|SE|SW|W|NW|WC)[0-9]+}
string tel = [0-9]+[ -]?[0-9]+[ -]?
                          [0-9]+
boolean garden = "garden"|"yard"
boolean parking
"""

TABLE = [
    dict(zip(["postcode", "price", "tel", "garden", "parking"], row, strict=True))
    for row in [
        ("E8", 120, "020 7739 5862", False, False),
        ("E10", 300, "020 8533 6461", True, False),
        ("SE1", 295, "020 8281 0610", False, False),
        ("SE5", 280, "07958 294658", True, True),
        ("N4", 240, "01494 464868", False, False),
        ("WC1", 260, "01483 579693", False, False),
    ]
]

QUERY = """(kappa (?price ?beds ?pcode)
                   (and (rentals
                         ?price ?beds ?pcode
                         ?garden ?parking)
                        (< ?price 400)
                        (or (= ?pcode 'sw6)
                            (= ?pcode 'sw7))))"""

SUBSCRIPTION = """(kappa (?price ?beds ?pcode)
(and (rentals
?price ?beds ?pcode
?garden ?parking)
(> ?beds 5)))"""

_PLACES = [
    ("Richmond Road", "BR London Fields", "Bright studio over a shop"),
    ("Vicarage Road", "LU Leyton", "Terraced house with a paved yard"),
    ("Grange Walk", "LU Tower Hill", "Warehouse conversion"),
    ("Selbourn Village", "LU Elephant", "Quiet house, garden and parking"),
    ("Wilberforce Road", "LU Finsbury Park", "Top floor, newly painted"),
    ("Judd Street", "LU Russell Square", "Mansion block with a lift"),
]

_ROWS = "".join(
    f"""<tr valign="top"><td>{row["postcode"]}</td><td align="center">2</td><td>flat</td>
<td><b>{street}</b><br><i>{station}</i><br>Tel {row["tel"]}</td>
<td align="center">£{row["price"]}<br><font size="1">per week</font></td><td>{notes}</td></tr>
"""
    for row, (street, station, notes) in zip(TABLE, _PLACES, strict=True)
)

PAGE = f"""<html><head><title>FLATS/HOUSES</title></head>
<body bgcolor="linen"><h2>FLATS/HOUSES</h2>
<p><img border="0" src="crest.gif"> <font color="red">Last updated 13 June</font></p>
<table valign="top" border>
<tr><th>Area</th><th>for</th><th>type</th><th>Location/Contact</th><th>Rent</th><th>Notes</th></tr>
{_ROWS}</table>
<b>End of list</b><br>6 records found
<hr noshade>
<a href="index.html">Back to the accommodation office</a>
</body></html>
"""

GRAMMAR = """\
A -> html any table_border D C /table any /html
D -> tr any /tr
C -> tr_valign(top) Q /tr C | ε
Q -> td any /td Q | ε
"""
