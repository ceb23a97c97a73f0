"""A stub in the shape that protoc generates, with bytes for messages."""


class LedgerStub:
    def __init__(self, channel):
        self.Post = channel.unary_unary("/ledger.Ledger/Post")
