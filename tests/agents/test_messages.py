"""The protocol, as seen by a client that has none of our code."""

import asyncio
import re
from xml.sax.saxutils import escape

import pytest
from lxml import etree

from tests.support import paper
from tests.support.service import new_jid

SLOW = """(cardinality (kappa (?a ?b ?c)
  (and (rentals :beds ?a :pcode "{0}") (rentals :beds ?b :pcode "{0}")
       (rentals :beds ?c :pcode "{0}") (= (+ (* ?a ?b) (* ?c ?c ?a)) 0.5))))"""


async def subscribe(asker, kif, name="mine", **metadata):
    agree = await asker.ask(kif, "subscribe", conversation_id=name, **metadata)
    assert (agree["performative"], agree.body) == ("agree", "true")
    return await asker.hear()


async def assert_nothing_came(asker):
    reply = await asker.ask("(= 1 1)", "query-if", conversation_id="probe")
    assert reply["conversation-id"] == "probe"


def reason(reply):
    return reply["performative"], re.fullmatch(r'(?s)\(reason (\S+) ".+"\)', reply.body)[1]


async def test_the_papers_query_and_subscription(service, asker):
    flats = [(250, 1, "SW7"), (390, 3, "SW6"), (340, 2, "SW6"), (500, 2, "SW6"), (99, 1, "E8")]
    service.put(*({"name": f"p{p}", "price": p, "beds": b, "pcode": c} for p, b, c in flats))
    asked = {"language": "FIPA-KIF", "ontology": "real-estate-ontology"}
    reply = await asker.ask(paper.QUERY, "query-ref", **asked)
    rows = '(listof 250 1 "SW7") (listof 340 2 "SW6") (listof 390 3 "SW6")'
    assert reply.body == f"(= {' '.join(paper.QUERY.split())} (setof {rows}))"
    assert (reply["performative"], reply["x-kind"]) == ("inform", "result")

    await subscribe(asker, paper.SUBSCRIPTION)
    service.put({"name": "mansion", "price": 900, "beds": 6, "pcode": "W1"})
    kif = " ".join(paper.SUBSCRIPTION.split())
    assert (await asker.hear()).body == f'(subset (setof (listof 900 6 "W1")) {kif})'
    await asker.ask("", "cancel", conversation_id="mine")


async def test_a_reply_echoes_what_names_the_conversation(asker, area):
    named = {"conversation_id": "c<1>", "thread": "t&1", "reply_with": "r1"}
    reply = await asker.ask(area.prices, "QUERY-REF", ontology="real-estate-ontology", **named)
    assert reply.metadata.items() >= {
        ("conversation-id", "c<1>"),
        ("_thread_node", "t&1"),
        ("in-reply-to", "r1"),
        ("ontology", "real-estate-ontology"),
        ("language", "FIPA-KIF"),
    }
    assert reply.body == f"(= {area.prices} (setof))"


async def test_values_and_truths(service, asker, area):
    service.put(area.flat("a", 10))
    count = f"(cardinality {area.prices})"
    assert (await asker.ask(count, "query-ref")).body == f"(= {count} 1)"
    held, not_held = (f'(rentals :price {price} :pcode "{area.code}")' for price in (10, 11))
    assert (await asker.ask(held, "query-if")).body == held
    assert (await asker.ask(not_held, "query-if")).body == f"(not {not_held})"


async def test_each_change_is_a_true_sentence_that_names_the_one_before(service, asker, area):
    kif, start = area.prices, service.put(area.flat("a", 10))
    assert (await subscribe(asker, kif))["x-revision"] == str(start)
    steps = [
        (
            area.flat("a", 20),
            f"(and (subset (setof (listof 20)) {kif}) (disjoint (setof (listof 10)) {kif}))",
        ),
        (
            area.flat("a", 10),
            f"(and (subset (setof (listof 10)) {kif}) (disjoint (setof (listof 20)) {kif}))",
        ),
        (area.flat("twin", 10), None),
        (area.flat("b", 30), f"(subset (setof (listof 30)) {kif})"),
        (area.flat("b", 10), f"(disjoint (setof (listof 30)) {kif})"),
    ]
    revisions = [service.put(row) for row, _ in steps]
    for revision, (_, sentence) in zip(revisions, steps, strict=True):
        if sentence:
            change = await asker.hear()
            assert (change.body, change["x-kind"]) == (sentence, "change")
            assert (change["x-since"], change["x-revision"]) == (str(start), str(revision))
            start = revision


async def test_a_subscription_to_a_value_gets_each_new_value(service, asker, area):
    count = f"(cardinality {area.prices})"
    assert (await subscribe(asker, count)).body == f"(= {count} 0)"
    service.put(area.flat("a", 10))
    reply = await asker.hear()
    assert (reply.body, reply["x-kind"]) == (f"(= {count} 1)", "result")


