from plugin.fixtures import handbook, lender, machine

__all__ = ["handbook", "lender", "machine"]
