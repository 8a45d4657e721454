"""The engineer's workspace: teaching a product, and changing its recipe."""