async def test_resuming_gives_the_net_change_or_else_the_result(service, asker, area):
    kif, before = area.prices, service.put(area.flat("a", 10))
    service.put(area.flat("b", 20))
    now = service.put(area.flat("b", 30))
    net = await subscribe(asker, kif, x_since=before)
    assert (net.body, net["x-since"]) == (f"(subset (setof (listof 30)) {kif})", str(before))
    assert (await subscribe(asker, kif, x_since=now)).body == f"(subset (setof) {kif})"
    for impossible in [{"x_since": now + 1000}, {"x_since": now, "x_store": "another"}]:
        whole = await subscribe(asker, kif, **impossible)
        assert whole.body == f"(= {kif} (setof (listof 10) (listof 30)))"
    service.put(area.flat("c", 40))
    assert "(listof 40)" in (await asker.hear()).body
    await assert_nothing_came(asker)  # each subscription replaced the one before


async def test_only_the_owner_can_cancel_and_nothing_comes_after(service, asker, area):
    await subscribe(asker, area.prices)
    async with service.outsider() as other:
        stanza = other.stanza("true", "cancel", conversation_id="mine", sender=asker.jid)
        stanza["from"] = asker.jid
        stanza.send()
        assert reason(await other.hear()) == ("failure", "unknown-subscription")
        await subscribe(other, area.prices)
        reply = await asker.ask("", "cancel", conversation_id="mine")
        assert (reply["performative"], reply.body) == ("inform", "true")
        service.put(area.flat("a", 10))
        await other.hear()
    await assert_nothing_came(asker)


async def test_a_subscription_is_named_by_its_thread_or_by_the_agent(asker, area):
    assert (await asker.ask(area.prices, "subscribe", thread="t1"))["conversation-id"] == "t1"
    await asker.hear()
    assigned = (await asker.ask(area.prices, "subscribe"))["conversation-id"]
    await asker.hear()
    for name in [{"thread": "t1"}, {"conversation_id": assigned}]:
        assert (await asker.ask("true", "cancel", **name))["performative"] == "inform"


async def test_fipa_strings_are_answered_in_kind_to_the_true_sender(service, asker, area):
    service.put(area.flat("a", note='a "fine" flat'))
    quoted = area.notes.replace('"', '\\"')
    for content in [f'"{quoted}"', area.notes]:
        reply = await asker.ask(
            f"(QUERY-REF :sender (agent-identifier :name boss@localhost) :content {content}"
            ' :reply-to (set (agent-identifier :name boss@localhost)) :reply-with "1")'
        )
        assert not reply.metadata
        assert reply.body.startswith("(inform\n")
        assert rf':content "(= {quoted} (setof (listof \"a \\"fine\\" flat\")))"' in reply.body
        assert ':in-reply-to "1"' in reply.body
        assert f":receiver (set (agent-identifier :name {asker.jid}))" in reply.body


async def test_jades_envelope_is_answered_in_kind(service, asker, area):
    address = "xmpp://ann@localhost/jade;port=1"
    sender = f"( agent-identifier :name buyer@host:1099/JADE :addresses (sequence {address} ))"
    body = f"(SUBSCRIBE :sender {sender} :content {area.prices} :protocol fipa-subscribe)"
    envelope = '<?xml version="1.0"?>\n<envelope><params index="1"></params></envelope>'
    asker.xmpp.send_raw(
        f'<message to="{service.jid}"><body>{escape(body)}</body><x xmlns="jabber:x:fipa" '
        f'content-type="fipa.mts.env.rep.xml.std">{escape(envelope)}</x></message>'
    )
    replies = [await asker.hear(), await asker.hear()]
    service.put(area.flat("a", 10))
    replies.append(await asker.hear())
    assert [reply.body.split()[0] for reply in replies] == ["(agree", "(inform", "(inform"]
    for reply in replies:
        assert reply.stanza["type"] == "normal"
        receiver = f':name buyer@host:1099/JADE :addresses (sequence "{address}")'
        assert f":receiver (set (agent-identifier {receiver}))" in reply.body
        assert ":protocol fipa-subscribe\n" in reply.body
        carried = reply.stanza.xml.find("{jabber:x:fipa}x")
        assert carried.get("content-type") == "fipa.mts.env.rep.xml.std"
        params = etree.fromstring(carried.text).find("params")
        for role in "to", "intended-receiver":
            assert params.xpath(f"{role}//text()") == ["buyer@host:1099/JADE", address]
        assert params.findtext("from//name") == service.jid
        assert int(params.findtext("payload-length")) == len(reply.body.encode())


