class CountsCalls:
    def __init__(self) -> None:
        self.calls = 0

    def count(self) -> None:
        self.calls += 1
