"""Encodings and parts, over more inputs than a server test has time for."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.needs import ROOT
from uwm.agents.acl.actions import Action, read_action
from uwm.agents.acl.conversation import Conversation, Encoding, read_request
from uwm.agents.acl.fipa import AgentIdentifier, read_fipa, write_fipa
from uwm.agents.acl.informs import Composer
from uwm.agents.acl.message import Message
from uwm.agents.acl.reasons import PERFORMATIVE_OF
from uwm.agents.changes import Update
from uwm.agents.client.inbox import Assembler
from uwm.agents.xmpp.stanza import Stanza
from uwm.kif import QueryError, read_question

seeded = settings(derandomize=True, deadline=None, database=None)
awkward = st.text("\"'\\()#:; \n<&é🏠a1", max_size=30)


@seeded
@given(awkward, awkward)
def test_fipa_strings_round_trip(content, name):
    written = write_fipa(
        Message("inform", content, {"x-part": name}), *map(AgentIdentifier, ["1@a", "b@b"])
    )
    message, mistake = read_fipa(written)
    assert (message.content, message.parameters["x-part"], mistake) == (content, name, None)


@pytest.mark.parametrize(
    ("value", "content"),
    [
        ('#5"a"b)c', 'a"b)c'),
        ('#5"£400', "£400"),  # counted in bytes, as FIPA says
        ('#4"£400', "£400"),  # counted in characters, as JADE does
        (r'"a\b \"c\""', r'a\b "c"'),
        ('(p ")" ; )\n ?x)', '(p ")" ; )\n ?x)'),
        ("10.0.0.2", "10.0.0.2"),
    ],
)
def test_every_way_to_write_a_value(value, content):
    message, mistake = read_fipa(f"( Query-Ref :CONTENT {value} :X-since 7 )")
    assert (message, mistake) == (Message("query-ref", content, {"x-since": "7"}), None)


@seeded
@given(st.sampled_from(["", "(cancel ", "(cancel :content ", "subscribe"]), awkward)
def test_any_body_is_read_without_an_exception(opening, rest):
    request = read_request(Stanza("a@b/c", opening + rest))
    assert (request is None) == (not (opening + rest).strip())


@settings(seeded, max_examples=40)
@given(st.sampled_from([Encoding.SPADE, Encoding.FIPA]), awkward, st.integers(0, 200))
def test_parts_keep_to_the_limit_and_add_up(encoding, text, count):
    question = read_question("(kappa (?n ?t) (rentals :price ?n :note ?t))")
    rows = [(float(n), text) for n in range(count)]
    update = Update(9, rows[::2], rows[1::2], since=7)
    stanzas = Composer("uwm@b", "id", 4000).informs(Conversation("a@b", encoding), question, update)
    assembler = Assembler(question)
    updates = [assembler.add(read_request(stanza).message) for stanza in stanzas]
    assert updates == [None] * (len(stanzas) - 1) + [update]
    assert all(len(re.sub("['\"]", "&quot;", each.xml()).encode()) < 4000 for each in stanzas)


def test_a_stored_conversation_of_the_first_release_can_be_restored():
    stored = {"peer": "a@b/c", "encoding": "fipa", "echo": {"conversation-id": "x"}}
    conversation = Conversation.restore(stored | {"spade_thread": "", "xmpp_thread": "t"})
    assert (conversation.owner, conversation.id) == ("a@b", "x")


def test_a_stored_conversation_keeps_the_agent_that_asked_in_an_envelope():
    body = '(subscribe :sender (agent-identifier :name "a b" :addresses (sequence x;y)))'
    conversation = read_request(Stanza("a@b/c", body, envelope="")).conversation
    restored = Conversation.restore(json.loads(json.dumps(conversation.stored())))
    reply = restored.stanza(Message("agree", "true"), "uwm@b")
    assert '(agent-identifier :name "a b" :addresses (sequence "x;y"))' in reply.body
    assert "<name>a b</name>" in reply.envelope


@seeded
@given(awkward, st.lists(awkward), st.booleans(), st.integers(0, 99))
def test_actions_round_trip(text, texts, truth, number):
    keys = {"url": text, "rules": texts, "details": truth, "pages": number, "examples": {"a": text}}
    assert read_action(str(Action("add-source", keys))).keys == keys


def test_an_action_as_jade_and_people_write_it():
    content = '((action (agent-identifier :name uwm@b) (ADD-SOURCE :URL "u" :full-every \'1h)))'
    assert read_action(content) == Action("add-source", {"url": "u", "full_every": "1h"})


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("(crawl)", "crawl needs :name"),
        ('(crawl "n")', "A :key and its value"),
        ('(crawl :name "n" :name "m")', "already given"),
        ('(remove-source :name "n" :url "u")', "takes only :name"),
        ("(add-source :url ?x)", "A value belongs here"),
        ('(and (crawl :name "n"))', "This is no action"),
    ],
)
def test_a_mistake_in_an_action_is_explained(content, advice):
    with pytest.raises(QueryError, match=advice):
        read_action(content)


def test_every_reason_code_is_documented():
    page = (ROOT / "docs" / "messages.md").read_text(encoding="utf-8")
    documented = re.findall(r"^\| `([a-z-]+)` \| `(not-understood|refuse|failure)` ", page, re.M)
    assert dict(documented) == PERFORMATIVE_OF