async def test_a_protocol_that_jade_could_not_read_is_not_echoed(asker):
    reply = await asker.ask('(query-if :content "(= 1 1)" :protocol "fipa query")')
    assert reply.body.startswith("(inform")
    assert "protocol" not in reply.body


async def test_a_short_query_is_answered_as_kif_and_in_chat(service, asker, area):
    service.put(area.flat("a", 10), area.flat("b", 500))
    short = f'rentals where pcode = "{area.code}" and price < 400'
    reply = await asker.ask(short, "query-ref")
    assert re.fullmatch(r"\(= \(kappa \(\?price .*\(setof \(listof 10 [^()]*\)\)\)", reply.body)
    assert (await asker.ask(short.capitalize().replace('"z', '"Z'))).body.startswith(
        "1 row\nprice: 10"
    )
    assert "Did you mean rentals?" in (await asker.ask("rentls where price < 1")).body
    assert "relation: rentals" in (await asker.ask("attribute")).body
    await asker.ask(f"subscribe {short}")
    await asker.hear()
    service.put(area.flat("c", 20))
    assert "1 new, 0 gone\n+ price: 20" in (await asker.hear()).body


async def test_a_sender_outside_the_manage_list_changes_no_source(asker):
    reply = await asker.ask('(add-source :url "https://example.org/")', "request")
    assert reason(reply) == ("refuse", "not-allowed")
    assert "xmpp.manage" in reply.body


async def test_a_person_can_chat(service, asker, area):
    service.put(area.flat("a", 10))
    assert (await asker.ask(area.prices)).body == "1 row\nprice: 10"
    assert "cancel 1" in (await asker.ask(f"Subscribe {area.prices}")).body
    assert (await asker.hear()).body == "Subscription 1: 1 row\nprice: 10"
    service.put(area.flat("a", 20))
    assert (await asker.hear()).body == "Subscription 1: 1 new, 1 gone\n+ price: 20\n- price: 10"
    assert (await asker.ask("list")).body == f"1: {area.prices}"
    assert (await asker.ask("cancel")).body == "Cancelled 1."
    assert (await asker.ask("list")).body == "You have no subscriptions."
    example = (await asker.ask("help")).body.splitlines()[-1]
    assert "relation: rentals, name: price, type: number" in (await asker.ask(example)).body
    assert "Did you mean rentals?" in (await asker.ask("(kappa (?p) (rental ?p))")).body


async def test_a_large_change_comes_in_parts_under_the_limit(service, asker, area):
    await subscribe(asker, area.notes)
    service.put(*(area.flat(n, note=f"{n}" + "'<é>" * 100) for n in range(300)))
    parts = [await asker.hear()]
    total = int(parts[0]["x-part"].split("/")[1])
    parts += [await asker.hear() for _ in range(total - 1)]
    assert [part["x-part"] for part in parts] == [f"{n}/{total}" for n in range(1, total + 1)]
    assert all(part.body.startswith("(subset (setof ") for part in parts)
    assert 150_000 < max(len(str(part.stanza).encode()) for part in parts) <= 200_000
    assert sum(part.body.count("(listof") for part in parts) == 300


async def test_scraped_characters_do_not_close_the_stream(service, asker, area):
    service.put(area.flat("a", note='a\x00\x0b\ufffe</body>&amp; ")\\ 🏠'))
    reply = await asker.ask(area.notes, "query-ref")
    assert '</body>&amp; \\")\\\\ 🏠")' in reply.body


async def test_a_row_that_fits_no_stanza_ends_the_subscription(service, asker, area):
    await subscribe(asker, area.notes)
    service.put(area.flat("a", note="x" * 210_000))
    assert reason(await asker.hear()) == ("failure", "row-too-large")
    assert reason(await asker.ask(area.notes, "query-ref")) == ("refuse", "row-too-large")


async def test_bad_requests_get_their_reasons(asker):
    good = "(kappa (?p) (rentals ?p))"
    quotes = "'" * 10_000
    for expected, body, performative, metadata in [
        ("not-understood syntax", "(kappa (?p", "query-ref", {}),
        ("not-understood syntax", "", "query-ref", {}),
        ("not-understood unknown-name", "(kappa (?p) (flats ?p))", "subscribe", {}),
        ("not-understood type-mismatch", good, "query-if", {}),
        ("not-understood unsupported-performative", good, "request", {}),
        ("not-understood unsupported-language", good, "query-ref", {"language": "fipa-sl"}),
        ("not-understood unknown-ontology", good, "query-ref", {"ontology": "cars"}),
        ("not-understood malformed-message", good, "subscribe", {"x_since": "soon"}),
        ("not-understood malformed-message", good, "query-ref", {"reply_with": "r" * 200_000}),
        ("refuse query-too-large", good + " " * 40_000, "query-ref", {}),
        ("refuse query-too-large", "(not " * 2000 + ")" * 2000, "query-if", {}),
        ("refuse query-too-large", f'(rentals :note "{quotes}")', "query-if", {}),
    ]:
        assert " ".join(reason(await asker.ask(body, performative, **metadata))) == expected
    broken = await asker.ask('(query-ref :conversation-id c7 :content "(kappa')
    assert re.match(r"(?s)\(not-understood.*malformed-message.*column 41.*id c7", broken.body)
    misspelt = await asker.ask(f'(qeury-ref :content "{good}" :reply-with r8)')
    assert re.match(r"(?s)\(not-understood.*unsupported-performative.*to r8", misspelt.body)
    unsaid = await asker.ask(good, " ", language="FIPA-KIF")
    assert reason(unsaid) == ("not-understood", "malformed-message")


