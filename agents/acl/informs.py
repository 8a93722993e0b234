"""The agent's replies as stanzas, none of them over the size limit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from uwm.agents.acl.chat import APOLOGY, describe_row
from uwm.agents.acl.conversation import Conversation
from uwm.agents.acl.message import Message
from uwm.agents.acl.reasons import RequestError
from uwm.agents.changes import Row, Update
from uwm.agents.xmpp.stanza import Stanza
from uwm.kif import Question
from uwm.kif.replies import (
    change_sentence,
    print_element,
    reason_sentence,
    result_sentence,
    set_sentence,
)

_FRAME = 100  # bytes of operators and brackets around the rows and the question


@dataclass(frozen=True)
class Composer:
    sender: str
    store_id: str
    stanza_size: int
    part_size: int | None = None
    """A smaller size to which replies are cut where their rows allow it."""

    def check_fits(self, conversation: Conversation, question: Question) -> None:
        if conversation.size(question.text) > self.stanza_size // 4:
            raise RequestError(
                "query-too-large",
                f"Every reply repeats the query, and this one would fill over a quarter of a "
                f"stanza of {self.stanza_size:,} bytes. Shorten it, or raise limits.stanza_size.",
            )

    def notice(
        self, conversation: Conversation, performative: str, words: str, sentence: str
    ) -> Stanza:
        """A reply with no rows: `words` for a person, and `sentence` for a program."""
        content = words if conversation.is_chat else sentence
        return conversation.stanza(Message(performative, content), self.sender)

    def refusal(self, conversation: Conversation, performative: str, why: RequestError) -> Stanza:
        text = why.text[: self.stanza_size // 16]  # it may quote the asker, escaped twice over
        content = APOLOGY + text if conversation.is_chat else reason_sentence(why.code, text)
        return conversation.stanza(Message(performative, content), self.sender)

    def informs(
        self, conversation: Conversation, question: Question, update: Update
    ) -> list[Stanza]:
        if conversation.is_chat:
            return self.chat(conversation, list(_chat_lines(conversation.id, question, update)))
        parameters = {
            "x-kind": "result" if update.since is None else "change",
            "x-revision": str(update.revision),
            "x-store": self.store_id,
        }
        if update.since is not None:
            parameters["x-since"] = str(update.since)

        def inform(content: str, **part: str) -> Stanza:
            return conversation.stanza(Message("inform", content, parameters | part), self.sender)

        frame = inform(question.text * 2, **{"x-part": "00000/00000"}).size() + _FRAME
        contents = _sentences(question, update, self._packer(conversation, frame))
        if len(contents) == 1:
            return [inform(contents[0])]
        return [
            inform(content, **{"x-part": f"{number}/{len(contents)}"})
            for number, content in enumerate(contents, 1)
        ]

    def chat(self, conversation: Conversation, lines: Sequence[str]) -> list[Stanza]:
        def say(text: str) -> Stanza:
            return conversation.stanza(Message("inform", text), self.sender)

        packer = self._packer(conversation, say("").size())
        return [say("\n".join(batch)) for batch in packer.batches(lines)]

    def _packer(self, conversation: Conversation, frame: int) -> "_Packer":
        room = self.stanza_size - frame
        # Every part repeats the frame, which should not be most of it.
        batch = min(room, max(self.part_size - frame, 2 * frame)) if self.part_size else room
        return _Packer(conversation, room, batch)


@dataclass(frozen=True)
class _Packer:
    conversation: Conversation
    room: int
    """The bytes that a stanza has for rows."""
    batch_size: int

    def fits(self, items: Sequence[str]) -> bool:
        most = self.room if len(items) == 1 else self.batch_size
        return self.conversation.size(" ".join(items)) <= most

    def measure(self, row: str) -> int:
        if (size := self.conversation.size(row) + 1) > self.room:
            raise RequestError(
                "row-too-large",
                f"A row of {size:,} bytes does not fit in a stanza. Leave the long attribute "
                "out of the query's head, or raise limits.stanza_size.",
            )
        return size

    def batches(self, items: Sequence[str]) -> Iterator[Sequence[str]]:
        start = used = 0
        for index, item in enumerate(items):
            size = self.measure(item)
            if used and used + size > self.batch_size:
                yield items[start:index]
                start, used = index, 0
            used += size
        if items:
            yield items[start:]


def _sentences(question: Question, update: Update, packer: _Packer) -> list[str]:
    """One sentence if that fits. Else parts, each of them true by itself."""
    if not question.kind.is_set:
        packer.measure(print_element(question, update.added[0]))
        return [result_sentence(question, update.added)]
    added = [print_element(question, row) for row in update.added]
    removed = [print_element(question, row) for row in update.removed]
    if packer.fits(added + removed):
        whole = update.since is None
        return [
            set_sentence(question, added) if whole else change_sentence(question, added, removed)
        ]
    return [
        *(change_sentence(question, batch, []) for batch in packer.batches(added)),
        *(change_sentence(question, [], batch) for batch in packer.batches(removed)),
    ]


def _chat_lines(name: str, question: Question, update: Update) -> Iterator[str]:
    def describe(row: Row) -> str:
        return describe_row(dict(zip(question.columns, row, strict=True)))

    label = f"Subscription {name}: " if name else ""
    if not question.kind.is_set:
        yield label + describe(update.added[0])
    elif update.since is None:
        yield f"{label}{len(update.added):,} row{'' if len(update.added) == 1 else 's'}"
        yield from map(describe, update.added)
    else:
        yield f"{label}{len(update.added):,} new, {len(update.removed):,} gone"
        yield from (f"+ {describe(row)}" for row in update.added)
        yield from (f"- {describe(row)}" for row in update.removed)
