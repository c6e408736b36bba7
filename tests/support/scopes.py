"""A scope for expressions, made of fixed contexts."""


class FixedScope:
    """It answers no to every question about an unknown value, and records the question."""

    def __init__(self, contexts):
        self.contexts = {name.lower(): value for name, value in contexts.items()}
        self.asked = []

    def context(self, name):
        return self.contexts[name]

    def decide(self, subject, test, operand):
        self.asked.append((subject.name, test, operand))
        return False