async def test_replies_and_bounces_are_never_answered(asker):
    for performative in ["inform", "agree", "refuse", "failure", "not-understood"]:
        asker.send("what?", performative)
        asker.send(f"({performative} :content")
    bounce = asker.stanza("(= 1 1)", "query-if")
    bounce["type"] = "error"
    bounce.send()
    asker.send("")
    await assert_nothing_came(asker)
    asker.send((await asker.ask("hello")).body)  # as an echo agent would
    await assert_nothing_came(asker)


async def test_a_form_that_spade_cannot_read_is_survived(asker):
    stanza = asker.stanza("(= 1 1)", "query-if", nameless="x")
    del stanza.xml.find(".//*[@var='nameless']").attrib["var"]
    stanza.send()
    assert (await asker.hear()).body == "(= 1 1)"


async def test_a_sender_outside_the_allow_list_is_refused(service, area):
    async with service.outsider(new_jid("stranger")) as stranger:
        assert reason(await stranger.ask(area.prices, "subscribe")) == ("refuse", "not-allowed")


async def test_subscriptions_per_sender_are_limited(asker, area):
    for name in range(5):
        await subscribe(asker, area.prices, name)
    refusal = await asker.ask(area.prices, "subscribe")
    assert reason(refusal) == ("refuse", "too-many-subscriptions")
    assert "limits.subscriptions" in refusal.body
    await subscribe(asker, area.prices, 4)


async def test_a_sender_of_slow_queries_and_a_flood_holds_up_nobody(service, asker, area):
    service.put(*(area.flat(n, beds=-n) for n in range(1500)))
    async with service.outsider() as flooder:
        for _ in range(3):
            flooder.send(SLOW.format(area.code), "query-ref")
        for _ in range(300):
            flooder.send("(= 1 1)", "query-if")
        refusals = [reason(await flooder.hear()) for _ in range(250)]
        assert set(refusals) == {("refuse", "too-many-messages")}
        slow = asyncio.ensure_future(hear_until(flooder, "timeout"))
        await assert_nothing_came(asker)
        assert not slow.done()
        assert "limits.answer_time" in (await slow).body


async def test_a_request_that_is_repeated_while_it_waits_is_answered_once(service, asker, area):
    service.put(*(area.flat(n, beds=-n) for n in range(1500)))
    for _ in range(3):
        asker.send(SLOW.format(area.code), "query-ref")
    named = {"conversation_id": "mine", "reply_with": "r1"}
    for performative in ["subscribe"] * 5 + ["cancel"] + ["subscribe"] * 5:
        asker.send(area.prices, performative, **named)
    asker.send("true", "cancel", conversation_id="mine", reply_with="last")
    heard = []
    while (reply := await asker.hear()).metadata.get("in-reply-to") != "last":
        heard.append(reply["performative"])
    assert heard.count("agree") == 2


async def test_a_slow_subscription_holds_up_no_other_subscriber(service, asker, area):
    join = SLOW.format(area.code).removeprefix("(cardinality ").removesuffix(")")
    async with service.outsider() as other:
        await subscribe(other, join)
        await subscribe(asker, area.prices)
        failure = asyncio.ensure_future(other.hear())
        service.put(*(area.flat(n, 10, beds=-n) for n in range(1500)))
        await asker.hear()
        service.put(area.flat("a", 20))
        assert "(listof 20)" in (await asker.hear()).body
        assert not failure.done()
        failure.cancel()
        assert (await other.ask("true", "cancel", conversation_id="mine")).body == "true"


async def hear_until(outsider, text):
    while text not in (heard := await outsider.hear()).body:
        pass
    return heard


@pytest.mark.parametrize("address", ["nobody@localhost", "nobody@127.0.0.1"])
async def test_a_message_to_nobody_or_to_another_domain_bounces(asker, address):
    asker.xmpp.send_message(address, "hello", mtype="chat")
    assert (await asker.hear()).stanza["type"] == "error"
