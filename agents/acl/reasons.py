"""Why a request gets no answer. docs/messages.md explains each code."""

from uwm.errors import UwmError

PERFORMATIVE_OF = {
    "malformed-message": "not-understood",
    "unsupported-performative": "not-understood",
    "unsupported-language": "not-understood",
    "unknown-ontology": "not-understood",
    "syntax": "not-understood",
    "unknown-name": "not-understood",
    "arguments": "not-understood",
    "type-mismatch": "not-understood",
    "unbound-variable": "not-understood",
    "not-allowed": "refuse",
    "query-too-large": "refuse",
    "too-many-rows": "refuse",
    "row-too-large": "refuse",
    "timeout": "refuse",
    "too-many-subscriptions": "refuse",
    "too-many-messages": "refuse",
    "invalid-request": "refuse",
    "changed-meaning": "failure",
    "crawl-failed": "failure",
    "unknown-subscription": "failure",
    "unavailable": "failure",
    "internal-error": "failure",
}


class RequestError(UwmError):
    """The agent said `not-understood`, `refuse` or `failure`. `code` is the reason it gave."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(code, text)
        self.code = code
        self.text = text

    def __str__(self) -> str:
        return f"{self.text} [{self.code}]"
