"""An op's signature in Python, C++ and Java."""
