class Guide:
    def __init__(self, golden, exemplars): self._golden = golden
    def for_board(self, board): return self._golden
