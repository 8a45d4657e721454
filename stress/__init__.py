"""Commands that try to make the product lose a record or pass a board unrecorded. See docs/reliability.md."""
