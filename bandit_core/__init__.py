"""What the other packages share: checks of parameters, and the cache of machine code.

It knows nothing of bandits, and imports none of the others.
"""
