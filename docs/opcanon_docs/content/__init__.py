"""What the docs say, apart from any language and from how it is shown."""
