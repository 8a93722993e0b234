import pytest

from tests.support import needs, paper
from uwm.errors import InputError, LimitError, PlacedError
from uwm.ontology import Relation, attributes_of, load_rules, override, parse_rules, with_examples


def captured(rule, text):
    return [found.text for found in parse_rules(rule)[0].find(text)]


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ("number price = £{[0-9,]+}", "£1,250 or £9", ["1,250", "9"]),
        ("string tel = [0-9]+ -\n    [0-9]+", "12 -34", ["12 -34"]),
        ('boolean garden = "garden"|"yard"', "Yard, GARDEN", ["Yard", "GARDEN"]),
        ('string a = "a.b"', "axb A.B", ["A.B"]),
        ("boolean parking", "Parking", ["Parking"]),
        (r"string a = x{\d{1,2}}\p{L}{3}", "x12äbc", ["12"]),
        (r'string a = \{[{"]\}\"', '{"}"', ['{"}"']),
        (r"number a = £{\d+}|{\d+} €", "£1 and 2 €", ["1", "2"]),
        (r"string a = #{\d}", "#1", ["1"]),
        ('number a = {[0-9]+}\xa0"sq\u202fft"', "70 sq ft", ["70"]),
        ("string a = x*", "y", []),
    ],
)
def test_what_a_rule_captures(rule, text, expected):
    assert captured(rule, text) == expected


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("# prices\nnumbr price", 2, 1, "Did you mean number?"),
        ("number = x", 1, 8, "name"),
        ("number the price = x", 1, 12, "expected ="),
        ("number price =", 1, 15, "expected a regexp"),
        ("number price = £{[0-9]+", 1, 17, "never closed"),
        ("number price = a\n   b}", 2, 5, "closes nothing"),
        ('boolean a = "x', 1, 13, "never closed"),
        ("boolean a = “x”", 1, 13, "curly"),
        ('string a = "long literal"**', 1, 27, "malformed"),
        ("link link = x", 1, 13, "takes no regexp"),
        ("string source = x", 1, 8, "its own source"),
        ("string a = ((a{1000}){1000}){1000}", 1, 22, "over 100,000 characters"),
        ("string a = " + "(" * 30 + "a" + ")+" * 30, 1, 76, "repeats within repeats"),
        ("money price = £{[0-9]+}", 1, 16, "make it a number rule"),
        ('column a = "x" "y"', 1, 16, "lists the words"),
        ('column a = "x"|', 1, 16, "lists the words"),
        ('column a = "x"|"y', 1, 16, "never closed"),
        ("extra colum a", 1, 7, "Did you mean column?"),
    ],
)
def test_mistakes_are_placed(text, line, column, cause):
    with pytest.raises(PlacedError, match=cause.replace("?", r"\?")) as caught:
        parse_rules(text)
    assert (caught.value.line, caught.value.column) == (line, column)


def test_an_override_keeps_its_position(tmp_path):
    (tmp_path / "site.rules").write_text(r"number beds = {\d} kip" + "\nboolean lift")
    rules = load_rules("real-estate", tmp_path / "site.rules")
    names = [rule.name for rule in rules]
    assert names[:5] == ["price", "beds", "pcode", "garden", "parking"]
    assert names[names.index("text") + 1] == "lift"
    assert rules[1].find("3 kip")[0].text == "3"


def test_no_rules_means_title_link_image_and_text():
    assert [rule.name for rule in load_rules()] == ["title", "link", "image", "text"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_notepad(tmp_path, encoding):
    path = tmp_path / "a.rules"
    path.write_text(paper.RULES, encoding=encoding, newline="\r\n")
    assert load_rules(path) == parse_rules(paper.RULES)


def test_a_file_in_an_unnamed_encoding_is_refused_with_its_line(tmp_path):
    (tmp_path / "a.rules").write_text("boolean lift\nnumber price = £{\\d+}", encoding="cp1252")
    with pytest.raises(InputError, match=r"line 2.*UTF-8"):
        load_rules(tmp_path / "a.rules")


def test_a_file_with_no_rules_is_refused(tmp_path):
    (tmp_path / "a.rules").write_text("# nothing yet\n")
    with pytest.raises(InputError, match="holds no rules"):
        load_rules(tmp_path / "a.rules")


def test_an_unknown_rule_set_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean real-estate"):
        load_rules("realestate")


def test_endless_backtracking_is_stopped():
    (rule,) = parse_rules("string slow = (a|aa)+$")
    with pytest.raises(LimitError, match=r"slow.*limits\.rule_time"):
        rule.find("a" * 80 + "!", timeout=0.05)


def test_the_benchmark_rules_load():
    files = list(needs.shared("listings/rules").glob("*.rules"))
    assert files
    assert all(len(load_rules(path)) > 3 for path in files)


@pytest.mark.parametrize(
    ("text", "is_named"),
    [
        ("Company:", True),
        ("job-card__companyName", True),
        ("FIRMA", True),
        ("Societe", True),
        ("hiring_organization", True),
        ("会社名", True),
        ("accompany", False),
        ("Firmament", False),
    ],
)
def test_what_names_a_column(text, is_named):
    (rule,) = parse_rules('column company = Firma|"société"|hiring organization|"会社"')
    assert rule.is_named_by(text) == is_named


def test_words_against_a_column():
    (rule,) = parse_rules('quantity area = "m²"\n  except "plot"|lot')
    assert (rule.words, rule.excepted) == (("m²",), ("plot", "lot"))
    assert rule.is_excluded_by("plotSize")
    assert not rule.is_excluded_by("floorSize")


def test_added_attributes_come_last_and_take_no_position():
    rules = parse_rules("money price\nextra column seller\nquantity beds\ncolumn note")
    assert list(attributes_of(rules).items()) == [
        ("price", "number"),
        ("beds", "number"),
        ("note", "string"),
        ("seller", "string"),
        ("price_currency", "string"),
        ("price_period", "string"),
    ]
    relation = Relation.from_rules("flats", rules)
    assert relation.columns == ("price", "beds", "note")
    assert relation.added == {"seller", "price_currency", "price_period"}


def test_a_users_own_names_win_in_either_order():
    ours = parse_rules("money price\nextra column seller")
    theirs = parse_rules("boolean seller\nnumber price_currency = x")
    for rules in (override(ours, theirs), override(theirs, ours)):
        relation = Relation.from_rules("flats", rules)
        assert set(relation.columns) == {"price", "seller", "price_currency"}
        assert relation.attributes["seller"] == "boolean"
        assert relation.attributes["price_currency"] == "number"


def test_an_example_with_no_rule_is_a_new_column():
    rules = with_examples(parse_rules("money price"), ["price", "Town"])
    assert [(rule.name, rule.datatype) for rule in rules] == [
        ("price", "money"),
        ("town", "column"),
    ]
    assert Relation.from_rules("flats", rules).columns == ("price",)
    for name in ("home town", "source"):
        with pytest.raises(InputError, match="name"):
            with_examples(rules, [name])
